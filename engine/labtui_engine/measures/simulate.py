"""Signal-detection observers, to test against and to plan studies with."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from labtui_engine.arrays import Array
from labtui_engine.measures.counts import quantile_ratings, tabulate

THEORY_SIZE = (10, 10_000)
"""Observers, and trials for each, in a detection-theory control."""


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


def simulate_counts(
    d_prime: float, offsets: ArrayLike, trials: int, noise: float, rng: np.random.Generator
) -> Array:
    """The table of an unbiased observer whose confidence sees the evidence through more noise.

    If that noise carries the evidence across the decision boundary, the answer stands
    and gets the lowest rating, so that no trial is lost.
    """
    stimulus = np.arange(trials) % 2
    evidence = rng.normal(d_prime * (stimulus - 0.5))
    support = np.sign(evidence) * rng.normal(evidence, noise)
    rating = np.searchsorted(np.asarray(offsets), support)
    table: Array = tabulate(np.zeros(trials), stimulus, evidence > 0, rating, np.size(offsets) + 1)[
        0
    ]
    return table


def two_detector_counts(
    strengths: tuple[float, float], rule: str, trials: int, rng: np.random.Generator
) -> Array:
    """An observer with a detector for each stimulus, who names the more active one.

    Its d' is the sum of the `strengths` over the root of 2. Confidence rests on the `balance`
    of the two detectors, or on the `congruent` one alone.
    """
    stimulus = np.arange(trials) % 2
    s1, s2 = rng.normal(np.diag(strengths)[:, stimulus])
    return _at_quartiles(
        stimulus, s2 > s1, abs(s2 - s1) if rule == "balance" else np.maximum(s1, s2)
    )


def shared_noise_counts(noise: float, trials: int, rng: np.random.Generator) -> Array:
    """An observer of d' 2, with one draw of noise added to its evidence and to its size."""
    stimulus = np.arange(trials) % 2
    evidence, added = rng.normal(2.0 * stimulus - 1), rng.normal(0, noise, trials)
    return _at_quartiles(stimulus, evidence + added > 0, abs(evidence) + added)


def _at_quartiles(stimulus: Array, decision: Array, confidence: Array) -> Array:
    group = np.zeros(len(stimulus))
    table: Array = tabulate(group, stimulus, decision, quantile_ratings(confidence, 4), 4)[0]
    return table
