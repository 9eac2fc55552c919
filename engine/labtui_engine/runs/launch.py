"""Starting, stopping and resuming runs. Each is a process that outlives the terminal."""

import fcntl
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from typing import IO, Any

import tomli_w

from labtui_engine.devices import choose_gpus
from labtui_engine.errors import InputError, LabError
from labtui_engine.files import write_text
from labtui_engine.runs.events import EventLog
from labtui_engine.runs.folder import Run, Status, new_run
from labtui_engine.runs.request import Options, Request
from labtui_engine.spec.base import validate

# Every step frees and asks for the same buffers. Left alone, glibc would hand them back to
# the kernel and fault them in again, which costs a tenth of the time.
_MALLOC = {
    "mmap_threshold": 2**25,
    "trim_threshold": 2**28,
    "hugetlb": 1,
    "tcache_count": 500,
    "mxfast": 0,
}
WORKER_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "GLIBC_TUNABLES": ":".join(f"glibc.malloc.{name}={value}" for name, value in _MALLOC.items()),
}


def spawn(module: str, *arguments: str, **streams: Any) -> "subprocess.Popen[str]":
    """A fresh interpreter in a session of its own, out of reach of Ctrl-C and hang-ups."""
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],
        # CUDA should number the cards as NVML and nvidia-smi do.
        env={"CUDA_DEVICE_ORDER": "PCI_BUS_ID"} | os.environ | WORKER_ENVIRONMENT,
        start_new_session=True,
        text=True,
        **streams,
    )
    threading.Thread(target=process.wait, daemon=True).start()  # or it would linger as a zombie
    return process


def start(request: Request) -> Run:
    return _start(_about(request), lambda run: _write_preset(run, request))


def start_replication(paper: str, requests: Sequence[Request]) -> Run:
    """One run, with a run folder inside it for each preset."""

    def write_parts(run: Run) -> None:
        for request in requests:
            part = run.part(request.name)
            about = _about(request) | {"run": f"{run.id}/{request.name}"}
            part.write("run.json", run.about.model_copy(update=about))
            _write_preset(part, request)

    options = requests[0].options.model_dump()
    return _start({"command": "replicate", "preset": paper, **options}, write_parts)


def _about(request: Request) -> dict[str, Any]:
    return request.options.model_dump() | {
        "command": request.command,
        "preset": request.name,
        "n_networks": request.preset.networks,
        "variant": request.variant,
    }


def _write_preset(run: Run, request: Request) -> None:
    resolved = request.preset.model_dump(mode="json", exclude_none=True)
    write_text(run.path / "preset.toml", tomli_w.dumps(resolved))


def _start(about: dict[str, Any], fill: Callable[[Run], None]) -> Run:
    with new_run(**about) as run:
        fill(run)
        lock = _claim(run)
        run.write_status("starting")
    with lock:
        _hand_over(run, lock)
    return run


def resume(run: Run, device: str | None = None, workers: int | None = None) -> bool:
    """Go on with a run if it, or a part of it, ended early. Finished networks are in the cache."""
    if run.status.active or run.complete:
        return False
    changes = {
        "device": device or run.about.device,
        "workers": run.about.workers if workers is None else workers,
    }
    choose_gpus(validate(Options, changes).device)
    with _claim(run) as lock:
        run.write("run.json", run.about.model_copy(update=changes))
        (run.path / "stop").unlink(missing_ok=True)
        EventLog(run.path / "events").stage("resuming")
        run.write_status("starting")
        _hand_over(run, lock)
    return True


def ask_to_stop(run: Run) -> None:
    """Ask through the folder, which works from any host that shares it."""
    (run.path / "stop").touch()


def stop(run: Run, patience: float = 30.0) -> Status:
    if not (status := run.status).active:
        return status
    ask_to_stop(run)
    deadline = time.monotonic() + patience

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


def _hand_over(run: Run, lock: IO[bytes]) -> None:
    """The coordinator inherits the lock, so there is no moment at which the run looks dead."""
    with (run.path / "worker.log").open("ab") as log:
        spawn(
            "labtui_engine.runs.coordinator",
            str(run.path),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=[lock.fileno()],
        )
