"""Confidence over every pair of contrasts of two superimposed images, and three rules (Fig. 5)."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.special import logit

from labtui_engine.arrays import Array
from labtui_engine.measures.groups import means
from labtui_engine.measures.ideal import Gaussians
from labtui_engine.measures.planes import r_squared
from labtui_engine.measures.statistics import bootstrap, mean
from labtui_engine.probing.observer import Observer
from labtui_engine.probing.recording import Recording
from labtui_engine.results import Chart, TableView, View
from labtui_engine.spec.webb import EvidenceSpaceSettings, Grid
from labtui_engine.studies.protocol import Findings, Lab
from labtui_engine.studies.webb.maps import CELL, evidence_map, map_view, mean_map

RULES = {
    "balance": "balance of evidence",
    "congruent": "response-congruent evidence",
    "ideal": "ideal observer",
    "ceiling": "ceiling: the other networks",
    "ceiling_with_self": "ceiling: all networks",
}


def study(lab: Lab[EvidenceSpaceSettings]) -> Findings:
    maps = lab.test(partial(_network_map, lab.settings.grid))
    (autoencoders,) = lab.others
    ideal = mean_map(autoencoders.test(partial(_ideal_map, lab.settings.grid)))
    cells = mean_map(maps).merge(ideal)
    s1, s2 = cells[CELL].to_numpy().T
    balance, congruent = np.abs(s1 - s2), np.maximum(s1, s2)

    confidence = np.array([each["confidence"] for each in maps])
    logits = logit(confidence.clip(1e-8, 1 - 1e-8))
    total = confidence.sum(0)
    fits = pd.DataFrame(
        {
            "balance": _better_scale(balance, confidence, logits),
            "congruent": _better_scale(congruent, confidence, logits),
            "ideal": r_squared(confidence.T, cells["ideal"].to_numpy()),
            "ceiling": [r_squared(total - own, own).item() or np.nan for own in confidence],
            "ceiling_with_self": r_squared(confidence.T, total),
        }
    )

    quantities = {f"r2.{rule}": mean(fits[rule]) for rule in RULES}
    for better, worse in (("ideal", "congruent"), ("congruent", "balance"), ("ceiling", "ideal")):
        quantities[f"gap.{better}_{worse}"] = mean(fits[better] - fits[worse])
    quantities["gap.accuracy"] = bootstrap(
        lambda cohort: r_squared(cohort.T, balance) - r_squared(cohort.T, congruent),
        np.array([each["accuracy"] for each in maps]),
    )
    networks = fits.rename(columns=RULES).reset_index(names="network")
    networks = networks.melt("network", var_name="rule", value_name="r2")
    return Findings(
        tables={"summary": means(networks, ["rule"], ["r2"]), "networks": networks, "maps": cells},
        views=_views(),
        quantities=quantities,
    )


def _network_map(grid: Grid, observer: Observer) -> pd.DataFrame:
    def measure(seen: Recording) -> dict[str, float]:
        return {"accuracy": seen.is_correct.mean(), "confidence": seen.confidence.mean()}

    return evidence_map(grid, observer, measure)


def _ideal_map(grid: Grid, observer: Observer) -> pd.DataFrame:
    def measure(seen: Recording) -> dict[str, float]:
        return {"ideal": observer.ideal.confidence(Gaussians.fit(seen.z))}

    return evidence_map(grid, observer, measure)


def _better_scale(rule: Array, *scales: Array) -> Array:
    """A linear rule gets whichever scale of confidence it fits better on average."""
    return max((r_squared(scale.T, rule) for scale in scales), key=np.mean)


def _views() -> list[View]:
    return [
        Chart(
            kind="bars",
            name="Rules",
            title="Variance of each network's confidence map that a rule explains",
            table="summary",
            x="rule",
            y="r2",
        ),
        map_view("Accuracy", "Accuracy", "accuracy"),
        map_view("Confidence", "Confidence", "confidence"),
        map_view("Ideal", "The ideal observer's confidence", "ideal"),
        TableView(
            name="Networks",
            title="Each network",
            table="networks",
            columns=["rule", "network", "r2"],
            detail=True,
        ),
    ]
