"""The points of a sweep as one tidy table, with plots over the first swept key."""

import re
from collections import Counter
from collections.abc import Container
from typing import Any, cast

from labtui_engine.labels import label
from labtui_engine.results import VERDICTS, Chart, Result, Row, TableView, View
from labtui_engine.runs.folder import Run
from labtui_engine.spec.overrides import format_value

_MOST_LINES = 24  # for each point; an atlas has over a hundred


def gather(run: Run) -> Result:
    parts = [(_keys(part), part) for part in run.parts]
    results = [(keys, part.result) for keys, part in parts if part.status.status == "finished"]
    swept = list(parts[0][0])
    points = [
        {"part": part.path.name}
        | keys
        | {"seconds": part.status.seconds, "failed": part.status.error}
        for keys, part in parts
    ]
    claims = [c.model_copy(update={"point": keys}) for keys, r in results for c in r.claims]
    shown = {"id", "verdict", "observed", "variant"}
    verdicts = [(claim.point or {}) | claim.model_dump(include=shown) for claim in claims]
    tables: dict[str, list[Row]] = {"points": points, "verdicts": verdicts}
    views: list[View] = []
    for keys, result in results:
        for name in ("summary", "networks"):
            tables.setdefault(name, []).extend(_keyed(keys, result.tables.get(name, [])))
    if measured := [(keys, result) for keys, result in results if _headline(result)]:
        tables["sweep"], views = _sweep(measured, swept)
    if tables["verdicts"]:
        tables["tally"] = _tally(tables["verdicts"])
        views += _verdict_views(swept)
    title, columns = "Each point", ["part", *swept, "seconds", "failed"]
    is_whole = len(results) == len(parts)
    views.append(
        TableView(name="Points", title=title, table="points", columns=columns, detail=is_whole)
    )
    variants = dict.fromkeys(r.variant for _, r in results if r.variant)
    sizes = {part.about.n_networks for _, part in parts}
    return Result(
        **run.about.model_dump(include={"preset", "scale", "seed"}),
        title=f"{run.parts[0].preset.title}: a sweep over {' and '.join(swept)}",
        data=", ".join(dict.fromkeys(result.data for _, result in results)),
        device=", ".join(dict.fromkeys(result.device for _, result in results)),
        n_networks=sizes.pop() if len(sizes) == 1 else None,
        variant=", ".join(variants) or None,
        notes=[
            *_notes([result for _, result in results]),
            f"`labtui report {run.id}/{points[0]['part']}` shows a point's own tables and plots.",
        ],
        tables=tables,
        claims=claims,
        views=views,
    )


def _notes(results: list[Result]) -> list[str]:
    """Those that hold at every point, and the reasons why any point was not run."""
    counts = Counter(note for result in results for note in set(result.notes))
    kept = (n for r in results for n in r.notes if counts[n] == len(results) or not r.tables)
    return list(dict.fromkeys(kept))


def _keys(part: Run) -> Row:
    return {key: _plain(value) for key, value in part.about.point.items()}


def _plain(value: Any) -> Any:
    return format_value(value) if isinstance(value, list | dict | bool) else value


def _keyed(keys: Row, rows: list[Row]) -> list[Row]:
    return [keys | {_column(name, keys): value for name, value in row.items()} for row in rows]


def _column(name: str, swept: Container[str]) -> str:
    """One that has a swept key's name gives way to it, and takes its interval along."""
    stem = re.sub("_(low|high)$", "", name)
    return name.replace(stem, f"{stem}_shown", 1) if stem in swept else name


def _headline(result: Result) -> TableView | None:
    """A result's first table of means with intervals."""
    tables = (view for view in result.views if isinstance(view, TableView))
    return next(
        (view for view in tables if _measures(view.columns, result.tables[view.table])), None
    )


def _measures(columns: list[str], rows: list[Row]) -> list[str]:
    return [name for name in columns if rows and f"{name}_low" in rows[0]]


def _distinguishing(rows: list[Row], columns: list[str]) -> list[str]:
    """The fewest leading columns that tell the rows apart."""
    for count in range(len(columns)):
        if len({tuple(row[name] for name in columns[:count]) for row in rows}) == len(rows):
            return columns[:count]
    return columns


def _sweep(results: list[tuple[Row, Result]], swept: list[str]) -> tuple[list[Row], list[View]]:
    views = [cast(TableView, _headline(result)) for _, result in results]
    points = [
        _keyed(keys, result.tables[view.table])
        for (keys, result), view in zip(results, views, strict=True)
    ]
    rows, view, last = [row for point in points for row in point], views[-1], points[-1]
    columns = [_column(name, swept) for name in view.columns]
    measures = _measures(columns, last)
    labels = _distinguishing(last, [name for name in columns if name not in measures])

    is_numeric = all(isinstance(row[swept[0]], int | float) for row in rows)
    rows = sorted(rows, key=lambda row: row[swept[0]]) if is_numeric else rows
    charts = [
        Chart(
            kind="line" if is_numeric else "bars",
            name=label(measure),
            title=f"{label(measure)} against {swept[0]}",
            table="sweep",
            x=swept[0],
            y=measure,
            series=[*swept[1:], *labels],
        )
        for measure in measures
        if len(last) <= _MOST_LINES
    ]
    shown = {"name": "Sweep", "table": "sweep", "columns": [*swept, *columns], "detail": False}
    return rows, [view.model_copy(update=shown), *charts]


def _tally(verdicts: list[Row]) -> list[Row]:
    counts = Counter((row["id"], row["variant"], row["verdict"]) for row in verdicts)
    return [
        {"claim": claim, "variant": variant} | {v: counts[claim, variant, v] for v in VERDICTS}
        for claim, variant in dict.fromkeys(key[:2] for key in counts)
    ]


def _verdict_views(swept: list[str]) -> list[View]:
    return [
        TableView(
            name="Tally",
            title="Each claim's verdicts over the points",
            table="tally",
            columns=["claim", "variant", *VERDICTS],
        ),
        TableView(
            name="Verdicts",
            title="Each verdict",
            table="verdicts",
            columns=[*swept, "id", "verdict", "variant"],
            detail=True,
        ),
    ]
