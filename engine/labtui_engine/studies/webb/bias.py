"""The positive-evidence bias: confidence in two conditions of equal accuracy (Figs. 3, 4, 6)."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from labtui_engine.measures.groups import means
from labtui_engine.measures.statistics import (
    Estimate,
    independent_difference,
    mean,
    ratio_of_means,
)
from labtui_engine.probing.observer import Observer
from labtui_engine.probing.recording import record
from labtui_engine.results import Chart, Row, TableView, View
from labtui_engine.spec.webb import BiasSettings
from labtui_engine.stimuli.display import Display
from labtui_engine.studies.pictures import examples
from labtui_engine.studies.protocol import Findings, Lab
from labtui_engine.studies.trials import joined, recorded_trials
from labtui_engine.studies.webb.matching import Match, by_evidence, compare, match_accuracy, score

MEASURES = ["accuracy", "confidence", "opt_out", "on_correct", "on_error", "resolution"]


class Tested(NamedTuple):
    match: Match
    networks: pd.DataFrame
    trials: pd.DataFrame
    quantities: dict[str, Estimate]


def study(lab: Lab[BiasSettings]) -> Findings:
    cohorts = {cohort.name: _test_cohort(cohort) for cohort in [lab, *lab.others]}
    first = cohorts[lab.name]
    quantities, standard = dict(first.quantities), _bias(first.networks)
    for other in lab.others:
        bias = _bias(cohorts[other.name].networks)
        found = cohorts[other.name].quantities | {
            "extra.confidence": independent_difference(mean(standard), mean(bias)),
            "times.confidence": ratio_of_means(bias, standard).estimate(),
        }
        quantities |= lab.named(other, found)

    networks = pd.concat([each.networks for each in cohorts.values()], ignore_index=True)
    differences = networks.groupby(["cohort", "network"], sort=False)[MEASURES].diff()
    changes = networks[["cohort"]].join(differences).assign(n=1)[networks["evidence"] == "high"]
    labels = ["cohort", "evidence", "contrast", "distractor", "noise"]
    return Findings(
        tables={
            "summary": means(networks, labels, MEASURES),
            "changes": means(changes, ["cohort"], MEASURES),
            "networks": networks,
        },
        views=[*_views(lab), examples(lab, first.match.displays)],
        quantities=quantities,
        trials=joined(each.trials for each in cohorts.values()),
    )


def _test_cohort(lab: Lab[BiasSettings]) -> Tested:
    match = match_accuracy(lab)
    task = partial(_test, lab.name, match, lab.settings.trials_each(lab.networks))
    scores, trials = zip(*lab.test(task), strict=True)
    networks = pd.DataFrame(row for rows in scores for row in rows)
    quantities = compare(networks, MEASURES, lab.settings.accuracy)
    quantities |= {f"{name}.contrast": found for name, found in match.contrasts.items()}
    quantities["clean.accuracy"] = mean(networks["clean"][networks["evidence"] == "low"])
    return Tested(match, networks, joined(trials), quantities)


def _bias(networks: pd.DataFrame) -> np.ndarray:
    """Confidence at high less low, for each network."""
    return np.diff(by_evidence(networks, "confidence"))[:, 0]


def _test(
    cohort: str, match: Match, trials: int, observer: Observer
) -> tuple[list[Row], pd.DataFrame]:
    """Both conditions get the same images and noise, which are not the calibration's."""
    clean = record(observer, Display(1.0, 0.0), trials, "clean").is_correct.mean()
    rows, recorded = [], []
    for name, display in match.displays.items():
        seen = record(observer, display, trials, "test")
        rows.append(
            {"cohort": cohort, "evidence": name, "network": observer.index, "clean": clean}
            | {field: getattr(display, field) for field in ("contrast", "distractor", "noise")}
            | score(observer, seen)
        )
        recorded.append(recorded_trials(seen, observer.index, f"{cohort} {name}"))
    return rows, joined(recorded)


def _views(lab: Lab[BiasSettings]) -> list[View]:
    objectives = [cohort.recipe.training.objective for cohort in [lab, *lab.others]]
    shown = "opt_out" if objectives[0] == "reward" else "confidence"
    who = ["cohort"] * bool(lab.others)
    stimulus = ["contrast", *["distractor"] * bool(lab.settings.contrasts), "noise"]
    return [
        TableView(
            name="Conditions",
            title="Low and high positive evidence, calibrated to one accuracy",
            note="Tested on fresh noise. Means with 95% intervals over networks.",
            table="summary",
            columns=[*who, "evidence", *stimulus, "accuracy", shown],
            digits=3,
        ),
        TableView(
            name="Bias",
            title="High less low",
            table="changes",
            columns=["cohort", "n", "accuracy", shown],
            digits=3,
        ),
        *(
            Chart(
                kind="bars",
                name=name,
                title=f"{name} at low and high positive evidence",
                table="summary",
                x="cohort",
                y=measure,
                series=["evidence"],
                detail=measure == "accuracy",
            )
            for name, measure in [
                ("Accuracy", "accuracy"),
                ("Opting out" if shown == "opt_out" else "Confidence", shown),
            ]
        ),
        TableView(
            name="Resolution",
            title="Confidence on correct trials and on errors",
            note="An agent's confidence is the share of trials on which it does not opt out."
            * ("reward" in objectives),
            table="summary",
            columns=[*who, "evidence", "on_correct", "on_error", "resolution"],
            digits=3,
        ),
        TableView(
            name="By outcome",
            title="High less low, on correct trials and on errors",
            table="changes",
            columns=["cohort", "on_correct", "on_error"],
            digits=3,
            detail=True,
        ),
        TableView(
            name="Networks",
            title="Each network",
            table="networks",
            columns=[*who, "network", "evidence", "accuracy", shown, "clean"],
            digits=3,
            detail=True,
        ),
    ]
