"""Result tables as text."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.table import Table
from rich.text import Text

from labtui.views.text import STATE_STYLES, cell, plain
from labtui_engine.labels import label
from labtui_engine.results import Row

_RULED = box.Box("    \n    \n ── \n    \n    \n    \n    \n    \n")


def grid(
    headers: Sequence[str], rows: Iterable[Sequence[Text]], right: Sequence[bool] = ()
) -> Table:
    """labtui's one table style. A narrow terminal folds cells; it never cuts them."""
    table = Table(box=_RULED, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    for header, numeric in zip(headers, right or [False] * len(headers), strict=True):
        table.add_column(plain(header), justify="right" if numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*row)
    return table


def facts(pairs: Iterable[tuple[str, str]]) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="cyan", no_wrap=True)
    table.add_column(overflow="fold")
    for name, value in pairs:
        table.add_row(plain(name), plain(value))
    return table


def is_numeric(rows: Sequence[Row], column: str) -> bool:
    return any(isinstance(row.get(column), int | float) for row in rows)


def cells(row: Row, columns: Sequence[str], digits: int = 2) -> list[Text]:
    styles = {doubt: "yellow" for doubt in ("flags", "n_flagged") if row.get(doubt)}
    styles["verdict"] = STATE_STYLES.get(row.get("verdict", ""), "")
    return [plain(cell(row, column, digits), styles.get(column, "")) for column in columns]


def table(rows: Sequence[Row], columns: Sequence[str], digits: int = 2) -> Table:
    drawn = grid(
        [label(column).replace("settings.", "settings.\n") for column in columns],
        [cells(row, columns, digits) for row in rows],
        [is_numeric(rows, column) for column in columns],
    )
    # Folded, gain=0.01 would read as gain=0.0.
    if "lesion" in columns and all(len(cell(row, "lesion")) <= 20 for row in rows):
        drawn.columns[columns.index("lesion")].no_wrap = True
    return drawn


def grouped(rows: Iterable[Row], columns: Sequence[str]) -> dict[str, list[Row]]:
    """The rows of each series or panel, by a caption with enough digits to tell it apart."""
    groups: dict[tuple[object, ...], list[Row]] = {}
    for row in rows:
        groups.setdefault(tuple(map(row.get, columns)), []).append(row)
    for digits in (2, 3):
        captions = [" ".join(cell(some[0], c, digits) for c in columns) for some in groups.values()]
        if len(set(captions)) == len(groups):
            return dict(zip(captions, groups.values(), strict=True))
    return {" ".join(map(str, values)): members for values, members in groups.items()}
