"""A result as one page of text, and any one of its views."""

from collections.abc import Iterator, Mapping

from rich.console import Group, RenderableType
from rich.text import Text

from labtui.views.bars import bars
from labtui.views.chart import Series, TextChart
from labtui.views.claims import verdicts
from labtui.views.heatmap import TextHeatMap
from labtui.views.histogram import TextHistogram
from labtui.views.images import gallery
from labtui.views.tables import facts, grouped, table
from labtui.views.text import counted, plain
from labtui_engine.labels import label
from labtui_engine.results import (
    Chart,
    Facts,
    HeatMap,
    Histogram,
    Images,
    Result,
    Row,
    TableView,
    View,
)

_SHORT_PANELS, _SHORT_ROWS, _RECAP_ROWS = 6, 200, 16


def draw(
    view: View, tables: Mapping[str, list[Row]], height: int = 16, colour: bool = False
) -> RenderableType:
    match view:
        case TableView():
            return table(tables[view.table], view.columns, view.digits)
        case Chart(kind="bars"):
            return bars(view, tables[view.table])
        case Chart():
            series = [
                Series(name, _points(view, rows), lines=view.kind == "line")
                for name, rows in grouped(tables[view.table], view.series).items()
            ]
            return TextChart(series, label(view.x), label(view.y), height, view.diagonal)
        case Histogram():
            return TextHistogram(grouped(tables[view.table], view.panels))
        case HeatMap():
            return TextHeatMap(view, tables[view.table])
        case Facts():
            return facts((row["item"], row["value"]) for row in tables[view.table])
        case Images():
            return gallery(view.pictures, colour)


def heading(result: Result) -> Text:
    parts = [
        result.preset and result.preset + f" ({result.variant})" * bool(result.variant),
        result.scale and f"{result.scale} scale",
        result.data,
        result.n_networks and counted(result.n_networks, "network"),
        result.scale and f"seed {result.seed}",
        result.scale and result.device,
    ]
    return plain(", ".join(part for part in parts if part))


def report(result: Result, everything: bool = False, colour: bool = False) -> RenderableType:
    return Group(*_sections(result, everything, colour))


def recap(result: Result) -> Iterator[RenderableType]:
    for view in result.views:
        is_short = isinstance(view, TableView) and len(result.tables[view.table]) <= _RECAP_ROWS
        if view.recap and is_short and not view.detail:
            yield Group(Text(), plain(f"Again: {view.title}", "bold"), draw(view, result.tables))


def _sections(result: Result, everything: bool, colour: bool) -> Iterator[RenderableType]:
    yield plain(result.title, "bold")
    yield heading(result)
    yield from map(plain, result.notes)
    for view in result.views:
        if view.detail and not everything:
            continue
        yield Text()
        yield plain(view.title, "bold")
        if isinstance(view, TableView) and not everything:
            rows = result.tables[view.table]
            yield table(rows[:_SHORT_ROWS], view.columns, view.digits)
            yield from _more(len(rows) - _SHORT_ROWS)
        elif isinstance(view, Histogram) and not everything:
            panels = list(grouped(result.tables[view.table], view.panels).items())
            yield TextHistogram(dict(panels[:_SHORT_PANELS]))
            yield from _more(len(panels) - _SHORT_PANELS)
        else:
            yield draw(view, result.tables, colour=colour)
        if view.note:
            yield plain(view.note, "dim")
    title, claims = "Claims", result.listed_claims
    if "scoreboard" in result.tables and not everything:
        title = "Claims that were not borne out"
        left_out = {row["reason"] for row in result.tables.get("left_out", ())}
        claims = [c for c in claims if c.verdict != "replicated" and c.reason not in left_out]
    if claims:
        yield Text(f"\n{title}", "bold")
        yield verdicts(claims)


def _more(hidden: int) -> Iterator[Text]:
    if hidden > 0:
        yield Text(f"`labtui report RUN --all` and --json show {hidden:,} more.", "yellow")


def _points(view: Chart, rows: list[Row]) -> list[tuple[float, float]]:
    return [(row[view.x], row[view.y]) for row in rows if None not in (row[view.x], row[view.y])]
