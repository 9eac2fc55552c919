"""How well confidence tells correct trials from errors, without a model."""

import numpy as np

from labtui_engine.arrays import Array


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
