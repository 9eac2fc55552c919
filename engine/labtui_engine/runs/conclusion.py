"""From a protocol's findings to a run's result, with its verdicts."""

import pandas as pd

from labtui_engine.results import ClaimResult, Result, TableView
from labtui_engine.runs.folder import Run
from labtui_engine.spec.documents import flattened
from labtui_engine.spec.overrides import format_value
from labtui_engine.spec.preset import Preset
from labtui_engine.spec.variants import stated_claims
from labtui_engine.studies.protocol import Findings
from labtui_engine.studies.verdicts import judge, not_run


def conclude(run: Run, findings: Findings, device: str) -> None:
    preset, scale = run.preset, str(run.about.scale)
    _add_published(findings, preset)
    _add_differences(findings, preset)
    claims = [
        judge(claim, findings.of_lesion(claim.lesion), scale, variant)
        for claim, variant in stated_claims(preset, run.about.variant)
    ]
    if preset.networks < preset.fewest_networks:
        reason = f"a verdict needs {preset.fewest_networks} networks or more"
        claims = [
            c.model_copy(update={"verdict": "inconclusive", "reason": reason}) for c in claims
        ]
    _write_result(run, findings, claims, device)


def conclude_not_run(run: Run, reason: str) -> None:
    claims = [not_run(c, reason, word) for c, word in stated_claims(run.preset, run.about.variant)]
    _write_result(run, Findings({}, [], notes=[reason]), claims, run.about.device)


def _own_notes(preset: Preset) -> list[str]:
    if not (own := preset.recipe.own):
        return []
    others = ", ".join(arm.name for arm in preset.arms() if not arm.recipe.own)
    return [f"The encoder is {own.files[0]}:{own.name}{f', except in {others}' * bool(others)}."]


def _write_result(run: Run, findings: Findings, claims: list[ClaimResult], device: str) -> None:
    result = Result(
        **run.about.model_dump(include={"preset", "scale", "seed", "n_networks", "variant"}),
        title=run.preset.title,
        data=", ".join(dict.fromkeys(arm.recipe.data for arm in run.preset.arms())),
        device=device,
        notes=[*_own_notes(run.preset), *run.preset.notes, *findings.notes],
        tables=findings.rows(),
        claims=claims,
        views=findings.views,
    )
    run.write("result.json", result)


def _add_differences(findings: Findings, preset: Preset) -> None:
    """Taken from the variants themselves, so that no tuned choice can go unlisted."""
    if preset.variants:
        first, *others = preset.arms()
        keys = {
            name: flattened(recipe.model_dump(mode="json") | settings.model_dump(mode="json"))
            for name, recipe, settings, _ in [*others, first]
        }
        values = pd.DataFrame(keys, dtype=object).map(format_value)
        findings.tables["variants"] = values[values.nunique(axis=1) > 1].reset_index(names="key")
        title = "Every choice in which the variants differ"
        view = TableView(name="Variants", title=title, table="variants", columns=["key", *keys])
        findings.views.insert(0, view)


def _add_published(findings: Findings, preset: Preset) -> None:
    if preset.published:
        findings.tables["published"] = pd.DataFrame(
            {"quantity": name} | findings.quantities[name].columns("ours") | {"paper": value}
            for name, value in preset.published.items()
        )
        findings.views.append(
            TableView(
                name="Paper",
                title="Our values beside the paper's",
                note="The paper's are from the full recipe.",
                table="published",
                columns=["quantity", "ours", "paper"],
                digits=3,
            )
        )
