"""What a recipe says about a user's own encoder. It is a description, and loads no code."""

from pathlib import Path

from labtui_engine.errors import InputError
from labtui_engine.paths import typed_path
from labtui_engine.spec.base import Spec

NAMED_MODEL = "_LABTUI_NAMED_MODEL"
"""The variable through which a front end tells a run's processes that the user named a model."""


class OwnModel(Spec):
    name: str
    """Of its class."""
    files: tuple[str, ...]
    """Its file, and those that it imports from beside it."""
    checksum: str
    sites: tuple[str, ...]
    """Its outermost submodules, and last its output."""
    inner_sites: tuple[str, ...]
    latent: int
    """What its constructor is given as that; its output may be of another width."""
    weights: int
    flops: int
    """For one image."""
    unstackable: str = ""
    """Why several cannot learn as one stack, if so."""

    def not_named(self) -> InputError:
        return InputError(
            f"this needs the model {self.name}, and code is never loaded unless you name it; "
            f"if you trust it, add --model {self.files[0]}:{self.name}"
        )


def split_reference(reference: str) -> tuple[Path, str]:
    file, _, name = reference.rpartition(":")
    if not file.endswith(".py") or not name.isidentifier():
        raise InputError(f"{reference!r} is no model; write FILE.py:Class, as in net.py:Encoder")
    if not (path := typed_path(file).absolute()).is_file():
        raise InputError(f"there is no file {path}; check the path")
    return path, name
