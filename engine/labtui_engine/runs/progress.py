"""How far a run has come, worked out from its events."""

import math
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from labtui_engine.runs.events import Event, EventReader


class CurvePoint(NamedTuple):
    step: int
    mean: float
    lowest: float
    highest: float


class Progress:
    def __init__(self, events: Path) -> None:
        self._reader = EventReader(events)
        self.notes: list[str] = []
        self.device = self._curves_of = ""
        self._curves: dict[str, dict[int, dict[int, float]]] = defaultdict(
            lambda: defaultdict(dict)
        )
        self._begin({"name": "starting", "networks": 0, "time": 0.0})

    def update(self) -> bool:
        """Take in new events, and say whether there were any."""
        events = self._reader.read()
        for event in events:
            if event["kind"] == "stage":
                self._begin(event)
            elif event["kind"] == "note":
                self.notes.append(event["text"])
            elif event["kind"] == "done":
                self._shares[event["network"]] = 1.0
            else:
                self._learn(event)
            self.updated: float = event["time"]
        return bool(events)

    @property
    def networks_done(self) -> int:
        return sum(share == 1 for share in self._shares.values())

    @property
    def fraction(self) -> float:
        """Of the present stage."""
        return min(1.0, sum(self._shares.values()) / max(self.networks, 1))

    @property
    def seconds_left(self) -> float | None:
        """In the present stage, at its pace so far."""
        gained = self.fraction - sum(self._head_start.values()) / max(self.networks, 1)
        return (self.updated - self._began) * (1 - self.fraction) / gained if gained > 0 else None

    @property
    def steps_per_second(self) -> float | None:
        return self._steps / (self.updated - self._began) if self._steps else None

    def curve(self, measure: str) -> list[CurvePoint]:
        """At each step, over the networks that have reached it."""
        return [
            CurvePoint(step, fmean(values.values()), min(values.values()), max(values.values()))
            for step, values in sorted(self._curves[measure].items())
        ]

    def _begin(self, event: Event) -> None:
        self.stage: str = event["name"]
        self.networks: int = event["networks"]
        self.cached: int = event.get("cached", 0)
        self.part: str = event.get("part", "")
        self.cohort: str = event.get("cohort", "")
        self.device = event.get("device", self.device)
        if event.get("key", self._curves_of) != self._curves_of:  # another cohort starts to learn
            self._curves_of = event["key"]
            self._curves.clear()
        self._began = self.updated = event["time"]
        self._shares: dict[int, float] = {}
        self._head_start: dict[int, float] = {}
        self._steps = 0

    def _learn(self, event: Event) -> None:
        network, (first, last), steps = event["network"], event["span"], event["steps"]
        # A network that resumes from a checkpoint did not earn that share in this attempt.
        self._head_start.setdefault(network, first / steps)
        self._shares[network] = last / steps
        self._steps += last - first
        for measure, value in event["curves"].items():
            if math.isfinite(value):
                self._curves[measure][first][network] = value
