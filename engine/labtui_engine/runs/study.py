"""Conducting a run: from its preset to its result."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial

import pandas as pd

from labtui_engine.devices import default_workers, visible_gpus
from labtui_engine.errors import UnavailableError
from labtui_engine.results import ClaimResult, Result, TableView
from labtui_engine.runs.events import EventLog
from labtui_engine.runs.executor import Executor, LocalExecutor
from labtui_engine.runs.folder import Run
from labtui_engine.runs.lab import CohortLab
from labtui_engine.runs.options import Options
from labtui_engine.runs.provenance import write_provenance
from labtui_engine.runs.trials_file import trials_file
from labtui_engine.spec.cluster import Slurm
from labtui_engine.spec.documents import flattened
from labtui_engine.spec.overrides import format_value
from labtui_engine.spec.preset import Preset
from labtui_engine.spec.variants import stated_claims
from labtui_engine.studies.protocol import Findings, find_protocol
from labtui_engine.studies.verdicts import judge, not_run
from labtui_engine.training.lessons import load_materials


def conduct(run: Run, events: EventLog) -> None:
    about, preset = run.about, run.preset
    try:
        events.stage("loading data")
        for arm in preset.arms():
            load_materials(arm.recipe)
    except UnavailableError as error:
        if not preset.claims:
            raise
        claims = [not_run(c, str(error), word) for c, word in stated_claims(preset, about.variant)]
        _write_result(run, Findings({}, [], notes=[str(error)]), claims, about.device)
        return
    if about.slurm:
        _on_cluster(run, about.slurm, events)
    else:
        _here(run, events, about.device, about.workers)


def _on_cluster(run: Run, slurm: Slurm, events: EventLog) -> None:
    """Tests come back to a cohort many times, so they all go in one job, after the training."""
    from labtui_engine.runs.slurm import SlurmExecutor

    place = Options(workers=run.about.workers, slurm=slurm).place(run.preset.recipe)
    cores = 1 if place.device == "cuda" else min(place.workers, default_workers())
    with ExitStack() as held:
        array = held.enter_context(closing(SlurmExecutor(run, slurm, place, events)))
        _trained_labs(run, array, events, held)
        events.stage("waiting for the analysis job", device=array.description)
        analysis = partial(_here, run, events, place.device, cores)
        SlurmExecutor(run, slurm, place, events, cores).map(partial(_alone, analysis), [0])


def _alone(work: Callable[[], None], shard: list[int]) -> None:
    work()


def _here(run: Run, events: EventLog, device: str, workers: int | None) -> None:
    about, preset = run.about, run.preset
    study = find_protocol(preset)  # imported, like the data, before the workers are forked
    device, largest = (
        device if preset.recipe.uses_gpu else "cpu",
        max(a.networks for a in preset.arms()),
    )
    with ExitStack() as held:
        executor = held.enter_context(closing(LocalExecutor(device, workers, largest)))
        if device == "auto" and executor.device == "cpu" and visible_gpus():
            events.note("there is a GPU, but this torch has no CUDA; running on the CPU")
        lab = _trained_labs(run, executor, events, held)
        lab.keep = held.enter_context(trials_file(run.path / "trials.parquet"))
        findings: Findings = study(lab)
        if findings.trials is not None:
            lab.keep(findings.trials)

    _add_published(findings, preset)
    _add_differences(findings, preset)
    claims = [
        judge(claim, findings.of_lesion(claim.lesion), str(about.scale), word)
        for claim, word in stated_claims(preset, about.variant)
    ]
    _write_result(run, findings, claims, executor.description + " on Slurm" * bool(about.slurm))


def _trained_labs(run: Run, executor: Executor, events: EventLog, held: ExitStack) -> CohortLab:
    """The first cohort's lab, with the others in it. `held` keeps them from being cleaned away."""
    preset = run.preset
    events.stage("starting", device="slurm" if run.about.slurm else executor.description)
    first, *others = labs = [
        CohortLab(arm, run.about.seed, executor, events, arm.name * bool(preset.cohorts))
        for arm in preset.arms()
    ]
    first.others = others
    write_provenance(
        run,
        device=executor.description,
        workers=executor.workers,
        cohort=first.cohort.key,
        further_cohorts={lab.name: lab.cohort.key for lab in others},
        data_checksum=first.cohort.identity["data"],
    )
    for lab in labs if preset.recipe.sites else ():
        held.enter_context(lab.cohort.in_use())
        lab.train()
    return first


def _write_result(run: Run, findings: Findings, claims: list[ClaimResult], device: str) -> None:
    own = run.preset.recipe.own
    result = Result(
        **run.about.model_dump(include={"preset", "scale", "seed", "n_networks", "variant"}),
        title=run.preset.title,
        data=", ".join(dict.fromkeys(arm.recipe.data for arm in run.preset.arms())),
        device=device,
        notes=[*([f"The encoder is {own.files[0]}:{own.name}."] if own else []), *findings.notes],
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
