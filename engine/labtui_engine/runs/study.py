"""Conducting a run: from its preset to its result."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial

from labtui_engine.devices import cuda_obstacle, default_workers, visible_gpus
from labtui_engine.errors import UnavailableError
from labtui_engine.runs.conclusion import conclude, conclude_not_run
from labtui_engine.runs.events import EventLog
from labtui_engine.runs.executor import Executor, LocalExecutor
from labtui_engine.runs.folder import Run
from labtui_engine.runs.lab import CohortLab
from labtui_engine.runs.options import Options
from labtui_engine.runs.provenance import write_provenance
from labtui_engine.runs.trials_file import trials_file
from labtui_engine.spec.cluster import Slurm
from labtui_engine.studies.protocol import Findings, find_protocol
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
        conclude_not_run(run, str(error))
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
    study = find_protocol(run.preset)  # imported, like the data, before the workers are forked
    with ExitStack() as held:
        executor = held.enter_context(closing(LocalExecutor(run.preset, device, workers)))
        obstacles = [cuda_obstacle(gpu) for gpu in visible_gpus()] if device == "auto" else []
        if obstacles and all(obstacles):
            events.note(f"there is a GPU, but {obstacles[0]}; running on the CPU")
        lab = _trained_labs(run, executor, events, held)
        lab.keep = held.enter_context(trials_file(run.path / "trials.parquet"))
        findings: Findings = study(lab)
        if findings.trials is not None:
            lab.keep(findings.trials)
    conclude(run, findings, executor.description + " on Slurm" * bool(run.about.slurm))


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
