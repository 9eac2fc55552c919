"""A result as one web page, which needs no other file and no network."""

from base64 import b64encode
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from labtui.views.claims import check_in_words, source
from labtui.views.report import heading
from labtui.views.tables import is_numeric
from labtui.views.text import cell
from labtui_engine.labels import label
from labtui_engine.runs import recorded
from labtui_engine.runs.folder import Run

_MOST_ROWS = 1000
_CREDITS = {
    "mnist": "LeCun, Cortes & Burges. The MNIST database of handwritten digits.",
    "cifar10": "Krizhevsky (2009). Learning multiple layers of features from tiny images.",
    "meta_d": "Maniscalco & Lau (2012). A signal detection theoretic approach for estimating "
    "metacognitive sensitivity from confidence ratings. doi:10.1016/j.concog.2011.09.021",
}


def web_page(run: Run, figures: Mapping[str, Path]) -> str:
    """`figures` are SVG files, by the name of their view."""
    result, presets = run.result, recorded.presets(run)
    used = [
        *result.data.split(", "),
        *(name for rows in result.tables.values() for row in rows[:1] for name in row),
    ]
    credits = [text for key, text in _CREDITS.items() if any(name.startswith(key) for name in used)]
    is_one_study = bool(presets) and run.about.command != "replicate"
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    template = environment.from_string(
        files(__package__).joinpath("report.html").read_text("utf-8")
    )
    return template.render(
        result=result,
        heading=heading(result).plain,
        summary=presets[0].get("summary", "") if is_one_study else "",
        figures={name: b64encode(path.read_bytes()).decode() for name, path in figures.items()},
        settings=recorded.settings(run) if is_one_study else {},
        departures=dict.fromkeys(
            text for preset in presets for text in preset.get("departures", ())
        ),
        citations=dict.fromkeys(filter(None, [*(p.get("citation") for p in presets), *credits])),
        provenance=recorded.as_text([{"run": run.id} | recorded.provenance(run)]),
        most_rows=_MOST_ROWS,
        **{each.__name__: each for each in (cell, label, is_numeric, check_in_words, source, zip)},
    )
