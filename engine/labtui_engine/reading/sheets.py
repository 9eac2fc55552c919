"""From a file to a header and columns: delimited text, a workbook, or Parquet."""

import csv
import io
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import pandas as pd

from labtui_engine.errors import InputError, unknown
from labtui_engine.paths import typed_path

LARGEST_FILE, LARGEST_WORKBOOK, MOST_ROWS = 10**9, 50 * 10**6, 20 * 10**6
_HEADER_DEPTH, _LONGEST_LINE = 100, 100_000
_DELIMITERS = ",;\t|"
_CELLS_AT_ONCE = 10**6

Recognise = Callable[[Sequence[str]], int]
"""How many of a row's cells are names of columns that we are looking for."""


class Sheet(NamedTuple):
    header: list[str]
    form: str
    """How the file is written, in words."""
    read: Callable[[list[int]], pd.DataFrame]
    """The columns at these places, labelled by place."""


def open_sheet(source: str, sheet: str | None, recognise: Recognise) -> Sheet:
    """`source` is a path, or - for standard input. The content, not the name, gives the format."""
    content = _content(source)
    if content.startswith(b"PAR1"):
        return _parquet(content)
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _workbook(content, sheet, recognise)
    return _delimited(content, recognise)


def _content(source: str) -> bytes:
    too_large = InputError("it is past the limit of 1 GB; split it, or save it as Parquet")
    try:
        path = typed_path(source)
        if source != "-" and path.stat().st_size > LARGEST_FILE:
            raise too_large
        if source == "-":
            content = sys.stdin.buffer.read(LARGEST_FILE + 1)
        else:
            with path.open("rb") as file:
                content = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise InputError(f"{error.strerror}; give the path of a file of trials") from None
    if len(content) > LARGEST_FILE:
        raise too_large
    return content


def _delimited(content: bytes, recognise: Recognise) -> Sheet:
    from charset_normalizer import from_bytes

    encodings = ["utf_8", "utf_16", "cp1252"]
    decoded = from_bytes(content, cp_isolation=encodings, threshold=1.0).best()
    if decoded is None:
        raise InputError("it is not a table; save it as UTF-8 CSV, xlsx or Parquet")
    text = io.TextIOWrapper(io.BytesIO(content), decoded.encoding)
    top = [text.readline(_LONGEST_LINE).removeprefix("\ufeff") for _ in range(_HEADER_DEPTH)]
    at = _header_row([re.split(f"[{_DELIMITERS}]", line.strip()) for line in top], recognise)
    try:
        # From the header alone, where no title and no decimal comma can mislead.
        delimiter = csv.Sniffer().sniff(top[at], _DELIMITERS).delimiter
        lines = csv.reader(top[at:], delimiter=delimiter, skipinitialspace=True)
        header, header_lines = next(lines), at + lines.line_num
    except csv.Error:
        raise InputError("it has no columns; separate them by commas, semicolons or tabs") from None

    def read(places: list[int]) -> pd.DataFrame:
        text.seek(0)
        for _ in range(header_lines):
            text.readline()
        try:
            return pd.concat(_chunks(text, delimiter, len(header), places), ignore_index=True)
        except (pd.errors.ParserError, UnicodeDecodeError) as error:
            cause = str(error).split("error: ")[-1].strip()
            raise InputError(f"below the header, {cause}; mend that row") from None

    name = {",": "commas", ";": "semicolons", "\t": "tabs"}.get(delimiter, repr(delimiter))
    form = f"text with {name}" + f", header on line {header_lines}" * (header_lines > 1)
    return Sheet([cell.strip() for cell in header], form, read)


def _chunks(
    text: io.TextIOWrapper, delimiter: str, width: int, places: list[int]
) -> Iterator[pd.DataFrame]:
    # Spare columns catch a row that an unquoted delimiter has shifted.
    spare = list(range(width, width + 3))
    chunks = pd.read_csv(
        text,
        sep=delimiter,
        names=range(spare[-1] + 1),
        index_col=False,
        dtype=dict.fromkeys(places, "str") | dict.fromkeys(spare, "category"),
        na_filter=False,
        skipinitialspace=True,
        low_memory=False,
        chunksize=_CELLS_AT_ONCE // (width + 3),
    )
    for chunk in chunks:
        if (overflowing := (chunk[spare] != "").any(axis=1)).any():
            raise InputError(
                f"row {chunk.index[overflowing][0] + 1} below the header has more cells than the "
                f"header; put quotes around any value with {delimiter!r} in it"
            )
        _check_rows(chunk.index.max() + 1)
        yield chunk[places]


def _workbook(content: bytes, wanted: str | None, recognise: Recognise) -> Sheet:
    from python_calamine import CalamineError, CalamineWorkbook

    if len(content) > LARGEST_WORKBOOK:
        raise InputError("it is past the limit of 50 MB for a workbook; save it as CSV")
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        if wanted is not None and wanted not in book.sheet_names:
            raise unknown("sheet", wanted, book.sheet_names)
        names = book.sheet_names if wanted is None else [wanted]
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python()
            for name in names
        }
    except CalamineError as error:
        raise InputError(f"it is no workbook that can be read ({error}); save it as CSV") from None

    tops = {name: [_names(row) for row in rows[:_HEADER_DEPTH]] for name, rows in sheets.items()}
    likely = [name for name, top in tops.items() if any(recognise(row) > 1 for row in top)]
    candidates = likely or [name for name, top in tops.items() if top] or names[:1]
    if len(candidates) > 1:
        raise InputError(f"sheets {', '.join(candidates)} could hold trials; choose with --sheet")
    name = candidates[0]
    at = _header_row(tops[name], recognise)
    cells = pd.DataFrame(sheets[name][at + 1 :], columns=range(len(tops[name][at])), dtype="str")
    return Sheet(tops[name][at], f"workbook, sheet {name}", lambda places: cells[places])


def _parquet(content: bytes) -> Sheet:
    import pyarrow as pa
    from pyarrow import parquet

    damaged = InputError("it is a damaged Parquet file; write it again")
    try:
        file = parquet.ParquetFile(pa.BufferReader(content))
    except (pa.ArrowException, OSError):
        raise damaged from None
    _check_rows(file.metadata.num_rows)
    header = file.schema_arrow.names

    def read(places: list[int]) -> pd.DataFrame:
        try:
            table = file.read([header[place] for place in places])
        except (pa.ArrowException, OSError):
            raise damaged from None
        return pd.DataFrame({place: table[header[place]].to_pandas() for place in places})

    return Sheet(_names(header), "Parquet", read)


def _header_row(rows: Sequence[Sequence[str]], recognise: Recognise) -> int:
    """The row that names the most columns that we know; failing that, the first full one."""
    scores = [(recognise(row), sum(map(bool, row))) for row in rows]
    if not any(filled for _, filled in scores):
        raise InputError("it is empty; give a table with a header and a row for each trial")
    return scores.index(max(scores))


def _names(cells: Iterable[Any]) -> list[str]:
    return [str(cell).strip() for cell in cells]


def _check_rows(rows: int) -> None:
    if rows > MOST_ROWS:
        raise InputError(f"it is past the limit of {MOST_ROWS:,} rows; split it")
