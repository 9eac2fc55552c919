"""Line and scatter plots in text: Braille lines, and a marker for each series."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, pairwise
from typing import NamedTuple

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from labtui.views.text import plain

Point = tuple[float, float]
_LOOKS: tuple[tuple[str, str], ...] = (
    ("●", "cyan"),
    ("×", "magenta"),
    ("■", "yellow"),
    ("◆", "green"),
    ("+", "blue"),
)
_LOOKS += (("▲", "red"), ("o", "default"))
_DOTS = ((0x01, 0x02, 0x04, 0x40), (0x08, 0x10, 0x20, 0x80))
_MARGIN = 7


class Series(NamedTuple):
    name: str
    points: Sequence[Point]
    lines: bool = True
    markers: bool = True
    band: Sequence[tuple[float, float, float]] = ()
    """x, lowest y and highest y."""


class Axis:
    """Holds the values in `cells` characters, with round ticks a whole number of cells apart."""

    def __init__(self, values: Sequence[float], cells: int, spacing: int) -> None:
        low, high = min(values), max(values)
        if high - low < 1e-9:
            low, high = low - 0.5, high + 0.5
        finest = (high - low) / (cells - 2)
        power: float = 10 ** math.floor(math.log10(finest * spacing))
        steps = [power * m for m in (1, 2, 2.5, 5, 10, 20) if power * m >= finest * spacing][:3]
        units = {step: step / math.floor(step / finest + 1e-9) for step in steps}
        step = min(steps, key=lambda step: max(units[step], 1.2 * finest))  # fill the space
        self._unit = units[step]
        self.low = math.floor(low / self._unit) * self._unit
        self.high = self.low + self._unit * (cells - 1)
        first, last = math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9)
        self.ticks = [step * i for i in range(first, last + 1)]

    def place(self, value: float) -> float:
        """In character cells; a tick lies mid-cell."""
        return 0.5 + (value - self.low) / self._unit


class Canvas:
    def __init__(self, x: Axis, y: Axis, width: int, height: int) -> None:
        self._x, self._y = x, y
        self.cells = [[(" ", "")] * width for _ in range(height)]

    def trace(self, points: Sequence[Point]) -> Iterator[Point]:
        """Positions along a polyline, close enough together to touch every dot."""
        placed = [self.place(point) for point in points]
        yield from placed[:1]
        for (x0, y0), (x1, y1) in pairwise(placed):
            steps = math.ceil(max(abs(x1 - x0) * 2, abs(y1 - y0) * 4, 1))
            for step in range(1, steps + 1):
                yield x0 + (x1 - x0) * step / steps, y0 + (y1 - y0) * step / steps

    def place(self, point: Point) -> Point:
        return self._x.place(point[0]), len(self.cells) - self._y.place(point[1])

    def put(self, position: Point, glyph: str, style: str) -> None:
        self.cells[int(position[1])][int(position[0])] = (glyph, style)

    def line(self, points: Sequence[Point], style: str) -> None:
        for x, y in self.trace(points):
            glyph, drawn = self.cells[int(y)][int(x)]
            dots = ord(glyph) if drawn == style and 0x2800 <= ord(glyph) < 0x2900 else 0x2800
            self.put((x, y), chr(dots | _DOTS[int(x % 1 * 2)][int(y % 1 * 4)]), style)

    def band(self, band: Sequence[tuple[float, float, float]]) -> None:
        rows: dict[int, list[int]] = {}
        for edge in (1, 2):
            for x, y in self.trace([(each[0], each[edge]) for each in band]):
                rows.setdefault(int(x), []).append(int(y))
        for column, touched in rows.items():
            for row in range(min(touched), max(touched) + 1):
                self.put((column, row), "░", "bright_black")


@dataclass
class TextChart:
    series: Sequence[Series]
    x_label: str
    y_label: str
    height: int = 16
    diagonal: bool = False

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        points = [point for series in self.series for point in series.points]
        points += [(x, y) for series in self.series for x, *ends in series.band for y in ends]
        if not points:
            yield Text(f"{self.y_label}: nothing to plot", "dim")
            return
        legend = self._legend(options.max_width)
        width = max(options.max_width - _MARGIN - 1, 10)
        height = max(self.height - 2 - len(legend), 4)
        xs, ys = [x for x, _ in points], [y for _, y in points]
        x, y = (
            Axis(xs, width, 5 if width < 40 else 8),
            Axis(ys + xs * self.diagonal, height, 2 if height > 7 else 1),
        )

        canvas = Canvas(x, y, width, height)
        if self.diagonal:
            ends = max(x.low, y.low), min(x.high, y.high)
            canvas.line([(end, end) for end in ends], "bright_black")
        looks = list(zip(self.series, cycle(_LOOKS)))
        for series, (_, colour) in looks:
            canvas.band(series.band)
            canvas.line(series.points if series.lines else (), colour)
        for series, (marker, colour) in looks:
            for point in series.points if series.markers else ():
                canvas.put(canvas.place(point), marker, colour)

        yield from legend
        y_ticks = {int(canvas.place((x.low, tick))[1]): f"{tick:z.4g} ┤" for tick in y.ticks}
        for row, cells in enumerate(canvas.cells):
            line = Text.assemble(y_ticks.get(row, "│").rjust(_MARGIN), *cells)
            line.no_wrap = True
            line.rstrip()
            yield line
        yield from self._x_axis(x, width)

    def _legend(self, width: int) -> list[Text]:
        """A line breaks between entries, never after a marker."""
        lines = [plain(self.y_label, "italic")]
        for series, (marker, colour) in zip(self.series, cycle(_LOOKS)):
            if series.name:
                entry = Text.assemble("  ", (marker, colour), " ", plain(series.name))
                if len(lines[-1]) + len(entry) > width:
                    lines.append(Text())
                lines[-1] += entry
        return lines

    def _x_axis(self, axis: Axis, width: int) -> Iterator[Text]:
        rule, labels = ["─"] * width, ""
        room = _MARGIN + width - len(self.x_label) - 1
        for tick in axis.ticks:
            column, name = int(axis.place(tick)), f"{tick:z.6g}"
            rule[column] = "┬"
            start = _MARGIN + column - len(name) // 2
            if len(labels) < start <= room - len(name):
                labels = labels.ljust(start) + name
        yield Text("└".rjust(_MARGIN) + "".join(rule), no_wrap=True)
        yield Text.assemble(labels.ljust(room + 1), plain(self.x_label, "italic"), no_wrap=True)
