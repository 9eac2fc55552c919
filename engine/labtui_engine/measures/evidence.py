"""Measures of a decision variable's distributions, and of the confidence read from it."""

import numpy as np
import pandas as pd
from scipy.special import log_expit

from labtui_engine.arrays import Array

_BINS = 40


def separation_and_spread(evidence: Array, stimulus: Array) -> tuple[float, float]:
    """The mean for S2 less that for S1, and the mean of their two SDs."""
    s1, s2 = (evidence[stimulus == each].astype(float) for each in (0, 1))
    return s2.mean() - s1.mean(), (s1.std(ddof=1) + s2.std(ddof=1)) / 2


def by_outcome(confidence: Array, is_correct: Array) -> dict[str, float]:
    """Mean confidence on correct trials and on errors; undefined where there are none."""
    values = pd.Series(confidence)
    return {"on_correct": values[is_correct].mean(), "on_error": values[~is_correct].mean()}


def temperature(evidence: Array, stimulus: Array) -> float:
    """The divisor of the logits that gives the least log loss."""
    from scipy.optimize import minimize_scalar

    signed = evidence * (2.0 * stimulus - 1)
    fit = minimize_scalar(lambda log: -log_expit(signed / np.exp(log)).mean(), bounds=(-10, 10))
    return float(np.exp(fit.x))


def densities(trials: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Of the evidence in each group, on one grid that covers 99% of all trials."""
    reach = float(trials["evidence"].abs().quantile(0.99)) or 1.0
    edges, width = np.linspace(-reach, reach, _BINS + 1, retstep=True)
    return pd.concat(
        pd.DataFrame(
            dict(zip(by, key, strict=True))
            | {"evidence": edges[1:] - width / 2}
            | {"density": np.histogram(group, edges)[0] / len(group) / width}
        )
        for key, group in trials.groupby(by, sort=False)["evidence"]
    )
