"""Reading files of trials into the common table, and saying how they were read."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from labtui_engine.errors import InputError
from labtui_engine.measures.networks import cells, rate
from labtui_engine.reading.codes import read_codes
from labtui_engine.reading.columns import simplified
from labtui_engine.reading.conditions import conditions, with_groups
from labtui_engine.reading.confidence import Scale, read_scale
from labtui_engine.reading.options import ReadOptions
from labtui_engine.reading.rows import Filter, usable_rows
from labtui_engine.reading.selection import Selection, select_files
from labtui_engine.reading.values import Column, listing
from labtui_engine.spec.base import validate

Source = str | os.PathLike[str]
MOST_FITS = 100_000


class Trials(NamedTuple):
    table: pd.DataFrame
    """observer, condition, stimulus, decision, confidence, and a rating from 1."""
    groups: pd.DataFrame
    """By condition, the values of the columns that it was formed from."""
    rating_names: list[str]
    binned: bool
    facts: dict[str, str]


def read_trials(source: Source | Sequence[Source], **options: Any) -> pd.DataFrame:
    """A row for each usable trial of one file or several. `.attrs` says how they were read.

    `options` are those of `labtui metad`, as in `by=["Condition"], response_codes=(1, 2)`.
    """
    sources = [source] if isinstance(source, str | os.PathLike) else source
    if not isinstance(sources, Sequence) or not sources:
        raise InputError("read_trials takes a path or a list of paths")
    lists = {k: [options[k]] for k in ("by", "where", "missing") if np.isscalar(options.get(k))}
    trials = read_files(
        [os.fspath(each) for each in sources], validate(ReadOptions, options | lists)
    )
    table = with_groups(trials.table, trials.groups)
    table.attrs = {**trials.facts}  # type: ignore[dict-item]
    return table


def read_files(sources: Sequence[str], options: ReadOptions) -> Trials:
    return interpret(select_files(sources, options), options)


def interpret(files: dict[str, Selection], options: ReadOptions) -> Trials:
    first = next(iter(files.values()))
    if len({"response" in each.cells for each in files.values()}) > 1:
        raise InputError("only some files have a response column; use --accuracy for all")
    table = pd.concat([each.cells for each in files.values()], ignore_index=True, join="inner")
    columns = {
        key: Column(first.names.get(key, key.lstrip("+")), table[key]) for key in table.columns
    }
    rows = usable_rows(columns, options)
    stimulus, decision, facts = read_codes(columns, rows, options)
    scale = read_scale(columns["confidence"], decision, rows, options)

    condition, groups = conditions([columns[f"+{name}"] for name in options.by], rows.kept)
    trials = pd.DataFrame(
        {
            "observer": columns["subject"].labels(rows.kept),
            "condition": condition,
            "stimulus": stimulus[rows.kept].astype(np.int8),
            "decision": decision[rows.kept].astype(np.int8),
            "confidence": scale.confidence[rows.kept],
        }
    )
    if len(files) > 1 and not options.pool:
        lengths = [len(each.cells) for each in files.values()]
        _check_overlap(trials, np.repeat(np.arange(len(files)), lengths)[rows.kept])
    if (fits := trials.groupby(["observer", "condition"]).ngroups) > MOST_FITS:
        raise InputError(f"{fits:,} fits is past the limit of {MOST_FITS:,}; group more coarsely")

    ratings, names = _ratings(trials, scale, options.ratings or 4)
    trials["rating"] = (ratings + 1).astype(np.int8)
    described = f"{len(names)} quantile bins within each fit"
    if scale.levels:
        described = f"{len(names)} ratings, least sure first: {listing(names, 12)}"
    forms = ", ".join(dict.fromkeys(each.form for each in files.values()))
    facts = {
        "file": f"{listing(list(files), 4, 80)} ({forms})",
        "subjects": _subjects(columns["subject"], trials, named="subject" in first.names),
        **facts,
        "confidence": f"{first.names['confidence']}: {described}",
        "rows": str(rows),
    }
    if hints := _hints(first.header, options):
        facts["note"] = "; ".join(hints)
    return Trials(trials, groups, names, not scale.levels, facts)


def _ratings(trials: pd.DataFrame, scale: Scale, bins: int) -> tuple[np.ndarray, list[str]]:
    """Each trial's rating from 0, and the ratings' names."""
    if scale.levels:
        return np.searchsorted(list(scale.levels), trials["confidence"]), [*scale.levels.values()]
    bins = min(bins, trials["confidence"].nunique())
    return rate(trials, bins, "confidence"), [str(rating + 1) for rating in range(bins)]


def _subjects(column: Column, trials: pd.DataFrame, named: bool) -> str:
    fitted = trials["observer"].nunique()
    unfitted = len(column.labels(~column.holds(["", "nan", column.name])).categories) - fitted
    origin = f"from {column.name}" if named else "one a file; --subject names a column of them"
    return f"{fitted}, {origin}" + f"; {unfitted} more with no trial left" * (unfitted > 0)


def _hints(header: list[str], options: ReadOptions) -> list[str]:
    """Columns that the user may not have meant to pool over."""
    hints = {
        "training": "{} may mark practice trials, which --where leaves out",
        "practice": "{} may mark practice trials, which --where leaves out",
    }
    if not options.by:
        hints["condition"] = "{} is pooled, unless you give --by"
    for name in [*options.by, *(Filter.parse(text).column for text in options.where)]:
        hints.pop(simplified(name), None)
    return [hints[simplified(name)].format(name) for name in header if simplified(name) in hints]


def _check_overlap(trials: pd.DataFrame, file: np.ndarray) -> None:
    for rows in cells(trials):
        if file[rows[0]] != file[rows[-1]]:
            raise InputError(
                f"subject {trials['observer'].iloc[rows[0]]} is in several files; add --pool if "
                "they are one person's sessions, or --by file to fit each file apart"
            )
