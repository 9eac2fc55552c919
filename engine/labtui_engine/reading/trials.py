"""Reading files of trials into the common table, and saying how they were read."""

import os
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from labtui_engine.errors import InputError
from labtui_engine.measures.networks import cells, rate
from labtui_engine.reading.codes import read_codes
from labtui_engine.reading.columns import assign_roles, find, recognised, simplified
from labtui_engine.reading.conditions import conditions, with_groups
from labtui_engine.reading.confidence import read_scale
from labtui_engine.reading.options import ReadOptions
from labtui_engine.reading.rows import Filter, usable_rows
from labtui_engine.reading.sheets import Sheet, open_sheet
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
    if len({Path(source).resolve() for source in sources}) < len(sources):
        raise InputError("a file is given twice; name each once")
    if options.cut:
        raise InputError("--cut needs a network's evidence; leave it out for a file")
    sheets, subjects = {}, _subjects_of(sources)
    for source in sources:
        try:
            sheet = open_sheet(source, options.sheet, partial(recognised, options))
            sheets[source] = select(sheet, source, options, subjects[source])
        except InputError as error:
            raise InputError(f"{_name(source)}: {error}") from None
    return interpret(sheets, options)


class Selection(NamedTuple):
    cells: pd.DataFrame
    """The columns that are needed, labelled by role or by the name that an option gave."""
    names: dict[str, str]
    form: str
    header: list[str]


def select(sheet: Sheet, source: str, options: ReadOptions, subject: str = "") -> Selection:
    """`subject` is whose trials they are, if no column says."""
    places = assign_roles(sheet.header, options)
    others = [*options.by, *(Filter.parse(text).column for text in options.where)]
    if "file" not in map(simplified, sheet.header):
        others = [name for name in others if name != "file"]
    places |= {f"+{name}": find(sheet.header, name) for name in others}
    names = {key: sheet.header[place] for key, place in places.items()}
    columns = sheet.read(sorted(set(places.values())))
    table = pd.DataFrame({key: columns[place] for key, place in places.items()})
    if table.empty:
        raise InputError("it has a header but no rows; give a row for each trial")
    if "+file" not in table and "file" in options.by:
        table["+file"] = _name(source)
    if "subject" not in table:
        table["subject"] = subject
    return Selection(table, names, sheet.form, sheet.header)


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

    confidence = trials["confidence"].to_numpy()
    if scale.levels:
        names, ratings = (
            list(scale.levels.values()),
            np.searchsorted(list(scale.levels), confidence),
        )
        described = f"{len(names)} ratings, least sure first: {listing(names, 12)}"
    else:
        names = [
            str(rating + 1)
            for rating in range(min(options.ratings or 4, len(pd.unique(confidence))))
        ]
        ratings = rate(trials, len(names), "confidence")
        described = f"{len(names)} quantile bins within each fit"
    trials["rating"] = (ratings + 1).astype(np.int8)

    forms = ", ".join(dict.fromkeys(each.form for each in files.values()))
    subjects, named = trials["observer"].nunique(), first.names.get("subject")
    origin = f"from {named}" if named else "one a file; if a column holds them, give --subject"
    everyone = columns["subject"].labels(~columns["subject"].holds(["", "nan", named or ""]))
    if (unfitted := len(everyone.categories) - subjects) > 0:
        origin += f"; {unfitted} more with no trial left"
    facts = {
        "file": f"{listing(list(map(_name, files)), 4, 80)} ({forms})",
        "subjects": f"{subjects}, {origin}",
        **facts,
        "confidence": f"{first.names['confidence']}: {described}",
        "rows": str(rows),
    }
    if hints := _hints(first.header, options):
        facts["note"] = "; ".join(hints)
    return Trials(trials, groups, names, not scale.levels, facts)


def _hints(header: list[str], options: ReadOptions) -> list[str]:
    """Columns that the user may not have meant to pool over."""
    hints = {
        "training": "{} may mark practice trials, which --where leaves out",
        "practice": "{} may mark practice trials, which --where leaves out",
        "condition": "{} is pooled, unless you give --by",
    }
    if options.by or options.where:
        return []
    return [hints[simplified(name)].format(name) for name in header if simplified(name) in hints]


def _check_overlap(trials: pd.DataFrame, file: np.ndarray) -> None:
    for rows in cells(trials):
        if file[rows[0]] != file[rows[-1]]:
            raise InputError(
                f"subject {trials['observer'].iloc[rows[0]]} is in several files; add --pool if "
                "they are one person's sessions, or --by file to fit each file apart"
            )


def _subjects_of(sources: Sequence[str]) -> dict[str, str]:
    """A BIDS file's subject; else the file's name, or its path if names repeat."""
    stems = {source: Path(_name(source)).stem for source in sources}
    distinct = len(set(stems.values())) == len(stems)
    return {
        source: bids[0] if (bids := re.match(r"sub-[^_]+", stem)) else stem if distinct else source
        for source, stem in stems.items()
    }


def _name(source: str) -> str:
    return "stdin" if source == "-" else source
