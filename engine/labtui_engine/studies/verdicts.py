"""Judging a paper's claims from what was measured."""

import math
from collections.abc import Mapping

from labtui_engine.measures.statistics import Estimate
from labtui_engine.results import CheckResult, ClaimResult, Verdict
from labtui_engine.spec.claims import Check, Claim

_WORDS = {"id", "text", "figure", "paper"}
_WORST_FIRST: tuple[Verdict, ...] = ("not replicated", "inconclusive", "replicated")


def judge(
    claim: Claim, quantities: Mapping[str, Estimate], scale: str, variant: str | None
) -> ClaimResult:
    """A claim stands as well as the worst of the checks that count at this scale."""
    directed = any(check.direction for check in claim.checks)
    checks = [
        _check(
            check,
            quantities[check.quantity],
            judged=scale == "paper"
            or bool(check.direction)
            or check.any_scale
            or not (directed or check.paper_scale),
        )
        for check in claim.checks
    ]
    given = [_check(check, quantities[check.quantity], judged=True) for check in claim.given]
    judged = [check for check in checks if check.judged]
    verdict: Verdict = "not run"
    reason: str | None = "needs paper scale"
    if judged:
        worst = min(judged, key=lambda check: _WORST_FIRST.index(check.verdict))
        verdict = worst.verdict
        reason = None if verdict == "replicated" else _shortfall(worst)
        if unmet := [check for check in given if check.verdict != "replicated"]:
            verdict, reason = (
                "inconclusive",
                f"{unmet[0].quantity} should first be {unmet[0].criterion}",
            )
    headline = (judged or checks)[0]
    return ClaimResult(
        **claim.model_dump(include=_WORDS),
        verdict=verdict,
        observed=headline.observed,
        interval=headline.interval,
        variant=variant,
        reason=reason,
        checks=checks + given,
    )


def not_run(claim: Claim, reason: str, variant: str | None) -> ClaimResult:
    return ClaimResult(
        **claim.model_dump(include=_WORDS),
        verdict="not run",
        observed=None,
        interval=None,
        variant=variant,
        reason=reason,
        checks=[],
    )


def _check(check: Check, estimate: Estimate, judged: bool) -> CheckResult:
    value, low, high, _ = estimate
    if check.direction:
        sign = 1 if check.direction == "up" else -1
        nearest, farthest = sorted([sign * (low - check.than), sign * (high - check.than)])
        criterion = f"{'above' if sign > 0 else 'below'} {check.than:g}"
        holds = nearest > 0
        effect = check.effect or 0
        if check.d_z:
            effect = check.d_z * estimate.standard_error * math.sqrt(estimate.freedom + 1)
        fails = farthest < abs(effect)
    else:
        above = -math.inf if check.above is None else check.above
        below = math.inf if check.below is None else check.below
        if check.standard_errors and math.isfinite(low):
            reach = check.standard_errors * estimate.standard_error
            above, below = min(above, -reach), max(below, reach)
        criterion = _band(above, below)
        holds, fails = above <= value <= below, high < above or low > below
    return CheckResult(
        quantity=check.quantity,
        criterion=criterion,
        observed=value if math.isfinite(value) else None,
        interval=(low, high) if math.isfinite(low) else None,
        verdict="replicated" if holds else "not replicated" if fails else "inconclusive",
        judged=judged,
    )


def _band(above: float, below: float) -> str:
    if math.isinf(above):
        return f"at most {below:.4g}"
    if math.isinf(below):
        return f"at least {above:.4g}"
    return f"{above:.4g} to {below:.4g}"


def _shortfall(check: CheckResult) -> str:
    if check.observed is None:
        return f"{check.quantity} is undefined"
    if check.interval is None:
        return f"{check.quantity} has no interval; it needs more networks, or a clearer d'"
    low, high = check.interval
    return f"{check.quantity} should be {check.criterion}; its interval is {low:.3g} to {high:.3g}"
