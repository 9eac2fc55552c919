"""Count tables: how often each stimulus drew each response and rating.

A table has shape (2, 2K). Its rows are the stimuli S1 and S2. Its cells run from the surest
S1 answer to the surest S2 answer: "S1" rated K, ..., 1, then "S2" rated 1, ..., K.
"""

import numpy as np
from numpy.typing import ArrayLike

from labtui_engine.arrays import Array
from labtui_engine.errors import InputError

MOST_RATINGS = 100


def as_counts(counts: ArrayLike) -> Array:
    try:
        table = np.asarray(counts, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError("counts must be numbers, and as many for S1 as for S2") from error
    if table.ndim < 2 or table.shape[-2] != 2 or table.shape[-1] % 2 or table.shape[-1] < 4:
        raise InputError(
            f"counts have shape {table.shape}; give two stimuli with 2K cells each, "
            "for K of 2 or more ratings"
        )
    if table.shape[-1] > 2 * MOST_RATINGS:
        raise InputError(
            f"{table.shape[-1] // 2} ratings is past the limit of {MOST_RATINGS}; bin them first"
        )
    if not (np.isfinite(table) & (table >= 0)).all():
        raise InputError("counts must be finite and not negative")
    return table


def tabulate(
    group: Array, stimulus: Array, decision: Array, rating: Array, n_ratings: int
) -> Array:
    """A table for each group. Groups and ratings count from 0; S1 is 0 and S2 is 1."""
    rating = rating.astype(np.int64)
    cell = np.where(decision, n_ratings + rating, n_ratings - 1 - rating)
    index = (group.astype(np.int64) * 2 + stimulus) * 2 * n_ratings + cell
    size = (int(group.max()) + 1) * 4 * n_ratings
    return np.bincount(index, minlength=size).reshape(-1, 2, 2 * n_ratings)


def by_response(counts: Array) -> Array:
    """The same counts with the axes (..., stimulus, response, rating), low ratings first."""
    said_s1, said_s2 = np.split(counts, 2, axis=-1)
    return np.stack([said_s1[..., ::-1], said_s2], axis=-2)


def by_accuracy(counts: Array) -> tuple[Array, Array]:
    """Counts of each rating on correct trials and on errors."""
    cells = by_response(counts)
    return cells[..., 0, 0, :] + cells[..., 1, 1, :], cells[..., 0, 1, :] + cells[..., 1, 0, :]


def quantile_ratings(confidence: Array, n_ratings: int) -> Array:
    """Ratings from 0, cut at quantiles. A value on an edge goes up.

    Tied values stay together. Where that would empty a rating, its edge moves
    to a neighbouring value.
    """
    ordered = np.sort(confidence)
    values = ordered[np.r_[True, ordered[1:] != ordered[:-1]]]
    cuts = np.arange(1, min(n_ratings, len(values)))
    at_quantiles = ordered[-(-cuts * (len(ordered) - 1) // n_ratings)]
    # With `cuts` taken off, edges are distinct and in range if these never fall.
    slack = np.clip(np.searchsorted(values, at_quantiles) - cuts, 0, len(values) - len(cuts) - 1)
    return np.searchsorted(values[np.maximum.accumulate(slack) + cuts], confidence, side="right")
