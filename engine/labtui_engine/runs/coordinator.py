"""The process behind a run: it stays responsive, and always says how the run ended."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from labtui_engine.errors import InputError, LabError, in_brief
from labtui_engine.runs.events import EventLog
from labtui_engine.runs.folder import Run, State
from labtui_engine.runs.queue import cancel_jobs, submitting

_ending = threading.Lock()


def coordinate(run: Run) -> NoReturn:
    signalled = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: signalled.set())
    try:
        # Room for the last status, should the disk fill up.
        (run.path / ".reserve").write_bytes(os.urandom(2**14))
        run.write_status("running", pid=os.getpid())
        threading.Thread(target=_watch, args=(run, signalled), daemon=True).start()

        gc.disable()  # collecting while torch loads finds nothing, and takes a tenth of the time
        from labtui_engine.runs.parts import conduct_parts
        from labtui_engine.runs.replication import scoreboard
        from labtui_engine.runs.study import conduct
        from labtui_engine.runs.sweep_result import gather

        gc.freeze()
        gc.enable()
        if run.parts:
            conduct_parts(run, _ending)
            run.write("result.json", (gather if run.about.command == "sweep" else scoreboard)(run))
        else:
            conduct(run, EventLog(run.path / "events"))
    except BrokenExecutor as error:
        _end(run, "lost", error=in_brief(error))
    except LabError as error:
        _end(run, "failed", error=str(error), bad_input=isinstance(error, InputError))
    except Exception as error:
        with suppress(OSError):
            traceback.print_exc()
        _end(run, "failed", error=in_brief(error))
    _end(run, "finished")


def _watch(run: Run, signalled: threading.Event) -> NoReturn:
    """Beat the run's heart until someone asks it to stop."""
    beat = time.monotonic()
    while not signalled.wait(0.1) and not (run.path / "stop").exists() and run.path.exists():
        if time.monotonic() - beat > 5:
            beat = time.monotonic()
            with suppress(OSError):
                os.utime(run.path / "lock")
    _end(run, "stopped")


def _end(run: Run, state: State, **details: Any) -> NoReturn:
    """Every file appears by rename, so the workers can be killed wherever they are."""
    with _ending:
        try:
            workers = multiprocessing.active_children()
            for worker in workers:
                worker.kill()
            for worker in workers:
                worker.join(5)
            submitting.acquire(timeout=20)  # and never released
            if advice := cancel_jobs(run):
                details["error"] = "; ".join(filter(None, [details.get("error"), advice]))
            (run.path / ".reserve").unlink(missing_ok=True)
            if run.path.exists():
                run.write_status(state, **details)
            sys.stderr.flush()
        finally:
            os._exit(0)


if __name__ == "__main__":
    coordinate(Run(Path(sys.argv[1])))
