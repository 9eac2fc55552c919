"""A result's plots as figure files."""

import re
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from textwrap import fill
from typing import TypeVar

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm
from matplotlib.figure import Figure

from labtui.views.heatmap import cells
from labtui.views.tables import grouped
from labtui.views.text import plain
from labtui_engine.labels import label
from labtui_engine.results import Chart, HeatMap, Histogram, Images, Result, Row, TableView, View

T = TypeVar("T")
FORMATS = ("svg", "pdf", "png")
_MOST_PANELS = 12
# Okabe and Ito's, which most colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_STYLE = {
    "axes.spines.right": False,
    "axes.spines.top": False,
    "figure.constrained_layout.use": True,
    "figure.titlesize": "medium",
    "legend.frameon": False,
    "pdf.fonttype": 42,  # journals refuse the default, Type 3
    "savefig.dpi": 300,
    "svg.fonttype": "none",
    "text.parse_math": False,  # users' labels stay text
}


def write_figures(result: Result, folder: Path) -> dict[str, Path]:
    """Returns the SVG file of each view that has one."""
    written = {}
    with mpl.rc_context(_STYLE):  # type: ignore[arg-type]
        for name, figure in _figures(result):
            folder.mkdir(exist_ok=True)
            stem = re.sub(r"\W+", "-", name.lower()).strip("-")
            for suffix in FORMATS:
                figure.savefig(folder / f"{stem}.{suffix}")
            written[name] = folder / f"{stem}.svg"
    return written


def _figures(result: Result) -> Iterator[tuple[str, Figure]]:
    for view in result.views:
        figure = Figure((6.4, 4.4))
        if _draw(figure, view, result.tables.get(getattr(view, "table", ""), [])):
            title = f"{plain(view.title).plain}{figure.get_label()}"
            figure.suptitle(fill(title, int(12 * figure.get_figwidth())))
            yield view.name, figure


def _draw(figure: Figure, view: View, rows: list[Row]) -> bool:
    """Says whether the view is one that has a figure."""
    match view:
        case Chart(kind="bars"):
            _bars(figure.subplots(), view, rows)
        case Chart():
            _chart(figure.subplots(), view, rows)
        case HeatMap():
            _heat_map(figure.subplots(), view, rows)
        case Histogram() if rows:
            _histograms(figure, view, rows)
        case Images():
            for axes, (caption, picture) in _panels(figure, view.pictures):
                pixels = [list(bytes.fromhex(row)) for row in picture]
                axes.imshow(pixels, cmap="gray", vmin=0, vmax=255)
                axes.set_title(caption, size="small")
                axes.set_axis_off()
        case TableView(table="published"):
            _beside_paper(figure, rows)
        case _:
            return False
    return True


def _column(rows: list[Row], name: str) -> np.ndarray:
    return np.array([row.get(name) for row in rows], dtype=float)


def _reach(rows: list[Row], name: str) -> np.ndarray:
    """From each value to the ends of its interval."""
    return np.abs([_column(rows, f"{name}_{end}") - _column(rows, name) for end in ("low", "high")])


def _chart(axes: Axes, view: Chart, rows: list[Row]) -> None:
    """Of two columns of series, a line takes its dashes from the first and its colour the last."""
    dashed, coloured = (
        (view.series[:-1], view.series[-1:]) if view.kind == "line" else ([], view.series)
    )
    lines = dict(zip(grouped(rows, dashed), cycle(("o-", "s--", "^:", "D-."))))
    colours = dict(zip(grouped(rows, coloured), cycle(_COLOURS)))
    for name, members in grouped(rows, view.series).items():
        (line,), (colour,) = grouped(members, dashed), grouped(members, coloured)
        axes.errorbar(
            _column(members, view.x),
            _column(members, view.y),
            _reach(members, view.y) if view.kind == "line" else None,
            fmt=lines[line] if view.kind == "line" else lines[line][0],
            color=colours[colour],
            markersize=3,
            elinewidth=0.8,
            label=name,
        )
    if view.diagonal:
        limits = {"xlim": axes.get_xlim(), "ylim": axes.get_ylim()}
        axes.axline((0, 0), slope=1, color="0.7", linewidth=0.8, zorder=0)
        axes.set(**limits)
    _finish(axes, view)


