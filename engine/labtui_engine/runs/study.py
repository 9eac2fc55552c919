"""Conducting a run: from its preset to its result."""

from labtui_engine.devices import visible_gpus
from labtui_engine.files import replacing
from labtui_engine.results import Result
from labtui_engine.runs.events import EventLog
from labtui_engine.runs.executor import LocalExecutor
from labtui_engine.runs.folder import Run
from labtui_engine.runs.lab import CohortLab
from labtui_engine.runs.provenance import write_provenance
from labtui_engine.spec.library import load_preset
from labtui_engine.studies.protocol import find_protocol
from labtui_engine.studies.verdicts import judge
from labtui_engine.training.cohort import Cohort


def conduct(run: Run) -> None:
    about, preset = run.about, load_preset(str(run.path / "preset.toml"))
    study = find_protocol(preset)
    executor = LocalExecutor(about.device, about.workers, preset.networks)
    cohort = Cohort(preset.recipe, about.seed, executor.device)
    write_provenance(
        run,
        device=executor.description,
        workers=executor.workers,
        cohort=cohort.key,
        data_checksum=cohort.identity["data"],
    )

    events = EventLog(run.path / "events")
    if about.device == "auto" and executor.device == "cpu" and visible_gpus():
        events.note("there is a GPU, but this torch has no CUDA; running on the CPU")
    lab = CohortLab(cohort, preset.networks, executor, events)
    with cohort.in_use():
        lab.train()
        findings = study(lab, preset)

    if findings.trials is not None:
        with replacing(run.path / "trials.parquet") as partial:
            findings.trials.to_parquet(partial)
    result = Result(
        **about.model_dump(include={"preset", "scale", "seed", "n_networks", "variant"}),
        title=preset.title,
        data=preset.recipe.stimuli.data,
        device=executor.description,
        notes=findings.notes,
        tables=findings.rows(),
        claims=[
            judge(claim, findings.quantities, str(about.scale), about.variant)
            for claim in preset.claims
        ],
        views=findings.views,
    )
    run.write("result.json", result)
