"""Conducting a run: from its preset to its result."""

from contextlib import ExitStack, closing

import pandas as pd

from labtui_engine.devices import visible_gpus
from labtui_engine.errors import UnavailableError
from labtui_engine.files import replacing
from labtui_engine.results import ClaimResult, Result, TableView
from labtui_engine.runs.events import EventLog
from labtui_engine.runs.executor import Executor, LocalExecutor
from labtui_engine.runs.folder import Run
from labtui_engine.runs.lab import CohortLab
from labtui_engine.runs.provenance import write_provenance
from labtui_engine.spec.documents import flattened
from labtui_engine.spec.library import load_preset
from labtui_engine.spec.overrides import format_value
from labtui_engine.spec.preset import Preset
from labtui_engine.studies.protocol import Findings, find_protocol
from labtui_engine.studies.verdicts import judge, not_run
from labtui_engine.training.lessons import load_materials


def conduct(run: Run, events: EventLog) -> None:
    about, preset = run.about, stored_preset(run)
    claims: list[ClaimResult]
    device, stated = preset.device(about.device), preset.claims_by_variant(about.variant)
    largest = max(arm.networks for arm in preset.arms())
    with closing(LocalExecutor(device, about.workers, largest)) as executor:
        if device == "auto" and executor.device == "cpu" and visible_gpus():
            events.note("there is a GPU, but this torch has no CUDA; running on the CPU")
        try:
            findings = _study(run, preset, executor, events)
        except UnavailableError as error:
            if not preset.claims:
                raise
            findings = Findings({}, [], notes=[str(error)])
            claims = [not_run(claim, str(error), variant) for claim, variant in stated]
        else:
            _add_published(findings, preset)
            _add_differences(findings, preset)
            scale = str(about.scale)
            claims = [judge(c, findings.quantities, scale, variant) for c, variant in stated]

    if findings.trials is not None:
        with replacing(run.path / "trials.parquet") as partial:
            findings.trials.to_parquet(partial)
    result = Result(
        **about.model_dump(include={"preset", "scale", "seed", "n_networks", "variant"}),
        title=preset.title,
        data=", ".join(dict.fromkeys(arm.recipe.data for arm in preset.arms())),
        device=executor.description,
        notes=findings.notes,
        tables=findings.rows(),
        claims=claims,
        views=findings.views,
    )
    run.write("result.json", result)


def stored_preset(run: Run) -> Preset:
    return load_preset(str(run.path / "preset.toml"))


def _study(run: Run, preset: Preset, executor: Executor, events: EventLog) -> Findings:
    study = find_protocol(preset)  # imported, like the data, before the workers are forked
    events.stage("loading data", device=executor.description)
    labs = []
    for arm in preset.arms():
        load_materials(arm.recipe)
        label = arm.name * bool(preset.cohorts)
        labs.append(CohortLab(arm, run.about.seed, executor, events, label))
    first, *others = labs
    first.others = others
    write_provenance(
        run,
        device=executor.description,
        workers=executor.workers,
        cohort=first.cohort.key,
        further_cohorts={lab.name: lab.cohort.key for lab in others},
        data_checksum=first.cohort.identity["data"],
    )
    with ExitStack() as held:
        for lab in labs if preset.recipe.sites else ():
            held.enter_context(lab.cohort.in_use())
            lab.train()
        findings: Findings = study(first)
    return findings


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
