"""Reasons not to trust a fit."""

from collections.abc import Iterable

import numpy as np

from labtui_engine.arrays import Array
from labtui_engine.measures.counts import by_accuracy, by_response

MEANINGS = {
    "undefined": "d' is 0 or the counts are too sparse, so there is no meta-d'",
    "d_near_zero": "d' is under 0.2 or within two standard errors of 0: the M-ratio is unstable",
    "below_chance": "d' is negative; the response codes may be swapped",
    "one_response": "only one response was given, so d' depends on the padding",
    "no_errors": "a stimulus drew no errors: d' depends on the padding, and meta-d' needs errors",
    "one_rating": "confidence never varies, so meta-d' reflects only the padding",
    "separated": "ratings of correct trials and errors do not overlap: the padding sets meta-d'",
    "reversed": "errors drew clearly higher ratings; in a file, the rating scale may be reversed",
    "at_bound": "meta-d' is at the end of its range, -10 to 10",
    "not_converged": "the search stopped short of the maximum",
    "few_trials": "fewer than 100 trials",
}


def table_flags(counts: Array) -> dict[str, Array]:
    """The flags that the raw counts alone decide."""
    answers = by_response(counts).sum(axis=-1)
    correct, errors = (ratings > 0 for ratings in by_accuracy(counts))
    return {
        "one_response": (answers.sum(axis=-2) == 0).any(axis=-1),
        "no_errors": (answers[..., 0, 1] == 0) | (answers[..., 1, 0] == 0),
        "one_rating": (correct | errors).sum(axis=-1) < 2,
        "separated": correct.any(axis=-1) & errors.any(axis=-1) & ~(correct & errors).any(axis=-1),
        "few_trials": answers.sum(axis=(-2, -1)) < 100,
    }


def legend(flags: Iterable[tuple[str, ...]]) -> list[dict[str, str]]:
    """What each flag that was raised means."""
    raised = {name for names in flags for name in names}
    return [{"item": name, "value": MEANINGS[name]} for name in MEANINGS if name in raised]


def named(raised: dict[str, Array]) -> Array:
    """For each table, a tuple of the names of its flags."""
    codes = np.sum([raised[name] * (1 << bit) for bit, name in enumerate(MEANINGS)], axis=0)
    distinct, index = np.unique(codes, return_inverse=True)
    names = np.empty(len(distinct), dtype=object)
    for at, code in enumerate(distinct):
        names[at] = tuple(name for bit, name in enumerate(MEANINGS) if code >> bit & 1)
    return names[index]
