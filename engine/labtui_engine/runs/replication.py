"""The verdicts of a paper's presets, as one scoreboard."""

import re
from collections import Counter

from labtui_engine.results import VERDICTS, ClaimResult, Result, Row, TableView
from labtui_engine.runs.folder import Run
from labtui_engine.spec.architectures import ARCHITECTURES
from labtui_engine.spec.library import load_preset
from labtui_engine.spec.patterns import PatternRecipe
from labtui_engine.spec.variants import stated_claims
from labtui_engine.studies.verdicts import not_run
from labtui_presets import PAPERS


def scoreboard(run: Run) -> Result:
    parts = run.parts
    left_out = [(part.path.name, claim) for part in parts for claim in _left_out(part)]
    claims = [(part.path.name, claim) for part in parts for claim in _claims(part)]
    asked = {claim.id for _, claim in claims}
    claims += left_out
    claims.sort(key=lambda each: _place_in_paper(each[1]))
    everything = [claim for _, claim in claims]
    results = [part.result for part in parts if part.status.status == "finished"]
    rows = [_row(name, claim) for name, claim in claims]
    reasons = Counter(claim.reason for _, claim in left_out)
    tables = {
        "scoreboard": rows,
        "asked": [row for row in rows if row["claim"] in asked],
        "left_out": [{"reason": reason, "claims": count} for reason, count in reasons.items()],
        "tally": _tally(everything),
        "presets": [
            {"preset": part.path.name, "networks": part.about.n_networks}
            | {"seconds": part.status.seconds, "failed": part.status.error}
            for part in parts
        ],
    }
    return Result(
        **run.about.model_dump(include={"preset", "scale", "seed"}),
        title="Scoreboard",
        data=", ".join(
            dict.fromkeys(name for r in results if r.tables for name in r.data.split(", "))
        ),
        device=", ".join(dict.fromkeys(each.device for each in results)),
        notes=[f"`labtui report {run.id}/PRESET` shows a preset's tables and plots."],
        tables=tables,
        claims=everything,
        views=[view for view in _views() if tables[view.table]],
    )


def _claims(part: Run) -> list[ClaimResult]:
    if (status := part.status).status == "finished":
        return part.result.claims
    reason = f"its preset failed: {status.error}"
    stated = stated_claims(part.preset, part.about.variant)
    return [not_run(claim, reason, variant) for claim, variant in stated]


def _left_out(part: Run) -> list[ClaimResult]:
    """The paper's claims about the architectures that were not asked for."""
    recipe, claims = part.preset.recipe, []
    for other in ARCHITECTURES if isinstance(recipe, PatternRecipe) else ():
        if other != recipe.kind:
            preset = load_preset(part.about.preset, str(part.about.scale), {"architecture": other})
            reason = f"needs --set architecture={other}"
            claims += [not_run(claim, reason, preset.variant) for claim in preset.claims]
    return claims


def _place_in_paper(claim: ClaimResult) -> tuple[int, bool, str]:
    """By paper, then main figures before supplementary ones."""
    figure = re.sub(r"\d+", lambda number: number[0].zfill(3), claim.figure)
    return PAPERS.index(claim.id.split(".")[0]), claim.figure.startswith("S"), figure


def _row(preset: str, claim: ClaimResult) -> Row:
    low, high = claim.interval or (None, None)
    row = claim.model_dump(include={"figure", "verdict", "observed", "paper", "variant", "reason"})
    quantity = next((c.quantity for c in claim.checks if c.observed == claim.observed), None)
    ends = {"observed_low": low, "observed_high": high}
    return {"claim": claim.id, "preset": preset, "quantity": quantity} | row | ends


def _tally(claims: list[ClaimResult]) -> list[Row]:
    counts = Counter((claim.variant, claim.verdict) for claim in claims)
    return [
        {"presets": variant or "as published"} | {name: counts[variant, name] for name in VERDICTS}
        for variant in sorted({claim.variant for claim in claims}, key=lambda name: name or "")
    ]


def _views() -> list[TableView]:
    return [
        TableView(
            name="Scoreboard",
            title="Each claim, with the first check that counts",
            table="asked",
            columns=["claim", "verdict", "quantity", "observed"],
            digits=3,
        ),
        TableView(
            name="Left out",
            title="Not run, since they are about other architectures",
            table="left_out",
            columns=["claims", "reason"],
        ),
        TableView(
            name="Tally",
            title="Verdicts, with variants counted apart",
            table="tally",
            columns=["presets", *VERDICTS],
        ),
        TableView(
            name="Presets",
            title="Each preset, with the training that it was the first to need",
            table="presets",
            columns=["preset", "networks", "seconds", "failed"],
            detail=True,
        ),
    ]
