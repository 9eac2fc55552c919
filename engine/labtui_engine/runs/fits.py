"""`labtui metad`: fit files, counts or a run's trials, and keep the result as a run."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from labtui_engine.errors import InputError
from labtui_engine.measures.counts import as_counts
from labtui_engine.measures.networks import decide
from labtui_engine.reading.columns import simplified
from labtui_engine.reading.options import ReadOptions
from labtui_engine.reading.selection import select
from labtui_engine.reading.sheets import Sheet
from labtui_engine.reading.trials import Trials, interpret, read_files
from labtui_engine.results import Result
from labtui_engine.runs.catalogue import load_run, new_run
from labtui_engine.runs.folder import Run
from labtui_engine.runs.provenance import write_provenance
from labtui_engine.spec.fitting import FitOptions
from labtui_engine.studies.observers import Observers, analyse, count


def fit_sources(sources: Sequence[str], reading: ReadOptions, fitting: FitOptions) -> Run:
    if len(sources) == 1 and (run := _run_named(sources[0])):
        name, trials = f"run {run.id}", _read_run(run, reading)
    else:
        more = f" and {len(sources) - 1} more" * (len(sources) > 1)
        name, trials = Path(sources[0]).name + more, read_files(sources, reading)
    return _keep(name, count(trials), fitting, reading)


def fit_counts(s1: Sequence[float], s2: Sequence[float], fitting: FitOptions) -> Run:
    counts = as_counts([[s1, s2]])
    labels = pd.DataFrame({"subject": ["counts"], "condition": ["all"]})
    ratings = [str(rating + 1) for rating in range(counts.shape[-1] // 2)]
    order = f"{len(ratings)} ratings, from the surest S1 answer to the surest S2 answer"
    return _keep(
        "counts", Observers(labels, counts, ratings, {"counts": order}), fitting, ReadOptions()
    )


def _keep(name: str, observers: Observers, fitting: FitOptions, reading: ReadOptions) -> Run:
    findings = analyse(observers, fitting)
    result = Result(
        title="meta-d'", data=name, seed=fitting.seed, tables=findings.rows(), views=findings.views
    )
    with new_run(command="metad", preset=name, seed=fitting.seed) as run:
        write_provenance(run, device="cpu", options=reading.model_dump() | fitting.model_dump())
        run.write("result.json", result)
        run.write_status("finished")
    run.result = result
    return run


def _run_named(source: str) -> Run | None:
    """A file comes first; a name that is neither is reported as a missing file."""
    if source == "-" or Path(source).is_file():
        return None
    try:
        return load_run(source, skipping=("metad", "atlas"))  # which keep no trials
    except InputError:
        if source.isalnum() and not Path(source).exists():
            raise
        return None


def _read_run(run: Run, options: ReadOptions) -> Trials:
    if run.parts:
        raise InputError(f"run {run.id} has parts; fit one, as in {run.parts[0].id}")
    trials = run.trials
    is_graded = "evidence" in trials
    if options.cut and not is_graded:
        raise InputError(f"run {run.id} holds wagers, which cannot be cut again; leave out --cut")
    if options.cut:
        trials["decision"] = decide(trials, options.cut).astype("int8")
    for name in trials.columns.intersection(["lesion", "site"]):
        trials[name] = trials[name].cat.add_categories("intact").fillna("intact")
    # Logits, since probabilities tie where they saturate; and no logit marks a missing value.
    defaults = {"confidence": "confidence_logit", "range": (-1e38, 1e38), "ratings": 4}
    defaults = defaults if is_graded else {}
    by = options.by or ("contrast" if is_graded else "test",) * ("lesion" in trials)
    if not {"condition", "lesion", "site"} & set(map(simplified, by)):
        # A blend of intact and lesioned trials, or of cohorts, describes no network.
        by = ("lesion" if "lesion" in trials else "condition", *by)
    given = options.model_dump(exclude_defaults=True)
    options = options.model_copy(update=defaults | given | {"by": by})
    sheet = Sheet(
        list(trials.columns),
        f"{options.cut} cut" if options.cut else "cut as it was run",
        lambda places: pd.DataFrame({place: trials.iloc[:, place] for place in places}),
    )
    return interpret({f"run {run.id}": select(sheet, run.id, options)}, options)
