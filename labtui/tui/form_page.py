"""A page of fields, with what the chosen one means and the command that they amount to."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.events import DescendantFocus
from textual.widgets import Static

from labtui.tui.page import Page
from labtui.tui.widgets.field import Field
from labtui.views.text import plain


class FormPage(Page):
    AUTO_FOCUS = "Field"
    BINDINGS: ClassVar = [
        Binding("up", "app.focus_previous", show=False, priority=True),
        Binding("down", "app.focus_next", "Field", key_display="↑↓", priority=True),
        Binding("f1", "app.help", "Help"),
    ]

    def __init__(self, heading: str, meanings: dict[str, str]) -> None:
        super().__init__()
        self._heading, self._meanings = heading, meanings
        self._meaning, self.outcome, self.command = Static(classes="status"), Static(), Static()

    def fields(self) -> ComposeResult:
        raise NotImplementedError

    def body(self) -> ComposeResult:
        yield Static(plain(self._heading, "bold"), classes="heading")
        yield VerticalScroll(*self.fields(), can_focus=False)
        yield from (self._meaning, self.outcome, self.command)

    def typed(self) -> dict[str, str]:
        return {str(field.name): field.value.strip() for field in self.query(Field)}

    def on_descendant_focus(self, event: DescendantFocus) -> None:
        self._meaning.update(plain(self._meanings.get(str(event.widget.name), ""), "dim"))
