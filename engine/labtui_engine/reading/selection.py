"""Taking from each file the columns that the options call for."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from labtui_engine.errors import InputError
from labtui_engine.reading.columns import assign_roles, find, recognised, simplified
from labtui_engine.reading.options import ReadOptions
from labtui_engine.reading.rows import Filter
from labtui_engine.reading.sheets import Sheet, open_sheet


class Selection(NamedTuple):
    cells: pd.DataFrame
    """The columns that are needed, labelled by role or by the name that an option gave."""
    names: dict[str, str]
    form: str
    header: list[str]


def select_files(sources: Sequence[str], options: ReadOptions) -> dict[str, Selection]:
    """By the name of each file."""
    if len({Path(source).resolve() for source in sources}) < len(sources):
        raise InputError("a file is given twice; name each once")
    if options.cut:
        raise InputError("--cut needs a network's evidence; leave it out for a file")
    sheets, subjects = {}, _subjects_of(sources)
    for source in sources:
        try:
            sheet = open_sheet(source, options.sheet, partial(recognised, options))
            sheets[_name(source)] = select(sheet, source, options, subjects[source])
        except InputError as error:
            raise InputError(f"{_name(source)}: {error}") from None
    return sheets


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
