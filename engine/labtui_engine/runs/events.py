"""A run's event log: each process appends to a file of its own, and never waits for a reader."""

import json
import os
import socket
import time
from pathlib import Path
from typing import Any

Event = dict[str, Any]


class EventLog:
    def __init__(self, folder: Path, part: str = "") -> None:
        """`part` names the preset that the stages belong to, in a run of several."""
        # Dated, so that a reused process id never continues a line that a crash left torn.
        self._folder, self._attempt, self._part = folder, int(time.time()), part

    def stage(self, name: str, networks: int = 0, **details: Any) -> None:
        self._append("stage", name=name, networks=networks, part=self._part, **details)

    def learned(
        self, network: int, span: tuple[int, int], steps: int, curves: dict[str, float]
    ) -> None:
        self._append("learned", network=network, span=span, steps=steps, curves=curves)

    def done(self, network: int) -> None:
        self._append("done", network=network)

    def note(self, text: str) -> None:
        self._append("note", text=text)

    def _append(self, kind: str, **details: Any) -> None:
        self._folder.mkdir(exist_ok=True)
        name = f"{self._attempt}-{socket.gethostname()}-{os.getpid()}.jsonl"
        with (self._folder / name).open("a") as log:
            log.write(json.dumps({"time": time.time(), "kind": kind} | details) + "\n")


class EventReader:
    """Reads on from where it stopped, and only lines that are complete."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._offsets: dict[Path, int] = {}

    def read(self) -> list[Event]:
        events = []
        for path in self._folder.glob("*.jsonl"):
            with path.open("rb") as log:
                log.seek(self._offsets.get(path, 0))
                *lines, unfinished = log.read().split(b"\n")
                self._offsets[path] = log.tell() - len(unfinished)
            # A power cut can leave a stretch of zeros in place of lines.
            events += [json.loads(line) for line in lines if b"\0" not in line]
        return sorted(events, key=lambda event: event["time"])
