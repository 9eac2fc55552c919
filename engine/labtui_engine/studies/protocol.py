"""What a protocol is given, and what it returns."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, Generic, Self, cast

import numpy as np
import pandas as pd
from typing_extensions import TypeVar

from labtui_engine.measures.statistics import Estimate
from labtui_engine.results import Row, View
from labtui_engine.seeds import derive
from labtui_engine.spec.lesion import label, parse_condition
from labtui_engine.spec.preset import Arm, Preset
from labtui_engine.spec.recipe import ImageRecipe, Recipe
from labtui_engine.spec.settings import Settings

T = TypeVar("T")
Task = Callable[[Any], T]
"""It is given an `Observer`, or a `Wagerer` if the recipe is for one."""
S_co = TypeVar("S_co", bound=Settings, covariant=True)
R_co = TypeVar("R_co", bound=Recipe, covariant=True, default=ImageRecipe)


class Lab(ABC, Generic[S_co, R_co]):
    """A trained cohort, and the settings to test it with."""

    def __init__(self, arm: Arm, seed: int) -> None:
        self.name, self.recipe, self.networks = arm.name, cast(R_co, arm.recipe), arm.networks
        self.settings, self._seed = cast(S_co, arm.settings), seed
        self.others: Sequence[Self] = ()
        """The preset's further cohorts."""
        self.scores: dict[Hashable, list[float]] = {}
        """Each network's performance at what calibrations have tried on this cohort."""
        self.keep: Callable[[pd.DataFrame], None] = lambda trials: None
        """Adds to the run's trials, for a protocol that does not return them all at once."""

    @abstractmethod
    def test(self, task: Task[T], stage: str = "testing", first: int | None = None) -> list[T]:
        """What `task` gives for each network, or the `first` few. It may run in other processes."""

    def stream(self, task: Task[T], at_once: int) -> Iterator[dict[int, T]]:
        """The same by network, for about so many at a time."""
        yield dict(enumerate(self.test(task)))

    def named(self, cohort: Self, quantities: dict[str, Estimate]) -> dict[str, Estimate]:
        """Those of a further cohort go after its name."""
        prefix = "" if cohort is self else f"{cohort.name}."
        return {prefix + name: estimate for name, estimate in quantities.items()}

    def rng(self, purpose: str) -> np.random.Generator:
        return np.random.default_rng(derive(self._seed, purpose))


@dataclass
class Findings:
    tables: dict[str, pd.DataFrame]
    views: list[View]
    quantities: dict[str, Estimate] = field(default_factory=dict)
    """What claims are judged on."""
    trials: pd.DataFrame | None = None
    notes: list[str] = field(default_factory=list)
    after_lesion: Callable[[str], dict[str, Estimate]] | None = None

    def of_lesion(self, lesion: str | None) -> dict[str, Estimate]:
        """The quantities for a claim, which may name a lesion of its own."""
        if lesion and self.after_lesion:
            return self.after_lesion(str(label(parse_condition(lesion))))
        return self.quantities

    def rows(self) -> dict[str, list[Row]]:
        """The tables as plain values, with None for what is undefined."""
        return {name: _rows(table) for name, table in self.tables.items()}


def _rows(table: pd.DataFrame) -> list[Row]:
    rows: list[Row] = json.loads(table.to_json(orient="records", double_precision=12))
    for name in table.columns.intersection(["p", "p_anova"]):  # which 12 places may round to 0
        for row, p in zip(rows, table[name], strict=True):
            row[name] = None if row[name] is None else float(p)
    return rows


def find_protocol(preset: Preset, function: str = "study") -> Callable[..., Any]:
    """A protocol for lesions also has `respond` and `analyse`, which the bench calls."""
    module = import_module(f"labtui_engine.studies.{preset.protocol}")
    return cast(Callable[..., Any], getattr(module, function))
