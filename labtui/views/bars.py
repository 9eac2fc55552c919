"""Bar charts in text: a row for each bar, with its value."""

from rich.table import Table
from rich.text import Text

from labtui.views.tables import grouped
from labtui.views.text import bar, cell, plain
from labtui_engine.results import Chart, Row

_WIDTH = 20


def bars(view: Chart, rows: list[Row]) -> Table:
    """Bars grow from 0, so a negative value has only its number."""
    longest = max((row[view.y] or 0 for row in rows), default=0)
    table = Table.grid(padding=(0, 2))
    for justify in ("left", "left", "left", "right"):
        table.add_column(overflow="fold", justify=justify)
    for group, members in grouped(rows, [view.x]).items():
        for at, row in enumerate(members):
            share = max(row[view.y] or 0, 0) / longest if longest > 0 else 0
            table.add_row(
                plain("" if at else group),
                plain(" ".join(cell(row, column) for column in view.series)),
                Text(bar(share, _WIDTH), "magenta" if at % 2 else "cyan"),
                plain(cell(row, view.y, digits=3)),
            )
    return table
