"""Confidence and evidence at three stimulus energies of equal accuracy (Figs. 2, 3, 6, S1)."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit

from labtui_engine.arrays import Array
from labtui_engine.measures.evidence import by_outcome, densities, temperature
from labtui_engine.measures.groups import means
from labtui_engine.measures.histograms import histogram, probability_bins
from labtui_engine.measures.statistics import (
    Estimate,
    bootstrap,
    exact,
    largest_miss,
    mean,
    ratio_of_means,
)
from labtui_engine.probing.observer import Observer
from labtui_engine.probing.recording import record
from labtui_engine.results import Chart, Histogram, Row, TableView, View
from labtui_engine.spec.architectures import ARCHITECTURES
from labtui_engine.spec.patterns import PatternRecipe
from labtui_engine.spec.shekhar import LEVELS, EnergySettings
from labtui_engine.stimuli.display import Display
from labtui_engine.studies.pictures import examples
from labtui_engine.studies.protocol import Findings, Lab
from labtui_engine.studies.shekhar import levels
from labtui_engine.studies.shekhar.levels import MEASURES, by_level
from labtui_engine.studies.trials import joined, recorded_trials

OUTCOMES = ["on_correct", "on_error", "resolution"]
CALIBRATION = ["overconfidence", "scaled", "scaled_excess"]


def study(lab: Lab[EnergySettings, PatternRecipe]) -> Findings:
    noises = levels.match_energy(lab)
    displays = {
        level: Display(contrast, noise.value)
        for level, contrast, noise in zip(LEVELS, lab.settings.contrasts, noises, strict=True)
    }
    task = partial(_test, displays, lab.settings.trials_each(lab.networks))
    rows, abouts, recorded = zip(*lab.test(task), strict=True)
    networks, each = pd.DataFrame(row for some in rows for row in some), pd.DataFrame(abouts)
    trials = joined(recorded)

    quantities = levels.effects(networks, [*MEASURES, "resolution", *CALIBRATION])
    quantities |= {f"{level}.noise": noise for level, noise in zip(LEVELS, noises, strict=True)}
    quantities |= _controls(networks, each, lab.settings.accuracy)

    shown = np.array(["S1", "S2"])[trials["stimulus"]]
    labelled = trials.assign(level=trials["condition"], shown=shown)
    bins, edges = probability_bins(trials["confidence"].to_numpy())
    is_correct = (trials["decision"] == trials["stimulus"]).to_numpy()
    measures = [*MEASURES, *OUTCOMES, *CALIBRATION]
    return Findings(
        tables={
            "summary": means(networks, ["level", "contrast", "noise"], measures),
            "tests": levels.tests(networks, [*MEASURES, "scaled"]),
            "evidence": densities(labelled, ["level", "shown"]),
            "confidence": histogram(labelled[["level"]], bins, is_correct, edges),
            "networks": networks,
            "training": each,
        },
        views=[*_views(lab.recipe.model.is_pretrained), examples(lab, displays)],
        quantities=quantities,
        trials=trials,
    )


def _test(
    displays: dict[str, Display], trials: int, observer: Observer
) -> tuple[list[Row], Row, pd.DataFrame]:
    """All levels get the same random draws, which are not those that anything was fitted on."""
    fitting = [record(observer, display, trials, "temperature") for display in displays.values()]
    divisor = temperature(
        np.concatenate([each.evidence for each in fitting]),
        np.concatenate([each.stimulus for each in fitting]),
    )
    rows, recorded = [], []
    for level, display in displays.items():
        seen = record(observer, display, trials, "test")
        row = levels.measure(seen, display) | by_outcome(seen.confidence, seen.is_correct)
        scaled = expit(seen.confidence_logit / divisor).mean(dtype=float)
        row |= {
            "resolution": row["on_correct"] - row["on_error"],
            "overconfidence": row["confidence"] - row["accuracy"],
            "scaled": scaled,
            "scaled_excess": scaled - row["accuracy"],
        }
        rows.append({"level": level, "network": observer.index} | row)
        recorded.append(recorded_trials(seen, observer.index, level))

    accuracies = observer.validation[:, 1].astype(float)
    about = {
        "network": observer.index,
        "epochs": len(accuracies) - 1,
        "frozen": accuracies[0] if observer.cohort.recipe.kind in ARCHITECTURES[1:] else np.nan,
        "validation": accuracies[-1],
        "temperature": divisor,
        "sham": fitting[1].confidence.mean() - rows[1]["confidence"],
    }
    return rows, about, joined(recorded)


def _controls(networks: pd.DataFrame, each: pd.DataFrame, target: float) -> dict[str, Estimate]:
    def ratios_apart(means: Array) -> Array:
        with np.errstate(all="ignore"):
            ratios = means[..., 0] / means[..., 1]
            return np.asarray(ratios.max(1) / ratios.min(1) - 1)

    accuracy, confidence = (by_level(networks, name) for name in ("accuracy", "confidence"))
    evidence = np.stack([by_level(networks, name) for name in ("separation", "spread")], -1)
    return {
        "networks": exact(len(each)),
        "miss.accuracy": largest_miss(accuracy - target),
        "range.accuracy": bootstrap(partial(np.ptp, axis=1), accuracy),
        "range.separation_per_spread": bootstrap(ratios_apart, evidence),
        "validation.accuracy": mean(each["validation"]),
        "frozen.accuracy": mean(each["frozen"]),
        "tuning.accuracy": mean(each["validation"] - each["frozen"]),
        "sham.share": ratio_of_means(each["sham"], confidence[:, -1] - confidence[:, 0]).estimate(),
    }


def _views(pretrained: bool) -> list[View]:
    table = partial(TableView, table="summary", digits=3)
    return [
        table(
            name="Levels",
            title="Three levels of energy, calibrated to one accuracy",
            note="Tested on fresh images. Means with 95% intervals over networks.",
            columns=["level", "contrast", "noise", "accuracy", "confidence"],
        ),
        levels.bars("confidence", "Confidence at each energy", ["level"]),
        table(
            name="Evidence",
            title="The output's logit: S2 less S1, and the SD within each",
            columns=["level", "separation", "spread"],
        ),
        Chart(
            kind="line",
            name="Densities",
            title="The evidence on S1 and S2 trials, pooled over networks",
            table="evidence",
            x="evidence",
            y="density",
            series=["level", "shown"],
        ),
        levels.tests_view(),
        table(
            name="Resolution",
            title="Confidence on correct trials and on errors, and after temperature scaling",
            note="A network has one temperature for all levels, fitted on other images.",
            columns=["level", "on_correct", "on_error", "scaled"],
        ),
        Histogram(
            name="Histogram",
            title="Confidence, pooled over networks",
            table="confidence",
            panels=["level"],
            detail=True,
        ),
        *(
            levels.bars(name, f"{name.title()} at each energy", ["level"], detail=True)
            for name in ("accuracy", "separation", "spread")
        ),
        table(
            name="Networks",
            title="Each network's training, and its accuracy on the validation set",
            table="training",
            columns=["network", "epochs", *["frozen"] * pretrained, "validation", "temperature"],
            detail=True,
        ),
    ]
