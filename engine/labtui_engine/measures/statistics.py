"""Means over observers, with 95% intervals. Undefined values are left out."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from labtui_engine.arrays import Array

_RESAMPLES = 2000


class Estimate(NamedTuple):
    value: float
    low: float = math.nan
    high: float = math.nan

    def columns(self, name: str) -> dict[str, float]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


def mean(values: ArrayLike) -> Estimate:
    """With Student's t interval."""
    values = np.asarray(values, dtype=float)
    values = values[np.isfinite(values)]
    if len(values) < 2:
        return Estimate(float(values[0]) if len(values) else math.nan)
    return _around(values.mean(), values.std(ddof=1) / math.sqrt(len(values)), len(values))


class Bootstrap:
    """A statistic of the observers' means: its value first, then one for each resample.

    The resamples depend only on the number of observers, so arithmetic between
    two of these keeps the observers paired.
    """

    def __init__(self, draws: Array, observers: int) -> None:
        self.draws, self.observers = draws, observers

    @classmethod
    def of_mean(cls, values: ArrayLike) -> "Bootstrap":
        values = np.asarray(values, dtype=float)
        n, defined = len(values), np.isfinite(values)
        weights = np.ones((_RESAMPLES + 1, n))
        weights[1:] = np.random.default_rng(n).multinomial(n, np.full(n, 1 / n), _RESAMPLES)
        with np.errstate(invalid="ignore"):
            means = (weights * np.where(defined, values, 0)).sum(1) / (weights * defined).sum(1)
        return cls(means, int(defined.sum()))

    def __truediv__(self, other: "Bootstrap") -> "Bootstrap":
        with np.errstate(all="ignore"):
            return Bootstrap(self.draws / other.draws, min(self.observers, other.observers))

    def __sub__(self, other: "Bootstrap") -> "Bootstrap":
        with np.errstate(all="ignore"):
            return Bootstrap(self.draws - other.draws, min(self.observers, other.observers))

    def estimate(self) -> Estimate:
        """A t interval on the bootstrap standard error; percentiles are too narrow for few."""
        value, resampled, n = self.draws[0], self.draws[1:], self.observers
        if n < 2 or not np.isfinite(value):
            return Estimate(float(value) if np.isfinite(value) else math.nan)
        return _around(value, resampled[np.isfinite(resampled)].std() * math.sqrt(n / (n - 1)), n)


def ratio_of_means(numerator: ArrayLike, denominator: ArrayLike) -> Bootstrap:
    return Bootstrap.of_mean(numerator) / Bootstrap.of_mean(denominator)


def _around(value: float, standard_error: float, observers: int) -> Estimate:
    reach = stdtrit(observers - 1, 0.975) * standard_error
    return Estimate(float(value), float(value - reach), float(value + reach))
