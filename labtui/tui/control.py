"""Stopping and resuming, for the screens that show runs."""

from typing import ClassVar

from textual import work
from textual.binding import Binding
from textual.message import Message

from labtui.tui.dialogs import Confirm
from labtui.tui.page import Page
from labtui_engine.runs import launch
from labtui_engine.runs.folder import Run, Status


class RunControl(Page):
    BINDINGS: ClassVar = [
        Binding("x", "stop", "Stop", tooltip="Stop the run, keeping its finished networks"),
        Binding("r", "resume", "Resume", tooltip="Go on with a stopped, failed or lost run"),
    ]

    class Resumed(Message):
        pass

    def chosen(self) -> tuple[Run, Status] | None:
        raise NotImplementedError

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action not in ("stop", "resume"):
            return True
        if not (chosen := self.chosen()):
            return False
        run, status = chosen
        if status.status == "finished":
            return action == "resume" and bool(run.failed_parts)
        return status.active == (action == "stop")

    def action_stop(self) -> None:
        if chosen := self.chosen():
            run = chosen[0]

            def stop(sure: bool | None) -> None:
                with self.reporting():
                    if sure:
                        launch.ask_to_stop(run)

            self.app.push_screen(Confirm(f"Stop run {run.id}? It can be resumed."), stop)

    @work(thread=True)
    def action_resume(self) -> None:
        with self.reporting():
            if (chosen := self.chosen()) and launch.resume(chosen[0]):
                self.post_message(self.Resumed())
