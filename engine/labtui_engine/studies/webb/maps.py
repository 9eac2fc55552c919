"""Measures over every pair of contrasts of two superimposed images."""

from collections.abc import Callable, Mapping
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd

from labtui_engine.probing.observer import Observer
from labtui_engine.probing.recording import Recording, record
from labtui_engine.results import HeatMap
from labtui_engine.spec.webb import Grid
from labtui_engine.stimuli.display import Display

CELL = ["s1_contrast", "s2_contrast"]


def evidence_map(
    grid: Grid, observer: Observer, measure: Callable[[Recording], Mapping[str, float]]
) -> pd.DataFrame:
    """A row for each cell. The higher contrast is the right answer, and a tie counts as S1."""
    rows = []
    for faint, bright in combinations_with_replacement(np.linspace(0.1, 1, grid.steps).round(4), 2):
        display = Display(float(bright), grid.noise, distractor=float(faint))
        trials = grid.cell_trials * (1 if faint == bright else 2)
        seen = record(observer, display, trials, f"cell {faint} {bright}")
        if faint == bright:
            seen.stimulus[:] = 0
        for target in np.unique(seen.stimulus):
            cell = dict(zip(CELL, (faint, bright) if target else (bright, faint), strict=True))
            rows.append({**cell, **measure(seen.only(seen.stimulus == target))})
    return pd.DataFrame(rows).sort_values(CELL[::-1], ascending=[False, True])


def mean_map(maps: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(maps).groupby(CELL, sort=False).mean().reset_index()


def map_view(name: str, title: str, value: str, detail: bool = False) -> HeatMap:
    return HeatMap(
        name=name,
        title=f"{title}, by the contrast of S1 (across) and S2 (up)",
        table="maps",
        rows=CELL[1:],
        columns=CELL[0],
        value=value,
        detail=detail,
    )
