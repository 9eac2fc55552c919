"""Two conditions of positive evidence, or five of d', matched by calibration."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from labtui_engine.measures.evidence import by_outcome
from labtui_engine.measures.groups import by_condition
from labtui_engine.measures.ideal import Gaussians
from labtui_engine.measures.statistics import Estimate, largest_miss, low_and_high
from labtui_engine.probing.observer import Observer
from labtui_engine.probing.recording import Recording
from labtui_engine.spec.webb import MatchedSettings
from labtui_engine.stimuli.display import Display
from labtui_engine.studies.calibration import calibrate_display, d_prime_of
from labtui_engine.studies.protocol import Lab

CONDITIONS = ("low", "high")


class Match(NamedTuple):
    displays: dict[str, Display]
    contrasts: dict[str, Estimate]
    """What the search found: the images' contrast, or their distractors'."""


def match_accuracy(lab: Lab[MatchedSettings]) -> Match:
    settings, match = lab.settings, Match({}, {})
    for at, name in enumerate(CONDITIONS):
        display = Display(settings.brightest, settings.noises[at], blend=settings.blend)
        field, highest = "contrast", settings.brightest
        if settings.contrasts:
            field, highest = "distractor", settings.contrasts[at]
            display = display._replace(contrast=highest)
        found = calibrate_display(
            lab, display, field, accuracy, settings.accuracy, "accuracy", highest
        )
        match.contrasts[name] = found
        match.displays[name] = display._replace(**{field: found.value})  # type: ignore[arg-type]
    return match


def accuracy(observer: Observer, seen: Recording) -> float:
    return score(observer, seen)["accuracy"]


def score(observer: Observer, seen: Recording) -> dict[str, float]:
    """An agent's confidence is the share of trials that it answers."""
    objective = observer.cohort.recipe.training.objective
    if objective == "reconstruction":
        shown = Gaussians.fit(seen.z[seen.stimulus == 0], seen.z[seen.stimulus == 1])
        scores = observer.ideal.performance(shown)
    else:
        confidence = ~seen.opted_out if objective == "reward" else seen.confidence
        scores = {
            "accuracy": float(seen.is_correct.mean()),
            "confidence": float(confidence.mean()),
            **by_outcome(confidence, seen.is_correct),
        }
    return scores | {
        "opt_out": 1 - scores["confidence"] if objective == "reward" else np.nan,
        "resolution": scores["on_correct"] - scores["on_error"],
    }


def compare(networks: pd.DataFrame, measures: list[str], target: float) -> dict[str, Estimate]:
    misses = by_evidence(networks, "accuracy") - target
    quantities = {"miss.accuracy": largest_miss(misses)}
    for measure in measures:
        quantities |= low_and_high(by_evidence(networks, measure), measure)
    return quantities


def by_evidence(networks: pd.DataFrame, measure: str) -> np.ndarray:
    return by_condition(networks, measure, "evidence", CONDITIONS)


def match_d_primes(
    lab: Lab[Any], targets: Sequence[float], noise: float
) -> tuple[list[Display], list[Estimate]]:
    """Both classes share a contrast in the middle condition. S1 keeps it in the others."""
    middle = len(targets) // 2
    search = partial(calibrate_display, lab, score=d_prime_of, measure="d'")
    common = search(Display(1.0, noise), "contrast", target=targets[middle])
    display = Display(common.value, noise)
    contrasts = [
        common if at == middle else search(display, "s2_contrast", target=target)
        for at, target in enumerate(targets)
    ]
    return [display._replace(s2_contrast=found.value) for found in contrasts], contrasts
