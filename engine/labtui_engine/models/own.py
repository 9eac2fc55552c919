"""A user's own encoder. Its code is loaded only if the command line or a call has named it."""

import hashlib
import importlib.util
import inspect
import os
import random
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from labtui_engine.errors import InputError
from labtui_engine.spec.own import NAMED_MODEL, OwnModel, split_reference


class Own(nn.Module):
    """Marks what labtui knows nothing about, and so leaves laid out as it is."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module

    def forward(self, images: Tensor) -> Tensor:
        features: Tensor = self.module(images.clone())  # which it may change in place
        return features.contiguous()


def own_encoder(own: OwnModel, offered: dict[str, int]) -> nn.Sequential:
    encoder = nn.Sequential()
    encoder.add_module("z", Own(build(named_class(own), offered)))
    return encoder


def seed_global_streams(seed: int) -> None:
    """labtui draws from none of them, but a user's model may."""
    torch.manual_seed(seed)
    np.random.seed(seed % 2**32)  # noqa: NPY002
    random.seed(seed)


def build(kind: type[nn.Module], offered: dict[str, int]) -> nn.Module:
    """The constructor gets whichever of the `offered` arguments it names."""
    taken = inspect.signature(kind).parameters
    module = kind(**{name: value for name, value in offered.items() if name in taken})
    with torch.no_grad():  # lazy layers take their shapes from this
        module.eval()(torch.zeros(2, offered["colours"], offered["side"], offered["side"]))
    return module.train()


@cache
def named_class(own: OwnModel) -> type[nn.Module]:
    if not (reference := os.environ.get(NAMED_MODEL)):
        raise own.not_named()
    file, name = split_reference(reference)
    if name != own.name or checksum(file.parent, own.files) != own.checksum:
        raise InputError(f"{file.name}:{name} is not the code that this run began with; run anew")
    return load_class(file, name)


def checksum(folder: Path, files: Iterable[str]) -> str:
    contents = [path.read_bytes() for path in map(folder.joinpath, files) if path.exists()]
    return hashlib.sha256(repr(contents).encode()).hexdigest()[:32]


def load_class(file: Path, name: str) -> type[nn.Module]:
    """As with a script, the file can import those beside it."""
    spec: Any = importlib.util.spec_from_file_location("labtui_own_model", file)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    sys.path.insert(0, str(file.parent))
    sys.dont_write_bytecode = True
    with blamed(file, "does not load"):
        spec.loader.exec_module(module)
    kinds = {
        n: k for n, k in vars(module).items() if isinstance(k, type) and issubclass(k, nn.Module)
    }
    if name not in kinds:
        listed = f"choose from {', '.join(kinds)}" if kinds else "define one"
        raise InputError(f"{file.name} has no nn.Module class {name!r}; {listed}")
    return kinds[name]


@contextmanager
def blamed(file: Path, doing: str) -> Iterator[None]:
    """Whatever the user's code raises becomes one line, with its place."""
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(file)]
        cause = f"{type(error).__name__}: {error}".splitlines()[0]
        raise InputError(f"{file.name}{''.join(lines[-1:])} {doing}: {cause}; mend it") from None
