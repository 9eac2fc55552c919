"""A table that draws only the rows in view, so that thousands cost no more than ten."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding
from textual.events import Click
from textual.geometry import Region, Size
from textual.message import Message
from textual.reactive import reactive
from textual.scroll_view import ScrollView
from textual.strip import Strip

from labtui.views.text import plain


class Rows(ScrollView, can_focus=True):
    BINDINGS: ClassVar = [
        Binding("up,k", "move(-1)", show=False),
        Binding("down,j", "move(1)", show=False),
        Binding("pageup", "move(-15)", show=False),
        Binding("pagedown", "move(15)", show=False),
        Binding("home", "move(-1000000)", show=False),
        Binding("end", "move(1000000)", show=False),
        Binding("h", "slide(-1)", "Left", show=False),
        Binding("l", "slide(1)", "More columns", key_display="h l", tooltip="Scroll sideways"),
    ]
    cursor = reactive(0)

    class Moved(Message):
        pass

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[Sequence[Text]] = [[]]
        self._widths: list[int] = []
        self._right: Sequence[bool] = ()

    def show(
        self, headers: Sequence[str], rows: Sequence[Sequence[Text]], right: Sequence[bool] = ()
    ) -> None:
        self.lines = [[plain(header, "bold") for header in headers], *rows]
        self._widths = [max(c.cell_len for c in column) for column in zip(*self.lines, strict=True)]
        self._right = right or [False] * len(headers)
        self.virtual_size = Size(sum(self._widths) + 2 * len(headers), len(self.lines))
        self.action_move(0)
        self.call_after_refresh(self.refresh_bindings)
        self.refresh()

    def action_move(self, by: int) -> None:
        self.cursor = max(0, min(self.cursor + by, len(self.lines) - 2))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "slide" or self.max_scroll_x > 0

    def action_slide(self, by: int) -> None:
        self.scroll_relative(x=by * self.size.width // 2, animate=False)

    def watch_cursor(self, row: int) -> None:
        self.scroll_to_region(Region(self.scroll_offset.x, row, 1, 2), animate=False)
        self.post_message(self.Moved())

    def on_click(self, event: Click) -> None:
        self.action_move(self.scroll_offset.y + event.y - 1 - self.cursor)

    def render_line(self, y: int) -> Strip:
        index = y and y + self.scroll_offset.y  # the header stays put
        if index >= len(self.lines):
            return Strip.blank(self.size.width, self.rich_style)
        chosen = index == self.cursor + 1
        line = Text(">" if chosen else " ", "bold" if chosen else "", end="")
        for cell, width, right in zip(self.lines[index], self._widths, self._right, strict=True):
            gap = " " * (width - cell.cell_len)
            line += Text.assemble(" ", gap * right, cell, gap * (not right), " ")
        left = self.scroll_offset.x
        strip = Strip(self.app.console.render(line, self.app.console_options.update(width=10**4)))
        return strip.apply_style(self.rich_style).crop_extend(
            left, left + self.size.width, self.rich_style
        )
