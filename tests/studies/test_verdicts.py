from math import nan

import pytest

from labtui_engine.measures.statistics import Estimate
from labtui_engine.spec.claims import Claim
from labtui_engine.studies.verdicts import judge

DOWN = {"quantity": "a", "direction": "down", "effect": -1.0}
BAND = {"quantity": "b", "above": 0.8, "below": 1.2}


def judged(checks, scale="paper", given=(), **estimates):
    claim = Claim(id="c", text="", figure="", paper="", checks=checks, given=given)
    return judge(claim, {name: Estimate(*each) for name, each in estimates.items()}, scale, None)


@pytest.mark.parametrize(
    ("check", "estimate", "verdict"),
    [
        (DOWN, (-0.2, -0.3, -0.1), "replicated"),
        (DOWN, (0.2, 0.1, 0.3), "not replicated"),
        (DOWN, (-0.1, -0.3, 0.1), "not replicated"),
        (DOWN, (-0.5, -1.1, 0.1), "inconclusive"),
        (DOWN | {"effect": None}, (-0.1, -0.3, 0.1), "inconclusive"),
        (DOWN | {"effect": None, "d_z": -1}, (-0.1, -0.3, 0.1, 24), "not replicated"),
        (DOWN | {"effect": None, "d_z": -0.5}, (-0.1, -0.3, 0.1, 24), "inconclusive"),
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
    assert judged([DOWN, BAND | {"any_scale": True}], "quick", **estimates).verdict != "replicated"
    waiting = judged([BAND | {"paper_scale": True}], "quick", **estimates)
    assert (waiting.verdict, waiting.reason, waiting.observed) == (
        "not run",
        "needs paper scale",
        2,
    )


@pytest.mark.parametrize("effect", [(-0.2, -0.3, -0.1), (0.2, 0.1, 0.3)])
def test_unmatched_accuracy_leaves_a_claim_open_whichever_way_it_fell(effect):
    unmatched = judged([DOWN], "quick", [BAND], a=effect, b=(1.21, 1.0, 1.42))
    assert (unmatched.verdict, unmatched.reason) == ("inconclusive", "b should first be 0.8 to 1.2")
    assert judged([DOWN], "quick", [BAND], a=effect, b=(1.19, 0, 3)).verdict != "inconclusive"


def test_a_null_reaches_two_standard_errors():
    null = {"quantity": "a", "above": -0.015, "below": 0.015, "standard_errors": 2}
    assert judged([null], a=(0.03, 0.03 - 0.0392, 0.03 + 0.0392, 1e9)).verdict == "replicated"
    assert judged([null], a=(0.05, 0.05 - 0.0196, 0.05 + 0.0196, 1e9)).verdict == "not replicated"
