"""What a protocol is given, and what it returns."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Protocol, TypeVar

import pandas as pd

from labtui_engine.measures.statistics import Estimate
from labtui_engine.results import Row, View
from labtui_engine.spec.preset import Preset

if TYPE_CHECKING:
    from labtui_engine.probing.observer import Observer

T = TypeVar("T")


class Lab(Protocol):
    def test(self, task: "Callable[[Observer], T]") -> list[T]:
        """What `task` gives for each network of the cohort. It may run in other processes."""


@dataclass
class Findings:
    tables: dict[str, pd.DataFrame]
    views: list[View]
    quantities: dict[str, Estimate] = field(default_factory=dict)
    """What claims are judged on."""
    trials: pd.DataFrame | None = None
    notes: list[str] = field(default_factory=list)

    def rows(self) -> dict[str, list[Row]]:
        """The tables as plain values, with None for what is undefined."""
        return {
            name: json.loads(table.to_json(orient="records", double_precision=12))
            for name, table in self.tables.items()
        }


def find_protocol(preset: Preset) -> Callable[[Lab, Preset], Findings]:
    module = import_module(f"labtui_engine.studies.{preset.protocol}")
    study: Callable[[Lab, Preset], Findings] = module.study
    return study
