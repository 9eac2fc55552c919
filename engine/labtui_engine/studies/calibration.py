"""Finding the stimulus at which a cohort performs at a given level."""

from collections.abc import Callable
from functools import cache

from labtui_engine.errors import InputError


def calibrate(
    performance: Callable[[float], float],
    target: float,
    bounds: tuple[float, float],
    measure: str,
) -> float:
    """A root search on the cohort's mean.

    `performance` should reuse its random draws, which makes it a smooth function.
    Test on fresh draws afterwards, or the match holds by construction.
    """
    from scipy.optimize import brentq

    performance = cache(performance)
    least, most = sorted(map(performance, bounds))
    if not least <= target <= most:
        raise InputError(
            f"{measure} {target:g} is out of reach: the stimuli give {least:.2f} to {most:.2f}; "
            "aim inside that range"
        )
    tolerance = (bounds[1] - bounds[0]) / 500
    return float(brentq(lambda value: performance(value) - target, *bounds, xtol=tolerance))