def _bars(axes: Axes, view: Chart, rows: list[Row]) -> None:
    groups, series = grouped(rows, [view.x]), grouped(rows, view.series)
    order = [members[0][view.x] for members in groups.values()]
    width = 0.8 / max(len(series), 1)
    for at, ((name, members), colour) in enumerate(zip(series.items(), cycle(_COLOURS))):
        places = np.array([order.index(row[view.x]) for row in members])
        heights, reach = _column(members, view.y), _reach(members, view.y)
        axes.bar(
            places - 0.4 + (at + 0.5) * width, heights, width, yerr=reach, color=colour, label=name
        )
    wrap = max(60 // max(len(groups), 1), 6)
    names = [fill(group.replace(":", ": "), wrap, break_long_words=False) for group in groups]
    axes.set_xticks(range(len(groups)), names, size="small")
    _finish(axes, view)


def _finish(axes: Axes, view: Chart) -> None:
    axes.set(xlabel=label(view.x), ylabel=label(view.y))
    if view.series:
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), fontsize="small")


def _heat_map(axes: Axes, view: HeatMap, rows: list[Row]) -> None:
    columns, lines = cells(view, rows)
    values = np.array(list(lines.values()), dtype=float)
    signed = (values < -1e-6).any()
    colouring = {"cmap": "RdBu", "norm": CenteredNorm()} if signed else {"cmap": "viridis"}
    image = axes.imshow(values, aspect="auto", **colouring)
    for axis, captions, most in ((axes.xaxis, columns, 10), (axes.yaxis, list(lines), 20)):
        step = -(-len(captions) // most)
        axis.set_ticks(range(0, len(captions), step), captions[::step], size="small")
    axes.set(xlabel=label(view.columns), ylabel=" and ".join(map(label, view.rows)))
    axes.figure.colorbar(image, label=label(view.value))


def _histograms(figure: Figure, view: Histogram, rows: list[Row]) -> None:
    for axes, (caption, bins) in _panels(figure, grouped(rows, view.panels)):
        named = "bin" in bins[0]
        edges = (
            np.arange(len(bins) + 1) - 0.5 if named else [*_column(bins, "low"), bins[-1]["high"]]
        )
        for outcome, colour in zip(("correct", "error"), _COLOURS, strict=False):
            counts = _column(bins, outcome)
            shares = counts / max(counts.sum(), 1)
            axes.stairs(shares, edges, fill=True, alpha=0.5, color=colour, label=outcome)
        if named:
            axes.set_xticks(range(len(bins)), [plain(row["bin"]).plain for row in bins])
        axes.set_title(plain(caption).plain, size="small")
    figure.supylabel("share of trials", size="medium")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)


def _beside_paper(figure: Figure, rows: list[Row]) -> None:
    for axes, (name, (row,)) in _panels(figure, grouped(rows, ["quantity"]), columns=4):
        heights = [*_column([row], "ours"), row["paper"]]
        reach = np.hstack([_reach([row], "ours"), np.full((2, 1), np.nan)])
        bars = axes.bar(["ours", "paper"], heights, yerr=reach, color=[_COLOURS[0], "0.7"])
        axes.bar_label(bars, fmt="%.3g", size="small")
        axes.set_title(fill(name, 18), size="small")
        axes.margins(y=0.15)


def _panels(
    figure: Figure, contents: dict[str, T], columns: int = 2
) -> Iterator[tuple[Axes, tuple[str, T]]]:
    shown = list(contents.items())[:_MOST_PANELS]
    if len(shown) < len(contents):
        figure.set_label(f" (the first {len(shown)} of {len(contents)})")
    across = min(columns, len(shown))
    down = -(-len(shown) // across)
    figure.set_size_inches(max(6.4 * across / columns, 3.6), 1 + 2.2 * down)
    for at, content in enumerate(shown, start=1):
        yield figure.add_subplot(down, across, at), content
