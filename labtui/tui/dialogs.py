"""Small windows over a page: help, a question, and a line of text."""

from typing import Any, ClassVar

from rich.table import Table
from textual.app import ComposeResult
from textual.binding import ActiveBinding, Binding
from textual.containers import Vertical, VerticalScroll
from textual.screen import ModalScreen, Screen
from textual.widgets import Input, Static

from labtui.tui.widgets.field import Field
from labtui.views.text import plain


def explained_keys(screen: Screen[Any]) -> list[ActiveBinding]:
    """Our own keys, which have tooltips and never need Ctrl."""
    keys = screen.active_bindings.values()
    return [key for key in keys if key.binding.tooltip and "ctrl" not in key.binding.key]


class Help(ModalScreen[None]):
    BINDINGS: ClassVar = [Binding("escape,question_mark,q,enter", "dismiss")]

    def __init__(self, about: Screen[Any]) -> None:
        super().__init__()
        self._text = about.HELP or ""
        self._keys = [key.binding for key in explained_keys(about)]

    def compose(self) -> ComposeResult:
        keys = Table.grid(padding=(0, 2))
        for binding in self._keys:
            name = plain(self.app.get_key_display(binding), "bold")
            keys.add_row(name, plain(binding.tooltip))
        with VerticalScroll(classes="dialog") as window:
            window.border_title, window.border_subtitle = "Help", "Esc closes"
            yield Static(plain(" ".join(self._text.split()) + "\n"))
            yield Static(keys)


class Confirm(ModalScreen[bool]):
    BINDINGS: ClassVar = [Binding("y", "dismiss(True)"), Binding("n,escape,q", "dismiss(False)")]

    def __init__(self, question: str) -> None:
        super().__init__()
        self._question = question

    def compose(self) -> ComposeResult:
        yield Static(plain(f"{self._question}\n\ny: yes   n: no"), classes="dialog")


class Ask(ModalScreen[str]):
    """Gives the empty string if the user backs out."""

    BINDINGS: ClassVar = [Binding("escape", "dismiss('')")]

    def __init__(self, question: str, suggestion: str) -> None:
        super().__init__()
        self._question, self._suggestion = question, suggestion

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as window:
            window.border_subtitle = "Enter accepts, Esc cancels"
            yield Static(plain(self._question))
            yield Field(self._suggestion)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value.strip())
