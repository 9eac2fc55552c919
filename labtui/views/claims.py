"""Verdicts, with the checks behind them."""

from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from labtui.views.text import plain, quantity, state, with_interval
from labtui_engine.results import CheckResult, ClaimResult

_OUTCOMES = {"replicated": "met", "not replicated": "missed", "inconclusive": "unclear"}


def verdicts(claims: Sequence[ClaimResult]) -> RenderableType:
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for claim in claims:
        lines: list[RenderableType] = [
            plain(claim.text, "bold"),
            plain(source(claim), "dim"),
            *(Padding(plain(check_in_words(check)), (0, 0, 0, 2)) for check in claim.checks),
            *([plain(claim.reason, "yellow")] if claim.reason else []),
        ]
        variant = plain(f"\n({claim.variant})" if claim.variant else "", "yellow")
        table.add_row(state(claim.verdict) + variant, Group(*lines))
    if all(check.judged for claim in claims for check in claim.checks):
        return table
    return Group(table, Text("* Shown, but judged only at paper scale.", "dim"))


def source(claim: ClaimResult) -> str:
    place = "Fig. " * claim.figure.removeprefix("S")[:1].isdigit() + claim.figure
    return "; ".join(filter(None, [claim.id, place, claim.paper and f"paper: {claim.paper}"]))


def check_in_words(check: CheckResult) -> str:
    name = quantity(check.quantity)
    low, high = check.interval or (None, None)
    observed = with_interval(check.observed, low, high, digits=3)
    outcome = _OUTCOMES[check.verdict] + "*" * (not check.judged)
    return f"{name} {observed}, wanted {check.criterion}: {outcome}"
