"""A run is a folder. Reading one needs neither torch nor the machine that made it."""

import fcntl
import os
import socket
import time
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from pydantic import ValidationError

from labtui_engine.errors import InputError
from labtui_engine.files import write_text
from labtui_engine.results import Record, Result
from labtui_engine.spec.cluster import Slurm

if TYPE_CHECKING:
    import pandas as pd

    from labtui_engine.spec.preset import Preset

FORMAT = 1
SILENCE = 60.0
"""Seconds without a heartbeat after which a run on another host counts as lost."""

State = Literal["starting", "running", "stopped", "failed", "lost", "finished"]
ACTIVE = ("starting", "running")
R = TypeVar("R", bound=Record)


class About(Record):
    """What was asked for."""

    format: int = FORMAT
    run: str
    created: float
    command: str
    preset: str
    scale: str | None = None
    seed: int
    n_networks: int | None = None
    variant: str | None = None
    device: str = "cpu"
    workers: int | None = None
    slurm: Slurm | None = None
    point: dict[str, Any] = {}
    """Of a sweep's part: the values of the swept keys."""
    topic: str = ""
    """What tells it from other runs of its preset: the lesions of a check, or the swept keys."""
    argv: list[str]


class Status(Record):
    status: State
    host: str
    time: float
    pid: int | None = None
    error: str | None = None
    bad_input: bool = False
    seconds: int | None = None
    """How long a part of a replication or a sweep took."""

    @property
    def active(self) -> bool:
        return self.status in ACTIVE

    @property
    def is_here(self) -> bool:
        return self.host == socket.gethostname()


class Run:
    def __init__(self, path: Path) -> None:
        self.path = path

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r})"

    @cached_property
    def about(self) -> About:
        about = self._read(About, "run.json")
        if about.format > FORMAT:
            raise InputError(f"{self.path} was written by a newer labtui; upgrade to open it")
        return about

    @property
    def id(self) -> str:
        return self.about.run

    @property
    def status(self) -> Status:
        """What the coordinator last wrote, unless it has died since."""
        if self.whole is not self and not (self.path / "status.json").exists():
            return self.whole.status  # a part has none of its own until it has ended
        status = self._read(Status, "status.json")
        if not status.active or self._alive(status):
            return status
        status = self._read(Status, "status.json")  # it may have ended between the two looks
        died = {"status": "lost", "error": "its process was killed, or the machine went down"}
        return status.model_copy(update=died) if status.active else status

    @cached_property
    def result(self) -> Result:
        if (status := self.status).status != "finished":
            step = "attach" if status.active else "resume"
            raise InputError(f"run {self.id} is {status.status}; try `labtui {step} {self.id}`")
        return self._read(Result, "result.json")

    @cached_property
    def preset(self) -> "Preset":
        from labtui_engine.spec.library import load_preset

        return load_preset(str(self.path / "preset.toml"))

    def __getstate__(self) -> dict[str, Any]:
        return {"path": self.path, "about": self.about}

    @property
    def tables(self) -> "dict[str, pd.DataFrame]":
        import pandas as pd

        return {name: pd.DataFrame(rows) for name, rows in self.result.tables.items()}

    @property
    def trials(self) -> "pd.DataFrame":
        import pandas as pd

        if self.about.command == "sweep" and self.result:
            parts = (part for part in self.parts if part.complete)
            each = [p.trials.assign(part=p.path.name) for p in parts]
            if each:
                points = self.tables["points"].drop(columns=["seconds", "failed"])
                return points.merge(pd.concat(each), on="part", suffixes=("", "_shown"))
        if not (self.result.n_networks and (self.path / "trials.parquet").exists()):
            raise InputError(f"run {self.id} keeps no trials; choose a study or a lesion check")
        return pd.read_parquet(self.path / "trials.parquet")

    def part(self, preset: str) -> "Run":
        return Run(self.path / "parts" / preset)

    @property
    def parts(self) -> "list[Run]":
        """A run for each preset of a replication, or for each point of a sweep."""
        return [Run(path) for path in sorted(self.path.glob("parts/*/"))]

    @property
    def failed_parts(self) -> "list[Run]":
        return [part for part in self.parts if part.status.status == "failed"]

    @property
    def complete(self) -> bool:
        """Whether resuming would add nothing. A study that lacked its data has no tables."""
        finished = self.status.status == "finished" and self._read(Result, "result.json").tables
        return bool(finished) and all(part.complete for part in self.parts)

    @cached_property
    def whole(self) -> "Run":
        """The replication or sweep that this run is a part of, or else itself."""
        inside = self.path.parent.name == "parts" and (self.path.parents[1] / "run.json").exists()
        return Run(self.path.parents[1]) if inside else self

    def document(self) -> dict[str, Any]:
        """The run as `--json` gives it."""
        status = self.status
        head = {"run": self.id, "path": str(self.path), "status": status.status}
        if status.status == "finished":
            return head | self.result.model_dump(mode="json", exclude={"views"})
        asked = self.about.model_dump(include={"preset", "scale", "seed", "n_networks", "device"})
        return head | asked | {"data": None, "error": status.error, "tables": {}, "claims": []}

    def log_tail(self, lines: int = 12) -> str:
        log = self.path / "worker.log"
        text = log.read_text(errors="replace") if log.exists() else ""
        return "\n".join(text.splitlines()[-lines:])

    def write(self, name: str, record: Record) -> None:
        write_text(self.path / name, record.model_dump_json(indent=1))

    def write_status(self, status: State, **details: Any) -> None:
        record = Status(status=status, host=socket.gethostname(), time=time.time(), **details)
        self.write("status.json", record)

    def _alive(self, status: Status) -> bool:
        """The coordinator locks a file, which SIGKILL releases, and touches it as it goes."""
        try:
            with (self.path / "lock").open("rb") as lock:
                if not status.is_here:  # not every shared disk shares locks
                    return time.time() - os.fstat(lock.fileno()).st_mtime < SILENCE
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        except FileNotFoundError:
            pass
        return False

    def _read(self, kind: type[R], name: str) -> R:
        try:
            return kind.model_validate_json((self.path / name).read_bytes())
        except (OSError, ValidationError):
            raise InputError(
                f"{self.path / name} is missing or damaged; restore it, or run the study again"
            ) from None
