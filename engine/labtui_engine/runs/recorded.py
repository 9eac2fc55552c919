"""What a run's folder says of how it was made, as text by dotted key."""

import json
import tomllib
from collections.abc import Iterable
from typing import Any

from labtui_engine.runs.folder import Run
from labtui_engine.spec.documents import flattened
from labtui_engine.spec.overrides import format_value

_SETTINGS = ("networks", "recipe", "settings", "cohorts")


def presets(run: Run) -> list[dict[str, Any]]:
    """Its own, or those of its parts. A fit of a file has none."""
    paths = (each.path / "preset.toml" for each in run.parts or [run])
    return [tomllib.loads(path.read_text(encoding="utf-8")) for path in paths if path.exists()]


def provenance(run: Run) -> dict[str, Any]:
    path = run.path / "provenance.json"
    return dict(json.loads(path.read_text(encoding="utf-8"))) if path.exists() else {}


def settings(run: Run) -> dict[str, str]:
    """Those of its presets, or else the options of the fit."""
    chosen = [{key: preset.get(key) for key in _SETTINGS} for preset in presets(run)]
    seeds = [{"seed": part.about.seed} for part in run.parts]
    return as_text([*chosen, *seeds] or [provenance(run).get("options", {})])


def as_text(documents: Iterable[dict[str, Any]]) -> dict[str, str]:
    """Where they differ, as the points of a sweep do, a key has each of its values."""
    values: dict[str, list[str]] = {}
    for document in documents:
        for key, value in flattened(document).items():
            if value not in (None, []):
                values.setdefault(key, []).append(format_value(value))
    return {key: " | ".join(dict.fromkeys(each)) for key, each in values.items()}
