"""How well confidence tells correct trials from errors, without a model."""

import numpy as np
from scipy.special import ndtr, ndtri

from labtui_engine.arrays import Array, Arrays
from labtui_engine.measures.counts import by_accuracy


def roc_area(correct: Array, errors: Array) -> Array:
    """Area under the type-2 ROC, from counts at rising levels of confidence. Ties count half."""
    lower = errors.cumsum(axis=-1) - errors / 2
    with np.errstate(invalid="ignore"):
        area: Array = (correct * lower).sum(axis=-1) / (correct.sum(axis=-1) * errors.sum(axis=-1))
    return area


def continuous_roc_area(confidence: Array, is_correct: Array) -> float:
    """The same from trials, with a level for each distinct value."""
    _, level = np.unique(confidence, return_inverse=True)
    return float(roc_area(np.bincount(level, is_correct), np.bincount(level, ~is_correct)))


def roc_points(counts: Array) -> tuple[Array, Array]:
    """Type-2 false-alarm and hit rates from (0, 0) to (1, 1), a point for each rating."""
    rates = []
    for ratings in by_accuracy(counts)[::-1]:
        surer = np.insert(ratings[..., ::-1].cumsum(axis=-1), 0, 0, axis=-1)
        with np.errstate(invalid="ignore"):
            rates.append(surer / surer[..., -1:])
    return rates[0], rates[1]


def associations(counts: Array) -> Arrays:
    """ROC area, Goodman and Kruskal's gamma, phi, and the gap in mean rating."""
    correct, errors = (each.astype(float) for each in by_accuracy(counts))
    rating = np.arange(1, correct.shape[-1] + 1)
    n_correct, n_errors = correct.sum(axis=-1), errors.sum(axis=-1)
    area = roc_area(correct, errors)
    with np.errstate(all="ignore"):
        untied = 1 - (correct * errors).sum(axis=-1) / (n_correct * n_errors)
        gap = correct @ rating / n_correct - errors @ rating / n_errors
        shares = (correct + errors) / (n_correct + n_errors)[..., None]
        variance = shares @ rating**2 - (shares @ rating) ** 2
        phi = gap * np.sqrt(n_correct * n_errors / variance) / (n_correct + n_errors)
        return {
            "roc_area": area,
            "gamma": (2 * area - 1) / untied,
            "phi": phi,
            "confidence_gap": gap,
        }


def expected_counts(padded: Array, sd_ratio: float) -> Array:
    """The table of an ideal observer with the same d', and the same criteria for each rating."""
    shown = padded.sum(axis=-1, keepdims=True)
    with np.errstate(all="ignore"):
        z = ndtri(padded[..., ::-1].cumsum(axis=-1)[..., -2::-1] / shown)
        z_false_alarm, z_hit = z[..., 0, :], z[..., 1, :]
        criteria = -(z_hit + z_false_alarm) / (1 + sd_ratio)
        middle = z.shape[-1] // 2
        distance = (z_hit / sd_ratio - z_false_alarm)[..., middle, None, None]
        means = distance * np.array([[-sd_ratio], [1]]) / (1 + sd_ratio)
        below = ndtr((criteria[..., None, :] - means) * np.array([[1], [sd_ratio]]))
        expected: Array = shown * np.diff(below, prepend=0, append=1)
    return expected
