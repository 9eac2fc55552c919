"""Measures of a table of wagers, in percent of trials."""

import numpy as np
from scipy.special import ndtri

from labtui_engine.arrays import Array, Arrays
from labtui_engine.measures.statistics import Estimate, bootstrap

CELLS = ["high_correct", "high_wrong", "low_correct", "low_wrong"]
_REACH = 2.5  # standard errors; 95% for four cells together
_ROUNDING = 0.25  # of a table that is printed to half a percent


def cells(is_correct: Array, is_high: Array) -> Array:
    return 100 * np.bincount(2 * ~is_high + ~is_correct, minlength=4) / len(is_high)


def rates(table: Array) -> Arrays:
    """A wager is advantageous if it is high and correct, or low and wrong."""
    high_correct, high_wrong, low_correct, low_wrong = np.moveaxis(table, -1, 0)
    return {
        "accuracy": high_correct + low_correct,
        "advantageous": high_correct + low_wrong,
        "high": high_correct + high_wrong,
    }


def type_2_d_prime(table: Array, trials: int) -> Array:
    """z(high | correct) less z(high | wrong). An empty cell gets half of one of the `trials`."""
    high, low = np.split(np.maximum(table, 50 / trials), 2, axis=-1)
    z_correct, z_wrong = np.moveaxis(ndtri(high / (high + low)), -1, 0)
    one_outcome = np.isin(rates(table)["accuracy"].round(9), (0, 100))
    return np.where(one_outcome, np.nan, z_correct - z_wrong)


def table_miss(tables: Array, published: Array, networks: int) -> Estimate:
    """How far the worst cell of a published mean of so many networks lies outside its range.

    That range is what sampling allows, if the published networks were like those in `tables`.
    """
    if len(tables) < 2:
        return Estimate(np.nan)
    error = tables.std(0, ddof=1) * np.sqrt(1 / networks + 1 / len(tables))
    allowed = _REACH * error + _ROUNDING
    return bootstrap(lambda means: (abs(means - published) - allowed).max(-1), tables)
