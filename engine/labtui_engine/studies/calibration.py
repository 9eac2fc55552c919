"""Finding the stimulus at which a cohort performs at a given level."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from labtui_engine.errors import InputError
from labtui_engine.measures.networks import plain_d_prime
from labtui_engine.measures.statistics import Estimate, mean
from labtui_engine.probing.observer import Observer
from labtui_engine.probing.recording import Recording, record
from labtui_engine.stimuli.display import Display
from labtui_engine.studies.protocol import Lab

Score = Callable[[Observer, Recording], float]


def calibrate(
    performance: Callable[[float], ArrayLike],
    target: float,
    bounds: tuple[float, float],
    measure: str,
    tolerance: float = 0,
) -> Estimate:
    """A root search on the mean of `performance`, which gives a value for each network.

    It ends within `tolerance` of the target or, without one, within a 500th of the bounds.
    It should reuse its random draws, which makes it a smooth function. Test on fresh draws
    afterwards, or the match holds by construction. The interval is that of the cohort's mean,
    read through the curve that the search traced.
    """
    from scipy.optimize import brentq

    traced: dict[float, Estimate] = {}

    def miss(value: float) -> float:
        if value not in traced:
            traced[value] = mean(np.atleast_1d(performance(value)))
        return traced[value].value - target

    def beyond_tolerance(value: float) -> float:
        return miss(value) * (abs(miss(value)) > tolerance)

    least, most = sorted(target + miss(end) for end in bounds)
    if not least <= target <= most:
        raise InputError(
            f"{measure} {target:g} is out of reach: the stimuli give {least:.2f} to {most:.2f}; "
            "aim inside that range, or train more networks or for longer"
        )
    step = (bounds[1] - bounds[0]) / (50_000 if tolerance else 500)
    root = float(brentq(beyond_tolerance, *bounds, xtol=step))
    levels, values = zip(
        *sorted((each.value, value) for value, each in traced.items()), strict=True
    )
    at_root = traced[root]
    low, high = np.sort(np.interp([at_root.low, at_root.high], levels, values))
    return Estimate(root, float(low), float(high), at_root.freedom)


def calibrate_display(
    lab: Lab[Any, Any],
    display: Display,
    field: str,
    score: Score,
    target: float,
    measure: str,
    highest: float = 1.0,
    tolerance: float = 0,
) -> Estimate:
    """The value of one of the display's fields, from 0 up, at which the cohort meets `target`."""
    trials = lab.settings.trials_each(lab.networks)

    def performance(value: Any) -> list[float]:
        tried = (display._replace(**{field: value}), trials, score)
        if tried not in lab.scores:
            lab.scores[tried] = lab.test(partial(_score, *tried), "calibrating")
        return lab.scores[tried]

    return calibrate(performance, target, (0.0, highest), measure, tolerance)


def accuracy_of(observer: Observer, seen: Recording) -> float:
    return float(seen.is_correct.mean())


def d_prime_of(observer: Observer, seen: Recording) -> float:
    return plain_d_prime(seen.stimulus, seen.decision)


def _score(display: Display, trials: int, score: Score, observer: Observer) -> float:
    return score(observer, record(observer, display, trials, "calibration"))
