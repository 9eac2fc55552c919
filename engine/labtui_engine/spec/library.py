"""Finding a preset's file, and resolving it at a scale with overrides."""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any, get_args

from labtui_engine.errors import InputError, unknown
from labtui_engine.spec.overrides import apply_overrides, merged
from labtui_engine.spec.preset import Preset, Scale, parse_preset

_LARGEST_FILE = 1_000_000


def built_in() -> dict[str, Traversable]:
    """The presets that ship with labtui, by name."""
    found = {
        f"{paper.name}-{file.name.removesuffix('.toml')}": file
        for paper in files("labtui_presets").iterdir()
        if paper.is_dir()
        for file in paper.iterdir()
        if file.name.endswith(".toml")
    }
    return dict(sorted(found.items()))


def read_source(reference: str) -> str:
    """The TOML of a built-in preset, or of the file at that path."""
    if reference in built_in():
        return built_in()[reference].read_text(encoding="utf-8")
    path = Path(reference).expanduser()
    if path.suffix != ".toml" and not path.is_file():
        raise unknown("preset", reference, built_in())
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise InputError(f"{path} is past the limit of 1 MB for a preset; check the path")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; check the path") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text, as TOML must be; save it as UTF-8") from None


def load_preset(
    reference: str, scale: str = "quick", overrides: Mapping[str, Any] | None = None
) -> Preset:
    try:
        document = tomllib.loads(read_source(reference))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{reference} is not valid TOML: {error}; mend that line") from None
    scales = document.pop("scales", {})
    if not isinstance(scales, dict) or not all(isinstance(s, dict) for s in scales.values()):
        raise InputError("scales must hold tables; write [scales.quick] above its keys")
    for name in [scale, *scales]:
        if name not in get_args(Scale):
            raise unknown("scale", name, get_args(Scale))
    document = merged(document, scales.get(scale, {}))
    return parse_preset(apply_overrides(document, overrides or {}))


def variant(preset: Preset, scale: str) -> str | None:
    """Whether the preset judges a paper's claims otherwise than the built-in one does."""
    if not preset.claims:
        return None
    published = _published(scale)
    modified = any(
        published[claim.id] != (preset.recipe, preset.settings, claim.checks)
        for claim in preset.claims
        if claim.id in published
    )
    return "modified" if modified else None


@cache
def _published(scale: str) -> dict[str, object]:
    return {
        claim.id: (preset.recipe, preset.settings, claim.checks)
        for preset in (load_preset(name, scale) for name in built_in())
        for claim in preset.claims
    }
