from typing import Any

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Input, Label


class Field(Input):
    """One line, with a steady cursor: a blinking one would never let the link go quiet."""

    def __init__(self, value: str = "", **options: Any) -> None:
        super().__init__(value, compact=True, **options)
        self.cursor_blink = False


class NamedField(Horizontal):
    """The field's `name` is its key."""

    def __init__(self, key: str, value: str = "", **options: Any) -> None:
        super().__init__()
        self._label, self.field = Label(key, markup=False), Field(value, name=key, **options)

    def compose(self) -> ComposeResult:
        yield self._label
        yield self.field
