from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.widgets import Static

from labtui.tui.page import Page
from labtui.views.report import report
from labtui_engine.results import Result


class CompareScreen(Page):
    HELP = "Two runs side by side: the settings that differ, their measures and their verdicts."
    BINDINGS: ClassVar = [Binding("escape", "app.pop_screen", "Back", tooltip="Back to the runs")]

    def __init__(self, comparison: Result) -> None:
        super().__init__()
        self._comparison = comparison

    def body(self) -> ComposeResult:
        yield VerticalScroll(Static(report(self._comparison)))
