"""The process that tries a user's model before any training: a line of JSON in, one out."""

import copy
import inspect
import json
import os
import re
import sys
import sysconfig
from collections import Counter
from collections.abc import Iterator, Set
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.func import functional_call, stack_module_state, vmap
from torch.utils.flop_counter import FlopCounterMode

import labtui_engine
import labtui_presets
from labtui_engine.errors import InputError
from labtui_engine.models.own import blamed, build, checksum, load_class
from labtui_engine.spec.own import OwnModel, split_reference

_TRIALS = 3
_INSTALLED = {"site-packages", "dist-packages"}


def describe(
    file: Path,
    name: str,
    kind: type[nn.Module],
    offered: dict[str, int],
    earlier: Set[str],
) -> dict[str, Any]:
    """The keys that it sets in a recipe's model. `earlier` modules were loaded before its file."""
    images = torch.randn(_TRIALS, offered["colours"], offered["side"], offered["side"])
    calls: Counter[str] = Counter()

    def count(site: str, _: nn.Module, inputs: object, output: object) -> None:
        calls[site] += 1 if _is_activity(output) else 2

    with blamed(file, f"fails on images of shape {tuple(images.shape)}"):
        module = build(kind, offered)
        twin = copy.deepcopy(module)
        for site, part in module.named_modules():
            part.register_forward_hook(partial(count, site))
        with FlopCounterMode(display=False) as counter:
            features = module(images)
    if not (_is_activity(features) and features.dim() == 2 and features.shape[1]):
        found = tuple(features.shape) if isinstance(features, Tensor) else type(features).__name__
        raise InputError(
            f"{name} gives {found} for images of shape {tuple(images.shape)}; "
            f"return features of shape ({_TRIALS}, units), and labtui adds the heads"
        )
    if features.requires_grad:
        with blamed(file, "cannot learn"):
            features.sum().backward()

    # A module that runs twice, or gives no tensor, has no one activity to lesion.
    sites = [s for s, n in calls.items() if n == 1 and re.fullmatch(r"[\w.]+", s) and s != "z"]
    inner = [site for site in sites if any(site.startswith(f"{outer}.") for outer in sites)]
    files = [file.name, *sorted(_imported_from(file, earlier))]
    taken = inspect.signature(kind).parameters
    own = OwnModel(
        name=name,
        files=tuple(files),
        checksum=checksum(file.parent, files),
        sites=(*(site for site in sites if site not in inner), "z"),
        inner_sites=tuple(inner),
        latent=offered["latent"] * ("latent" in taken),
        weights=sum(each.numel() for each in module.state_dict().values()),
        flops=counter.get_total_flops() // _TRIALS,
        unstackable=_why_unstackable(twin, images),
    )
    # A width that it ignores must not pass for a difference between cohorts.
    channels = offered["channels"] if "channels" in taken else 1
    return {"own": own.model_dump(), "latent": features.shape[1], "channels": channels}


def _is_activity(output: object) -> bool:
    is_tensor = isinstance(output, Tensor) and output.is_floating_point()
    return is_tensor and output.dim() > 1 and len(output) == _TRIALS  # type: ignore[attr-defined,arg-type]


def _imported_from(file: Path, earlier: Set[str]) -> Iterator[str]:
    """Whatever has been loaded that is no installed library, as a path from the file's folder."""
    libraries = [sysconfig.get_path("stdlib"), *labtui_engine.__path__, *labtui_presets.__path__]
    for name in sys.modules.keys() - earlier:
        path = Path(inspect.getattr_static(sys.modules[name], "__file__", None) or "")
        is_library = any(map(path.is_relative_to, libraries)) or _INSTALLED & set(path.parts)
        if path.is_absolute() and path.is_file() and path != file and not is_library:
            yield os.path.relpath(path, file.parent)


def _why_unstackable(module: nn.Module, images: Tensor) -> str:
    try:
        weights, buffers = stack_module_state([module, copy.deepcopy(module)])
        vmap(partial(functional_call, module), in_dims=(0, None))(weights | buffers, images)
    except (RuntimeError, ValueError, TypeError) as error:
        return str(error).splitlines()[0].split(". ")[0]
    return ""


def serve(reference: str) -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # whatever the model prints is no answer
    (file, name), kind = split_reference(reference), None
    earlier = set(sys.modules)
    for line in sys.stdin:
        try:
            kind = kind or load_class(file, name)
            answer = describe(file, name, kind, json.loads(line), earlier)
        except InputError as error:
            answer = {"error": str(error)}
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    serve(sys.argv[1])
