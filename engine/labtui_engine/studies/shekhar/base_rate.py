"""Simulated observers whose fixed criteria look like a neglect of base rates (Fig. S2)."""

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from labtui_engine.measures.groups import means
from labtui_engine.measures.statistics import Estimate, exact, low_and_high, p_value
from labtui_engine.results import Chart, TableView, View
from labtui_engine.spec.recipe import Recipe
from labtui_engine.spec.shekhar import BaseRateSettings
from labtui_engine.studies.protocol import Findings, Lab

MEASURES = {"d_prime": "d'", "bias_index": "Bias index"}


def study(lab: Lab[BaseRateSettings, Recipe]) -> Findings:
    observers = pd.concat(_observer(lab, index) for index in range(lab.networks))
    quantities: dict[str, Estimate] = {}
    for name in MEASURES:
        quantities |= low_and_high(observers[name].to_numpy().reshape(-1, 2), name)
    quantities["p.bias_index"] = exact(p_value(quantities["change.bias_index"]))
    return Findings(
        tables={"summary": means(observers, ["energy"], MEASURES), "observers": observers},
        views=_views(),
        quantities=quantities,
        notes=["These are signal-detection observers; no network is trained."],
    )


def _observer(lab: Lab[BaseRateSettings, Recipe], index: int) -> pd.DataFrame:
    """Arrays have the axes (stimulus, the more frequent stimulus, energy)."""
    settings, rng = lab.settings, lab.rng(f"observer {index}")
    separation, criterion, shift = (
        rng.normal(*each) for each in (settings.separation, settings.criterion, settings.shift)
    )
    signs, shown = np.array([-1, 1]), settings.trials // 2
    signal = signs[:, None, None] * separation / 2 * np.array([1, settings.signal_gain])
    says_s2 = ndtr((signal - criterion + signs[:, None] * shift) / [1, settings.noise_gain])
    z_false_alarm, z_hit = ndtri(rng.binomial(shown, says_s2).clip(0.5, shown - 0.5) / shown)
    criteria = -(z_hit + z_false_alarm) / 2
    return pd.DataFrame(
        {"observer": index, "energy": ["low", "high"]}
        | {"d_prime": (z_hit - z_false_alarm).mean(0), "bias_index": criteria[0] - criteria[1]}
    )


def _views() -> list[View]:
    return [
        TableView(
            name="Summary",
            title="Sensitivity, and how far the measured criterion follows the base rate",
            note="The bias index is c when S1 is frequent, less c when S2 is.",
            table="summary",
            columns=["energy", *MEASURES],
            digits=3,
        ),
        *(
            Chart(
                kind="bars",
                name=words,
                title=f"{words} at each energy",
                table="summary",
                x="energy",
                y=name,
            )
            for name, words in MEASURES.items()
        ),
    ]
