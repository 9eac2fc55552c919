"""What every screen shares: the bar at the top, the keys at the bottom, and errors."""

import getpass
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from rich.text import Text
from textual.app import ComposeResult
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Footer

from labtui.views.text import plain
from labtui_engine.errors import LabError

if TYPE_CHECKING:
    from labtui_engine.runs.folder import Run
    from labtui_engine.runs.request import Request

PAGES = ("Presets", "Bench", "Runs", "Data")


class TopBar(Widget):
    """Names the machine too, since people keep several open."""

    def render(self) -> Text:
        bar = Text(" labtui ", "bold")
        for number, name in enumerate(PAGES, start=1):
            here = name.lower() == self.app.current_mode
            bar += Text(f" {number} {name} ", "reverse" if here else "not bold")
        machine = socket.gethostname().split(".")[0]
        with suppress(KeyError, OSError):  # a container's user may have no name
            machine = f"{getpass.getuser()}@{machine}"
        return bar + plain(f" {machine} ".rjust(self.size.width - len(bar)), "dim not bold")


class Page(Screen[None]):
    def compose(self) -> ComposeResult:
        yield TopBar()
        yield from self.body()
        yield Footer(show_command_palette=False, compact=True)

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def tell(self, message: str) -> None:
        self.notify(plain(message).plain, markup=False)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Shows an error that the user can act on, and carries on."""
        try:
            yield
        except (LabError, OSError) as error:
            message = plain(error).plain
            self.notify(message, title="Error", severity="error", markup=False, timeout=10)

    def start(self, *requests: "Request") -> None:
        from labtui_engine.runs.launch import start_all

        with self.reporting():
            self.open_run(start_all(requests))

    def open_run(self, run: "Run") -> None:
        from labtui.tui.run import RunScreen

        self.app.push_screen(RunScreen(run))
