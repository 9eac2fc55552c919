"""Confidence histograms in text: correct beside error trials, with edges and counts."""

from collections.abc import Iterator
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from labtui.views.text import bar, plain
from labtui_engine.results import Row

_OUTCOMES = {"correct": "green", "error": "red"}
_NARROWEST_PANEL = 32


@dataclass
class TextHistogram:
    """Bars are shares of their own column, on one scale per panel, so that shapes compare."""

    panels: dict[str, list[Row]]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        names = list(self.panels)
        margin = max(len(_edges(row)) for rows in self.panels.values() for row in rows) + 1
        room = options.max_width - margin
        across = max(1, min(room // _NARROWEST_PANEL, len(names)))
        width = min(room // across, 64)
        for first in range(0, len(names), across):
            if first:
                yield Text()
            bins = self.panels[names[first]]
            columns = [self._panel(name, width, console) for name in names[first : first + across]]
            tallest = max(map(len, columns))
            columns = [[Text(" " * width)] * (tallest - len(each)) + each for each in columns]
            edges = [""] * (tallest - len(bins)) + [_edges(row) for row in bins]
            for edge, *parts in zip(edges, *columns, strict=True):
                line = Text.assemble(edge.ljust(margin), *parts, no_wrap=True)
                line.rstrip()
                yield line

    def _panel(self, name: str, width: int, console: Console) -> list[Text]:
        caption = list(plain(name, "bold").wrap(console, width - 1))
        lines = [Text(" ") + line for line in caption] + list(_bars(self.panels[name], width // 2))
        for line in lines:
            line.truncate(width, pad=True)
        return lines


def _bars(rows: list[Row], width: int) -> Iterator[Text]:
    totals = {outcome: max(1, sum(row[outcome] for row in rows)) for outcome in _OUTCOMES}
    longest = max(row[outcome] / totals[outcome] for row in rows for outcome in _OUTCOMES) or 1
    digits = len(f"{max(totals.values()):.0f}")
    yield Text("".join(f" {outcome}".ljust(width) for outcome in _OUTCOMES), "italic")
    for row in rows:
        line = Text()
        for outcome, colour in _OUTCOMES.items():
            line.append(f" {row[outcome]:>{digits}.0f} ")
            line.append(bar(row[outcome] / totals[outcome] / longest, width - digits - 2), colour)
        yield line


def _edges(row: Row) -> str:
    return plain(row["bin"]).plain if "bin" in row else f"{row['low']:.2f}-{row['high']:.2f}"
