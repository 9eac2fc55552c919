"""The history of runs."""

from typing import ClassVar

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Static

from labtui.tui.compare import CompareScreen
from labtui.tui.control import RunControl
from labtui.tui.widgets.rows import Rows
from labtui.views.runs import RUN_COLUMNS, described, run_row
from labtui.views.text import counted, plain
from labtui_engine.runs.catalogue import list_runs
from labtui_engine.runs.compare import compare
from labtui_engine.runs.folder import Run, Status


class RunsScreen(RunControl):
    HELP = """Every run under LABTUI_HOME, newest first, whoever started it. A lost run's process
    was killed; resume it. To compare two runs, press c on one and then on the other."""
    BINDINGS: ClassVar = [
        Binding(
            "enter", "open", "Open", key_display="enter", tooltip="Watch it, or read its result"
        ),
        Binding("c", "compare", "Compare", tooltip="Mark a run, then set another beside it"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._runs: list[tuple[Run, Status]] = []
        self._listed: list[tuple[str, Status]] | None = None
        self._marked: Run | None = None
        self._rows, self._detail = Rows(), Static(classes="status")

    def body(self) -> ComposeResult:
        yield self._rows
        yield self._detail

    def on_mount(self) -> None:
        self.set_interval(1.5, self.poll)

    def on_screen_resume(self) -> None:
        self.poll()

    def chosen(self) -> tuple[Run, Status] | None:
        return self._runs[self._rows.cursor] if self._rows.cursor < len(self._runs) else None

    def poll(self) -> None:
        if self.is_active:
            self._read()

    @work(thread=True, exclusive=True, group="list")
    def _read(self) -> None:
        runs, problems = list_runs()
        listed = [(run.id, status) for run, status in runs]
        if listed != self._listed:
            if problems and self._listed is None:
                self.tell(f"{counted(len(problems), 'folder')} cannot be read: {problems[0]}")
            self._listed = listed
            self.app.call_from_thread(self._show, runs, [run_row(*each) for each in runs])

    def _show(self, runs: list[tuple[Run, Status]], rows: list[list[Text]]) -> None:
        before, ids = self.chosen(), [run.id for run, _ in runs]
        self._runs = runs
        self._rows.show(RUN_COLUMNS, rows)
        if before and before[0].id in ids:  # stay on the same run as new ones arrive
            self._rows.cursor = ids.index(before[0].id)
        self.on_rows_moved()

    def on_rows_moved(self) -> None:
        chosen = self.chosen()
        if not chosen:
            detail = "No runs yet. Press 1, then Enter, to start one."
        elif self._marked:
            detail = f"Marked {self._marked.id}. Press c on another run to compare."
        else:
            where = f"{counted(len(self._runs), 'run')}; {chosen[0].path}"
            detail = chosen[1].error or f"{described(chosen[0].about)}\n{where}"
        self._detail.update(plain(detail))
        self.refresh_bindings()

    def action_open(self) -> None:
        if chosen := self.chosen():
            self.open_run(chosen[0])

    def action_compare(self) -> None:
        if not (chosen := self.chosen()):
            return
        marked, self._marked = self._marked, None if self._marked else chosen[0]
        if marked and marked.id != chosen[0].id:
            with self.reporting():
                self.app.push_screen(CompareScreen(compare(marked, chosen[0])))
        self.on_rows_moved()
