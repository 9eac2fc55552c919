"""Heat maps in text. Each cell prints its value, so colour is never the only sign."""

from dataclasses import dataclass
from typing import TypeVar

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from labtui.views.tables import grid, grouped
from labtui.views.text import number, plain
from labtui_engine.results import HeatMap, Row

T = TypeVar("T")
Cells = dict[str, list[float | None]]
_SHADES = "··░░▒▒▓▓█"
_MOST_ROWS = 20


def cells(view: HeatMap, rows: list[Row]) -> tuple[list[str], Cells]:
    """The columns' captions, and the values of each row by its caption."""
    rows = [row for row in rows if all(row[key] is not None for key in view.rows)]
    lines = grouped(rows, view.rows).items()
    values = {caption: [row[view.value] for row in members] for caption, members in lines}
    return list(grouped(rows, [view.columns])), values


@dataclass
class TextHeatMap:
    """A map too large for the terminal shows evenly spaced rows and columns."""

    view: HeatMap
    rows: list[Row]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        columns, lines = cells(self.view, self.rows)
        values = [value for line in lines.values() for value in line if value is not None]
        palest = max(min(values, default=0), 0)
        span = max(map(abs, values), default=0) - palest or 1
        digits = max((len(number(value)) for value in values), default=1)
        room = options.max_width - max(map(len, lines), default=0)
        shading = 2 if len(columns) * (digits + 5) <= room else 1
        fitting = max(room // (digits + shading + 2), 2)

        def draw(value: float | None) -> Text:
            shade = _SHADES[round(max(abs(value or 0) - palest, 0) / span * (len(_SHADES) - 1))]
            style = "red" if (value or 0) < 0 else "blue"
            return Text.assemble(number(value) + " " * (shading - 1), (shade * shading, style))

        shown = [
            [plain(caption), *map(draw, _thinned(line, fitting))]
            for caption, line in _thinned(list(lines.items()), _MOST_ROWS)
        ]
        headers = _thinned(columns, fitting)
        yield grid(["", *headers], shown, [False] + [True] * len(headers))


def _thinned(items: list[T], most: int) -> list[T]:
    if len(items) <= most:
        return items
    return [items[round(at * (len(items) - 1) / (most - 1))] for at in range(most)]
