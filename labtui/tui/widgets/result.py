"""A result in tabs: its claims, then each of its views."""

from collections.abc import Callable
from typing import Any, ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical, VerticalScroll
from textual.widget import Widget
from textual.widgets import Static

from labtui.tui.widgets.rows import Rows
from labtui.views.claims import verdicts
from labtui.views.report import draw
from labtui.views.tables import cells, is_numeric
from labtui.views.text import plain
from labtui_engine.labels import label
from labtui_engine.results import Result, TableView, View

_FIRST = ("Scoreboard", "Reading", "Group", "Differences")
"""The answers. A printed report ends with them, where the eye rests, but tabs begin with them."""


class TabBar(Widget):
    """One line, which slides to keep the chosen tab in view."""

    names: tuple[str, ...] = ()
    chosen = 0

    def render(self) -> Text:
        tabs = [
            plain(f"[{name}]", "bold cyan") if at == self.chosen else plain(f" {name} ")
            for at, name in enumerate(self.names)
        ]
        first = 0
        while (
            first < self.chosen and sum(map(len, tabs[first : self.chosen + 2])) >= self.size.width
        ):
            first += 1
        return Text.assemble("…" * bool(first), *tabs[first:], no_wrap=True, overflow="ellipsis")


class Figure(VerticalScroll):
    """Draws for the height that it has, and scrolls if that is not enough."""

    def __init__(self) -> None:
        super().__init__()
        self._canvas = Static()
        self._draw: Callable[[int], RenderableType] = lambda _: ""

    def compose(self) -> ComposeResult:
        yield self._canvas

    def show(self, draw: Callable[[int], RenderableType]) -> None:
        self._draw = draw
        self.on_resize()

    def on_resize(self) -> None:
        self._canvas.update(self._draw(self.size.height))


class ResultTabs(Vertical):
    BINDINGS: ClassVar = [
        Binding("left", "turn(-1)", "Previous tab", show=False, priority=True),
        Binding("right", "turn(1)", "Tabs", key_display="←→", priority=True, tooltip="Change tab"),
        Binding("o", "sort", "Sort", tooltip="Sort by the next column"),
        Binding("O", "reverse", "Reverse", show=False, tooltip="Reverse the order"),
    ]

    def __init__(self, result: Result, **extra_tabs: Widget) -> None:
        super().__init__()
        self._result, self._extras = result, extra_tabs
        first = {view.name: view for view in result.views if view.name in _FIRST}
        self._tabs: dict[str, View | Widget | None] = {**first}
        self._tabs |= {"Claims": None} if result.listed_claims else {}
        self._tabs |= {view.name: view for view in result.views} | extra_tabs
        self._bar, self._rows, self._figure = TabBar(), Rows(), Figure()
        self._title, self._note = Static(), Static()
        self._notes = Static(plain("\n".join(result.notes)))
        self._notes.display = bool(result.notes)
        self._bar.names = tuple(self._tabs)
        self._sorted_by, self._descending = -1, False

    def compose(self) -> ComposeResult:
        yield from (self._notes, self._bar, self._title, self._note, self._rows, self._figure)
        yield from self._extras.values()

    def on_mount(self) -> None:
        self.action_turn(0)

    @property
    def _view(self) -> View | Widget | None:
        return self._tabs[self._bar.names[self._bar.chosen]]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("sort", "reverse") or isinstance(self._view, TableView)

    def action_turn(self, by: int) -> None:
        self._bar.chosen = (self._bar.chosen + by) % len(self._tabs)
        self._bar.refresh()
        self._sorted_by, self._descending = -1, False
        view, title, note = self._view, "", ""
        shown: Widget = self._figure
        if isinstance(view, Widget):
            shown = view
        elif view is None:
            self._figure.show(lambda _: verdicts(self._result.listed_claims))
        else:
            title, note = view.title, view.note
            if isinstance(view, TableView):
                shown, self._rows.cursor = self._rows, 0
                self._fill(view)
            else:
                colour = not self.app.no_color and not getattr(self.app, "ascii_only", False)
                self._figure.show(lambda height: draw(view, self._result.tables, height, colour))
        for line, text, style in ((self._title, title, "bold"), (self._note, note, "dim")):
            line.update(plain(text, style))
            line.display = bool(text)
        for each in (self._rows, self._figure, *self._extras.values()):
            each.display = each is shown
        shown.scroll_home(animate=False)
        shown.focus()
        self.refresh_bindings()

    def action_sort(self) -> None:
        if isinstance(view := self._view, TableView):
            self._sorted_by += 1
            if self._sorted_by == len(view.columns):
                self._sorted_by = -1  # past the last column, the rows go back to their own order
            self._fill(view)

    def action_reverse(self) -> None:
        if isinstance(view := self._view, TableView):
            self._descending = not self._descending
            self._fill(view)

    def _fill(self, view: TableView) -> None:
        rows, headers = self._result.tables[view.table], [label(c) for c in view.columns]
        if self._sorted_by >= 0:
            rows = sorted(rows, key=lambda row: _order(row[view.columns[self._sorted_by]]))
            headers[self._sorted_by] += " ↓" if self._descending else " ↑"
        self._rows.show(
            headers,
            [
                cells(row, view.columns, view.digits)
                for row in (rows[::-1] if self._descending else rows)
            ],
            [is_numeric(rows, column) for column in view.columns],
        )


def _order(value: Any) -> tuple[int, Any]:
    """Missing values, then numbers (also those written as text), then words."""
    try:
        return 1, float(value)
    except (TypeError, ValueError):
        return (0, 0) if value is None else (2, str(value))
