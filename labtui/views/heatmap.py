"""Heat maps in text. Each cell prints its value, so colour is never the only sign."""

from rich.table import Table
from rich.text import Text

from labtui.views.tables import grid, grouped
from labtui.views.text import number, plain
from labtui_engine.results import HeatMap, Row

_SHADES = "  ░░▒▒▓▓█"


def heat_map(view: HeatMap, rows: list[Row]) -> Table:
    rows = [row for row in rows if all(row[key] is not None for key in view.rows)]
    columns = list(grouped(rows, [view.columns]))
    largest = max((abs(row[view.value] or 0) for row in rows), default=0) or 1
    lines = [
        [plain(caption), *(_cell(row[view.value], largest) for row in members)]
        for caption, members in grouped(rows, view.rows).items()
    ]
    return grid(["", *columns], lines, [False] + [True] * len(columns))


def _cell(value: float | None, largest: float) -> Text:
    shade = _SHADES[round(abs(value or 0) / largest * (len(_SHADES) - 1))]
    return Text.assemble(f"{number(value):>5} ", (shade * 2, "red" if (value or 0) < 0 else "blue"))
