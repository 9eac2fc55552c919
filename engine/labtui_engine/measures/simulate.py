"""Signal-detection observers, as cell probabilities."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from labtui_engine.arrays import Array


def cell_probabilities(
    d_prime: float, meta_d: float, offsets: ArrayLike, criterion: float = 0.0
) -> Array:
    """P(response, rating | stimulus) under the meta-d' model, shaped like a count table.

    `offsets` are the rising distances from the decision boundary to the rating criteria.
    """
    signs, steps = np.array([[-0.5], [0.5]]), np.array([0, *np.asarray(offsets), np.inf])
    boundary = criterion * meta_d / d_prime if criterion else 0.0
    halves = []
    for side in (-1, 1):
        answered = ndtr(side * (signs * d_prime - criterion))
        tails = ndtr(side * (signs * meta_d - boundary) - steps)
        halves.append((answered * -np.diff(tails) / tails[:, :1])[:, ::side])
    return np.hstack(halves)
