"""Three levels of a manipulation: finding them, measuring each, and testing the differences."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from labtui_engine.arrays import Array
from labtui_engine.measures.evidence import separation_and_spread
from labtui_engine.measures.groups import by_condition, repeated_measures
from labtui_engine.measures.statistics import Estimate, bootstrap, mean, p_value
from labtui_engine.probing.recording import Recording
from labtui_engine.results import Chart, Row, TableView
from labtui_engine.spec.patterns import PatternRecipe
from labtui_engine.spec.shekhar import LEVELS, MatchedEnergy, PatternSettings
from labtui_engine.stimuli.display import Display
from labtui_engine.studies.calibration import Score, accuracy_of, calibrate_display
from labtui_engine.studies.protocol import Lab

MEASURES = ["accuracy", "confidence", "separation", "spread"]


def find_noise(
    lab: Lab[PatternSettings, PatternRecipe],
    contrast: float,
    score: Score,
    target: float,
    measure: str,
    tolerance: float,
) -> Estimate:
    highest = lab.settings.most_noise or contrast
    display = Display(contrast, 0.0)
    aim = f"at contrast {contrast:g} and noise up to {highest:g}, {measure}"
    return calibrate_display(lab, display, "noise", score, target, aim, highest, tolerance)


def match_energy(lab: Lab[MatchedEnergy, PatternRecipe]) -> list[Estimate]:
    """For each contrast, the noise at which the cohort's mean accuracy is the target."""
    return [
        find_noise(lab, contrast, accuracy_of, lab.settings.accuracy, "accuracy", 0.002)
        for contrast in lab.settings.contrasts
    ]


def measure(seen: Recording, display: Display) -> Row:
    values = (
        seen.is_correct.mean(),
        seen.confidence.mean(),
        *separation_and_spread(seen.evidence, seen.stimulus),
    )
    shown = {"contrast": display.contrast, "noise": display.noise}
    return shown | dict(zip(MEASURES, values, strict=True))


def by_level(networks: pd.DataFrame, name: str) -> Array:
    """With the axes (network, level)."""
    return by_condition(networks, name, "level", LEVELS)


def _change(values: Array) -> Estimate:
    return mean(values[:, -1] - values[:, 0])


def effects(networks: pd.DataFrame, measures: Iterable[str]) -> dict[str, Estimate]:
    quantities: dict[str, Estimate] = {}
    for name in measures:
        values = by_level(networks, name)
        found = dict(zip(LEVELS, map(mean, values.T), strict=True)) | {
            "mean": mean(values.mean(1)),
            "change": _change(values),
            "least_step": bootstrap(lambda means: np.diff(means).min(1), values),
        }
        quantities |= {f"{key}.{name}": estimate for key, estimate in found.items()}
    return quantities


def tests(networks: pd.DataFrame, measures: Iterable[str]) -> pd.DataFrame:
    """The ANOVA over all levels, and the paired test of high against low."""
    rows = []
    for name in measures:
        values = by_level(networks, name)
        change = _change(values)
        paired = change.columns("change") | {"p": p_value(change)}
        rows.append({"measure": name} | paired | repeated_measures(values))
    return pd.DataFrame(rows)


def tests_view(*labels: str) -> TableView:
    return TableView(
        name="Tests",
        title="High less low, and the ANOVA over three levels",
        note="Networks are the subjects. p is that of the two-sided paired t-test.",
        table="tests",
        columns=[*labels, "measure", "change", "p", "F", "p_anova"],
        digits=3,
    )


def bars(name: str, title: str, series: list[str], detail: bool = False) -> Chart:
    return Chart(
        kind="bars",
        name=name.title(),
        title=title,
        table="summary",
        x=series[0],
        y=name,
        series=series[1:],
        detail=detail,
    )
