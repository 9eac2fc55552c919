"""Means over observers, with 95% intervals. Undefined values are left out."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit

from labtui_engine.arrays import Array

_RESAMPLES = 2000


class Estimate(NamedTuple):
    value: float
    low: float = math.nan
    high: float = math.nan
    freedom: float = math.nan
    """Degrees of freedom of the t distribution behind the interval."""

    @property
    def standard_error(self) -> float:
        return float((self.high - self.value) / stdtrit(self.freedom, 0.975))

    def columns(self, name: str) -> dict[str, float]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


def mean(values: ArrayLike) -> Estimate:
    """With Student's t interval."""
    values = np.asarray(values, dtype=float)
    values = values[np.isfinite(values)]
    if len(values) < 2:
        return Estimate(float(values[0]) if len(values) else math.nan)
    return _around(values.mean(), values.std(ddof=1) / math.sqrt(len(values)), len(values) - 1)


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
        return cls(_resampled_means(values), int(np.isfinite(values).sum()))

    def __truediv__(self, other: "Bootstrap") -> "Bootstrap":
        _, low, high, _ = other.estimate()
        bounded = low > 0 or high < 0  # if the divisor could be 0, the ratio has no interval
        with np.errstate(all="ignore"):
            return Bootstrap(
                self.draws / other.draws, min(self.observers, other.observers) * bounded
            )

    def __sub__(self, other: "Bootstrap") -> "Bootstrap":
        with np.errstate(all="ignore"):
            return Bootstrap(self.draws - other.draws, min(self.observers, other.observers))

    def estimate(self) -> Estimate:
        """A t interval on the bootstrap standard error; percentiles are too narrow for few."""
        value, resampled, n = self.draws[0], self.draws[1:], self.observers
        if n < 2 or not np.isfinite(value):
            return Estimate(float(value) if np.isfinite(value) else math.nan)
        spread = resampled[np.isfinite(resampled)].std()
        return _around(value, spread * math.sqrt(n / (n - 1)), n - 1)


def exact(value: float) -> Estimate:
    """A value that was calculated or counted, and has no sampling error of its own."""
    return Estimate(value, value, value, math.inf)


def bootstrap(statistic: Callable[[Array], ArrayLike], values: Array) -> Estimate:
    """A statistic of the means over the first axis. It is given all resamples' means at once."""
    return Bootstrap(np.asarray(statistic(_resampled_means(values)), float), len(values)).estimate()


def largest_miss(misses: Array) -> Estimate:
    """Of the means over the first axis, the size of the one that is furthest from 0."""
    return bootstrap(lambda means: abs(means).reshape(len(means), -1).max(1), misses)


def _resampled_means(values: Array) -> Array:
    weights, defined = _weights(len(values)), np.isfinite(values)
    sums = np.einsum("ij,j...->i...", weights, np.where(defined, values, 0))
    with np.errstate(invalid="ignore"):
        return np.asarray(sums / np.einsum("ij,j...->i...", weights, defined.astype(float)))


def ratio_of_means(numerator: ArrayLike, denominator: ArrayLike) -> Bootstrap:
    return Bootstrap.of_mean(numerator) / Bootstrap.of_mean(denominator)


def low_and_high(values: Array, measure: str) -> dict[str, Estimate]:
    """A measure in two conditions, and its change. `values` have the axes (observer, condition)."""
    low, high = values.T
    each = {"low": low, "high": high, "change": high - low}
    return {f"{name}.{measure}": mean(some) for name, some in each.items()}


def independent_difference(first: Estimate, second: Estimate) -> Estimate:
    """The second less the first, with Welch's interval."""
    variances = np.array([first.standard_error, second.standard_error]) ** 2
    with np.errstate(invalid="ignore"):
        freedom = variances.sum() ** 2 / (variances**2 / [first.freedom, second.freedom]).sum()
    return _around(second.value - first.value, np.sqrt(variances.sum()), freedom)


def p_value(estimate: Estimate) -> float:
    """Two-sided, against 0."""
    with np.errstate(all="ignore"):
        t = np.divide(estimate.value, estimate.standard_error)
    return float(2 * stdtr(estimate.freedom, -abs(t)))


def _around(value: float, standard_error: float, freedom: float) -> Estimate:
    reach = stdtrit(freedom, 0.975) * standard_error
    return Estimate(float(value), float(value - reach), float(value + reach), float(freedom))


@lru_cache(maxsize=4)
def _weights(observers: int) -> Array:
    """How often each observer counts: once in the first row, and then in each resample."""
    draws = np.random.default_rng(observers).integers(observers, size=(_RESAMPLES, observers))
    rows = [np.arange(observers), *draws]
    return np.array([np.bincount(row, minlength=observers) for row in rows], dtype=np.uint8)
