from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.events import Key
from textual.widgets import Input, Label


class Field(Input):
    """One line, with a steady cursor: a blinking one would never let the link go quiet."""

    BINDINGS: ClassVar = [Binding("enter", "submit", "Go", key_display="enter")]

    def __init__(self, value: str = "", **options: Any) -> None:
        super().__init__(value, compact=True, **options)
        self.cursor_blink = False

    async def on_key(self, event: Key) -> None:
        """Edit in the order typed. Textual would run editing keys after the letters that follow
        them, which garbles keys that a slow link delivers together."""
        for binding in Binding.make_bindings(Input.BINDINGS):
            if event.key == binding.key:
                event.stop()
                await self.run_action(binding.action)


class NamedField(Horizontal):
    """The field's `name` is its key."""

    def __init__(self, key: str, value: str = "", **options: Any) -> None:
        super().__init__()
        self._label, self.field = Label(key, markup=False), Field(value, name=key, **options)

    def compose(self) -> ComposeResult:
        yield self._label
        yield self.field
