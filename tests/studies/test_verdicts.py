from math import nan

import pytest

from labtui_engine.measures.statistics import Estimate
from labtui_engine.spec.claims import Claim
from labtui_engine.studies.verdicts import judge

DOWN = {"quantity": "a", "direction": "down", "effect": -1.0}
BAND = {"quantity": "b", "above": 0.8, "below": 1.2}


def judged(checks, scale="paper", **estimates):
    claim = Claim(id="c", text="", figure="", paper="", checks=checks)
    return judge(claim, {name: Estimate(*each) for name, each in estimates.items()}, scale, None)


@pytest.mark.parametrize(
    ("check", "estimate", "verdict"),
    [
        (DOWN, (-0.2, -0.3, -0.1), "replicated"),
        (DOWN, (0.2, 0.1, 0.3), "not replicated"),
        (DOWN, (-0.1, -0.3, 0.1), "not replicated"),
        (DOWN, (-0.5, -1.1, 0.1), "inconclusive"),
        (DOWN | {"effect": None}, (-0.1, -0.3, 0.1), "inconclusive"),
        (DOWN, (-1.0, nan, nan), "inconclusive"),
        (DOWN | {"direction": "up", "effect": 1}, (0.2, 0.1, 0.3), "replicated"),
        (BAND, (0.9, 0.1, 1.7), "replicated"),
        (BAND, (0.7, 0.5, 0.9), "inconclusive"),
        (BAND, (1.4, 1.3, 1.5), "not replicated"),
        (BAND, (nan, nan, nan), "inconclusive"),
    ],
)
def test_the_rules(check, estimate, verdict):
    result = judged([check], a=estimate, b=estimate)
    assert result.verdict == verdict
    assert (result.reason is None) == (verdict == "replicated")


def test_quick_judges_the_direction_and_only_shows_the_magnitude():
    estimates = {"a": (-0.2, -0.3, -0.1), "b": (2, 1.9, 2.1)}
    assert judged([DOWN, BAND], "quick", **estimates).verdict == "replicated"
    assert judged([DOWN, BAND], "paper", **estimates).verdict == "not replicated"
    assert judged([BAND], "quick", **estimates).verdict == "not replicated"
    waiting = judged([BAND | {"paper_scale": True}], "quick", **estimates)
    assert (waiting.verdict, waiting.reason, waiting.observed) == (
        "not run",
        "needs paper scale",
        2,
    )
