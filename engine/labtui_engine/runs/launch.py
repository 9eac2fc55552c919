"""Starting, stopping and resuming runs. Each is a process that outlives the terminal."""

import fcntl
import os
import shutil
import subprocess
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import IO, Any

import tomli_w

from labtui_engine.errors import InputError, LabError
from labtui_engine.files import replacing, write_text
from labtui_engine.runs.catalogue import new_run
from labtui_engine.runs.events import EventLog
from labtui_engine.runs.folder import About, Run, Status
from labtui_engine.runs.named_model import NamedModel
from labtui_engine.runs.options import Options
from labtui_engine.runs.processes import spawn
from labtui_engine.runs.queue import cancel_jobs
from labtui_engine.runs.request import Request
from labtui_engine.spec.base import validate
from labtui_engine.spec.lesion import label

_PATIENCE = 30.0  # seconds that a run has to stop in


def start(request: Request) -> Run:
    return _start(_about(request), partial(_describe, request=request), request.model)


def start_all(requests: Sequence[Request]) -> Run:
    """A lone request, or the points of a sweep."""
    first = requests[0]
    if not first.point:
        return start(first)
    digits = len(str(len(requests)))
    parts = {f"{at:0{digits}}": request for at, request in enumerate(requests, start=1)}
    keys = ", ".join(key.rpartition(".")[2] for key in first.point)
    about = {"command": "sweep", "point": {}, "topic": f"sweep {keys}"}
    return _start_parts(_about(first) | about, parts)


def start_replication(paper: str, requests: Sequence[Request]) -> Run:
    about = {"command": "replicate", "preset": paper, **requests[0].options.model_dump()}
    return _start_parts(about, {request.name: request for request in requests})


def _start_parts(about: dict[str, Any], parts: dict[str, Request]) -> Run:
    """One run, with a run folder inside it for each part."""

    def write_parts(run: Run) -> None:
        for name, request in parts.items():
            own = _about(request) | {"run": f"{run.id}/{name}"}
            run.part(name).write("run.json", About(**run.about.model_dump() | own))
            _describe(run.part(name), request)

    return _start(about, write_parts, next(iter(parts.values())).model)


def _about(request: Request) -> dict[str, Any]:
    lesions = request.preset.settings.conditions() if request.command == "lesion" else []
    return request.options.model_dump() | {
        "topic": ", ".join(str(label(condition)) for condition in lesions),
        "command": request.command,
        "preset": request.name,
        "n_networks": request.preset.networks,
        "variant": request.variant,
        "point": request.point,
    }


def _describe(run: Run, request: Request) -> None:
    resolved = request.preset.model_dump(mode="json", exclude_none=True)
    write_text(run.path / "preset.toml", tomli_w.dumps(resolved))
    if request.model and (own := request.preset.recipe.own):
        for name in own.files:  # for the record only
            with replacing(run.path / "model" / name.replace("../", "outside/")) as copy:
                shutil.copyfile(request.model.file.parent / name, copy)


def _start(about: dict[str, Any], fill: Callable[[Run], None], model: NamedModel | None) -> Run:
    with new_run(**about) as run:
        fill(run)
        lock = _claim(run)
        run.write_status("starting")
    with lock:
        _hand_over(run, lock, model)
    return run


def resume(
    run: Run, device: str | None = None, workers: int | None = None, model: NamedModel | None = None
) -> bool:
    """Go on with a run if it, or a part of it, ended early. Finished networks are in the cache."""
    if run.status.active or run.complete:
        return False
    changes: dict[str, Any] = {
        "device": device or run.about.device,
        "workers": run.about.workers if workers is None else workers,
    }
    options = validate(Options, changes | {"slurm": None if device else run.about.slurm})
    options.check()
    changes["slurm"] = options.slurm
    for part in run.parts or [run]:
        if not model and (own := part.preset.own):
            raise own.not_named()
    with _claim(run) as lock:
        # They outlive a coordinator that was lost. On another machine, Slurm may be out of reach.
        if (advice := cancel_jobs(run)) and options.slurm:
            raise LabError(advice)
        run.write("run.json", run.about.model_copy(update=changes))
        (run.path / "stop").unlink(missing_ok=True)
        EventLog(run.path / "events").stage("resuming")
        run.write_status("starting")
        _hand_over(run, lock, model)
    return True


def ask_to_stop(run: Run) -> None:
    """Ask through the folder, which works from any host that shares it."""
    (run.path / "stop").touch()


def stop(run: Run) -> Status:
    if not (status := run.status).active:
        if (advice := cancel_jobs(run)) and status.status == "lost":  # its jobs may live on
            raise LabError(advice)
        return status
    ask_to_stop(run)
    deadline = time.monotonic() + _PATIENCE

    def check() -> None:
        if time.monotonic() > deadline:
            raise LabError(f"run {run.id} has not stopped yet; it is on {status.host}")

    return wait(run, check)


def wait(run: Run, meanwhile: Callable[[], None] = lambda: None) -> Status:
    while (status := run.status).active:
        meanwhile()
        time.sleep(0.05)
    return status


def raise_unless_finished(run: Run, status: Status) -> None:
    if status.bad_input:
        raise InputError(str(status.error))
    if status.status != "finished":
        cause = f": {status.error}" if status.error else ""
        raise LabError(f"run {run.id} {status.status}{cause}; go on with `labtui resume {run.id}`")
    if failed := [part.path.name for part in run.failed_parts]:
        raise LabError(f"part {', '.join(failed)} failed; `labtui resume {run.id}` tries again")


def _claim(run: Run) -> IO[bytes]:
    """Lock the run. A viewer holds the lock for an instant, so try for a while."""
    lock = (run.path / "lock").open("ab")
    for _ in range(40):
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(0.05)
        else:
            os.utime(lock.fileno())
            return lock
    lock.close()
    raise InputError(f"run {run.id} is running; try `labtui attach {run.id}`")


def _hand_over(run: Run, lock: IO[bytes], model: NamedModel | None) -> None:
    """The coordinator inherits the lock, so there is no moment at which the run looks dead."""
    with (run.path / "worker.log").open("ab") as log:
        spawn(
            "labtui_engine.runs.coordinator",
            str(run.path),
            model=model.reference if model else "",
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=[lock.fileno()],
        )
