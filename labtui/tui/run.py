"""One run: training while it goes, and its result once it has one."""

from asyncio import sleep, to_thread
from itertools import count
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Static

from labtui.tui.control import RunControl
from labtui.tui.dialogs import Ask
from labtui.tui.widgets.result import ResultTabs
from labtui.tui.widgets.training import Training, curves, progress_lines
from labtui.views.export import export
from labtui.views.report import heading
from labtui.views.runs import asked
from labtui.views.text import counted, plain, state
from labtui_engine.paths import typed_path
from labtui_engine.runs.folder import Run, Status
from labtui_engine.runs.progress import Progress

_CURVES_EVERY = 2  # seconds; they are most of what crosses the link


class RunScreen(RunControl):
    HELP = """The run is a process of its own: leaving this screen, quitting or losing the
    connection does not stop it. Find it again under Runs. Its result has a tab for each table
    and plot; intervals are 95%, over networks."""
    BINDINGS: ClassVar = [
        Binding("escape", "app.pop_screen", "Back", tooltip="Go back; the run goes on"),
        Binding("e", "export", "Export", tooltip="Write the tables, report and trials to a folder"),
    ]

    def __init__(self, run: Run) -> None:
        super().__init__()
        self._run, self._progress = run, Progress(run.path / "events")
        self._status: Status | None = None
        self._heading, self._training = Static(classes="heading"), Training()
        self._stale = False

    def body(self) -> ComposeResult:
        yield self._heading
        yield self._training

    def on_mount(self) -> None:
        self._follow()

    async def on_run_control_resumed(self) -> None:
        """A result gives way to progress while its failed parts are tried again."""
        if outdated := self.query(ResultTabs):
            await outdated.remove()
            self._run, self._training = Run(self._run.path), Training()
            await self.mount(self._training)
            self._follow()

    def chosen(self) -> tuple[Run, Status] | None:
        return (self._run, self._status) if self._status else None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "export":
            return bool(self._status and self._status.status == "finished")
        return super().check_action(action, parameters)

    @work
    async def _follow(self) -> None:
        """Reads the folder once a second, in a thread, until the run has a result."""
        with self.reporting():
            for tick in count():
                status = await to_thread(lambda: self._run.status)
                if status.status == "finished":
                    await self._show_result(status)
                    return
                changed = status != self._status
                if self.is_current and (status.active or changed):
                    news = await to_thread(self._progress.update)
                    self._stale |= news
                    self._training.show_lines(await to_thread(self._lines, status))
                    if self._stale and (tick % _CURVES_EVERY == 0 or changed):
                        self._training.show_curves(await to_thread(curves, self._progress))
                        self._stale = False
                    if changed:
                        self._show_heading(status, asked(self._run.about))
                await sleep(1)

    def _lines(self, status: Status) -> list[Text]:
        notes = [plain(note, "yellow") for note in self._progress.notes[-2:]]
        if status.active:
            return progress_lines(self._progress, status) + notes
        lines = [plain(status.error or "Stopped on request.", "bold"), *notes]
        if status.status == "failed" and (tail := self._run.log_tail(8)):
            lines.append(plain(tail, "dim"))
        return [*lines, Text("Press r to resume; finished networks are kept.")]

    def _show_heading(self, status: Status, facts: Text) -> None:
        self._status = status
        self._heading.update(Text(" ").join([plain(self._run.id), state(status.status), facts]))
        self.refresh_bindings()

    async def _show_result(self, status: Status) -> None:
        result = await to_thread(lambda: self._run.result)
        await to_thread(self._progress.update)
        learned, training = await to_thread(curves, self._progress), Training()
        await self._training.remove()
        await self.mount(ResultTabs(result, **{"Training": training} if learned else {}))
        training.show_curves(learned)
        self._show_heading(status, heading(result))

    def action_export(self) -> None:
        def write(folder: str | None) -> None:
            if folder:
                self._export(typed_path(folder).absolute())

        self.app.push_screen(Ask("Export to a new folder:", f"labtui-{self._run.id}"), write)

    @work(thread=True)
    def _export(self, folder: Path) -> None:
        with self.reporting():
            self.tell(f"Wrote {counted(len(export(self._run, folder)), 'file')} to {folder}")
