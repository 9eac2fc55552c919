"""The terminal interface. It starts runs and reads their folders; it never computes."""

import asyncio
import signal
import sys
from collections.abc import Iterable, Sequence
from functools import partial
from importlib import import_module
from typing import Any, ClassVar

from textual.app import App, SystemCommand
from textual.binding import Binding
from textual.filter import LineFilter
from textual.screen import Screen

from labtui.tui.ascii import AsciiFilter
from labtui.tui.dialogs import Help, explained_keys
from labtui.tui.page import PAGES
from labtui_engine.runs.catalogue import list_runs


def _page(module: str, name: str) -> Screen[None]:
    """Pages load when first shown, which keeps the first paint quick."""
    screen: Screen[None] = getattr(import_module(f"labtui.tui.{module}"), f"{name}Screen")()
    return screen


class LabApp(App[None]):
    TITLE = "labtui"
    CSS_PATH = "labtui.tcss"
    MODES: ClassVar = {name.lower(): partial(_page, name.lower(), name) for name in PAGES}
    DEFAULT_MODE = "presets"
    BINDINGS: ClassVar = [
        Binding("question_mark", "help", "Help", key_display="?", tooltip="Explain this screen"),
        Binding("q", "quit", "Quit", tooltip="Quit; runs go on"),
        Binding("ctrl+c", "quit", "Quit", show=False, priority=True),
        Binding(
            "colon",
            "command_palette",
            "Commands",
            show=False,
            key_display=":",
            tooltip="Find a command by name",
        ),
        *(
            Binding(
                str(number), f"page('{name.lower()}')", name, show=False, tooltip=f"Go to {name}"
            )
            for number, name in enumerate(PAGES, start=1)
        ),
    ]

    def __init__(self, ascii_only: bool = False) -> None:
        self.ascii_only = ascii_only
        super().__init__(ansi_color=True)
        self.theme = "ansi-dark"  # the user's own sixteen colours
        self.animation_level = "none"  # every frame is traffic on the link

    def on_mount(self) -> None:
        if not self.is_headless:  # so that the terminal is restored
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self.exit)

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), *[AsciiFilter()] * self.ascii_only]

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for node, binding, _, _ in explained_keys(screen):
            action = partial(self.run_action, binding.action, node)
            yield SystemCommand(binding.description, binding.tooltip, action)

    async def action_page(self, mode: str) -> None:
        if mode == self.current_mode:
            while len(self.screen_stack) > 1:
                await self.pop_screen()
        await self.switch_mode(mode)

    def action_help(self) -> None:
        self.push_screen(Help(self.screen))


def open_tui(ascii_only: bool, mouse: bool) -> int:
    app = LabApp(ascii_only)
    app.run(mouse=mouse)
    for run, status in list_runs()[0]:
        if status.active:
            print(f"run {run.id} goes on; return with `labtui attach {run.id}`", file=sys.stderr)
    return app.return_code or 0
