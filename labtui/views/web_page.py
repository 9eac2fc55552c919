"""A result as one web page, which needs no other file and no network."""

import json
import tomllib
from base64 import b64encode
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from labtui.views.claims import check_in_words, source
from labtui.views.report import heading
from labtui.views.tables import is_numeric
from labtui.views.text import cell
from labtui_engine.labels import label
from labtui_engine.runs.folder import Run
from labtui_engine.spec.documents import flattened
from labtui_engine.spec.overrides import format_value

_MOST_ROWS = 1000
_CREDITS = {
    "mnist": "LeCun, Cortes & Burges. The MNIST database of handwritten digits.",
    "cifar10": "Krizhevsky (2009). Learning multiple layers of features from tiny images.",
    "meta_d": "Maniscalco & Lau (2012). A signal detection theoretic approach for estimating "
    "metacognitive sensitivity from confidence ratings. doi:10.1016/j.concog.2011.09.021",
}


def web_page(run: Run, figures: Mapping[str, Path]) -> str:
    """`figures` are SVG files, by the name of their view."""
    result, presets = run.result, [_read(each.path / "preset.toml") for each in run.parts or [run]]
    used = [
        *result.data.split(", "),
        *(name for rows in result.tables.values() for row in rows[:1] for name in row),
    ]
    credits = [text for key, text in _CREDITS.items() if any(name.startswith(key) for name in used)]
    shared = {} if run.about.command == "replicate" else _shared(presets)
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    template = environment.from_string(
        files(__package__).joinpath("report.html").read_text("utf-8")
    )
    return template.render(
        result=result,
        heading=heading(result).plain,
        summary=presets[0].get("summary", "") if shared else "",
        figures={name: b64encode(path.read_bytes()).decode() for name, path in figures.items()},
        settings={
            k: v
            for k, v in shared.items()
            if k.startswith(("networks", "recipe", "settings", "cohorts"))
        },
        departures=dict.fromkeys(
            text for preset in presets for text in preset.get("departures", ())
        ),
        citations=dict.fromkeys(filter(None, [*(p.get("citation") for p in presets), *credits])),
        provenance=_shared([{"run": run.id} | _read(run.path / "provenance.json")]),
        most_rows=_MOST_ROWS,
        **{each.__name__: each for each in (cell, label, is_numeric, check_in_words, source, zip)},
    )


def _read(path: Path) -> dict[str, Any]:
    parse: Any = tomllib.loads if path.suffix == ".toml" else json.loads
    return dict(parse(path.read_text(encoding="utf-8"))) if path.exists() else {}


def _shared(documents: list[dict[str, Any]]) -> dict[str, str]:
    """The keys on which they all agree."""
    first, *others = map(flattened, documents)
    agreed = {key: v for key, v in first.items() if all(each.get(key) == v for each in others)}
    return {key: format_value(value) for key, value in agreed.items() if value not in (None, [])}
