"""Watching a run from the command line, until it ends."""

import signal
import time

import typer
from rich.console import Console
from rich.live import Live
from rich.text import Text

from labtui.cli.output import ascii_only, say, show_json, show_run
from labtui.views.glyphs import to_ascii
from labtui.views.runs import pace, stage
from labtui.views.text import bar
from labtui_engine.runs import launch
from labtui_engine.runs.folder import Run, Status
from labtui_engine.runs.progress import Progress

_LOG_EVERY = 15.0


class ProgressLine:
    """A bar on a terminal; in a log, a line for each stage and every so often."""

    def __init__(self, run: Run, live: Live) -> None:
        self._progress, self._live = Progress(run.path / "events"), live
        self._logged, self._logged_at = "", 0.0
        self._polled_at = time.monotonic()

    def poll(self) -> None:
        if time.monotonic() - self._polled_at > 0.25:
            self._polled_at = time.monotonic()
            self.update()

    def update(self) -> None:
        progress = self._progress
        progress.update()
        while progress.notes:
            say(progress.notes.pop(0))
        line, doing = stage(progress), progress.part + progress.stage + progress.cohort
        if progress.networks:
            drawn = f" [{bar(progress.fraction, 20)}]" * self._live.console.is_terminal
            line += f"{drawn} {progress.fraction:.0%} {pace(progress)}"
        if self._live.console.is_terminal:
            self._live.update(Text(to_ascii(line) if ascii_only() else line), refresh=True)
        elif progress.networks and (
            doing != self._logged or self._polled_at - self._logged_at > _LOG_EVERY
        ):
            self._logged, self._logged_at = doing, self._polled_at
            say(line.strip())


def follow(run: Run, as_json: bool, detach: bool = False, owner: bool = True) -> None:
    """Ctrl-C stops the run if this command started it, and otherwise only stops watching."""
    if detach:
        show_json(run.document()) if as_json else print(run.id)
        say(f"run {run.id} started; watch it with `labtui attach {run.id}`")
        return
    # Schedulers end a job with SIGTERM, and a shell's background jobs start out deaf to SIGINT.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, signal.default_int_handler)
    try:
        status = _watch(run)
    except KeyboardInterrupt:
        if owner:
            say(f"run {run.id} {launch.stop(run).status}; go on with `labtui resume {run.id}`")
        else:
            say(f"run {run.id} goes on; end it with `labtui stop {run.id}`")
        if as_json:
            show_json(run.document())
        raise typer.Exit(130) from None
    conclude(run, status, as_json)


def conclude(run: Run, status: Status, as_json: bool, everything: bool = False) -> None:
    if status.active:
        show_run(run, as_json)
        return
    if status.status == "finished":
        show_run(run, as_json, everything)
    elif as_json and not status.bad_input:
        show_json(run.document())
    if status.status == "failed" and not status.bad_input:
        for line in run.log_tail().splitlines():
            say(line)
    launch.raise_unless_finished(run, status)


def _watch(run: Run) -> Status:
    console = Console(stderr=True)
    with Live(console=console, auto_refresh=False, transient=True, redirect_stdout=False) as live:
        line = ProgressLine(run, live)
        status = launch.wait(run, line.poll)
        line.update()
    return status
