"""Finding a preset's file: among those that ship with labtui, in the user's folder, or by path."""

import tomllib
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from labtui_engine import paths
from labtui_engine.errors import InputError, unknown
from labtui_engine.paths import typed_path
from labtui_presets import PAPERS

_LARGEST_FILE = 1_000_000


@cache
def built_in(folder: str = "") -> dict[str, Path]:
    """The presets that ship with labtui, by name; or the parts in each paper's `folder`."""
    root = Path(str(files("labtui_presets")))
    return {
        f"{paper}-{file.stem}": file
        for paper in PAPERS
        for file in sorted((root / paper / folder).glob("*.toml"), key=lambda file: file.stem)
    }


def own_presets() -> dict[str, Path]:
    """Those in the user's folder. One that has a built-in name goes by its path."""
    found = sorted(paths.presets().glob("[!.]*.toml"))
    return {str(file) if file.stem in built_in() else file.stem: file for file in found}


def paper_of(name: str) -> str:
    return name.split("-")[0] if name in built_in() else "yours"


def find(reference: str, beside: Path | None = None) -> Path:
    """`beside` is the file that extends this one. It may also name a built-in cohort."""
    shipped = built_in() | (built_in("cohorts") if beside else {})
    if reference in shipped:
        return shipped[reference]
    path = own_presets().get(reference) or typed_path(reference)
    path = beside.parent / path if beside else path
    if path.suffix != ".toml" and not path.is_file():
        raise unknown("preset", reference, shipped | own_presets())
    return path


def read_source(path: Path) -> str:
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise InputError(f"{path} is past the limit of 1 MB for a preset; check the path")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; check the path") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text, as TOML must be; save it as UTF-8") from None


def read_document(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_source(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}; mend that line") from None
