"""Lesion a cohort, and set its sensitivity and confidence beside the intact networks'."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from labtui_engine.measures import networks as measures
from labtui_engine.measures.flags import legend
from labtui_engine.measures.groups import (
    group_estimate,
    means,
    paired_difference,
    resampled,
    summarise,
)
from labtui_engine.measures.histograms import added, histogram, probability_bins
from labtui_engine.measures.statistics import Estimate
from labtui_engine.probing.observer import Observer
from labtui_engine.probing.probe import Responses, probe
from labtui_engine.results import Chart, Facts, Histogram, Row, TableView, View
from labtui_engine.spec.patterns import PatternRecipe
from labtui_engine.spec.recipe import ImageRecipe
from labtui_engine.spec.settings import LesionSettings
from labtui_engine.stimuli.display import Display
from labtui_engine.studies.pictures import examples
from labtui_engine.studies.protocol import Findings, Lab
from labtui_engine.studies.trials import LABELS, trials_table

CUTS = {"median": "median cut", "own": "network's own cut"}
RANKS = 5
_TRIALS_AT_ONCE = 200_000


class Measured(NamedTuple):
    """What is kept of some networks' trials."""

    networks: pd.DataFrame
    pooled: pd.DataFrame
    ranked: pd.DataFrame


def study(lab: Lab[LesionSettings]) -> Findings:
    settings, contrast = lab.settings, lab.settings.contrasts[-1]
    parts, at_once = [], max(_TRIALS_AT_ONCE // settings.stored_trials(lab.networks), 8)
    for responses in lab.stream(partial(respond, settings=settings), at_once):
        measured, trials = _measure(responses, settings)
        parts.append(measured)
        lab.keep(trials)
    findings = _conclude(parts, settings)
    shown = {
        f"contrast {contrast:g}, noise {n:g}": Display(contrast, n) for n in (0, settings.noise)
    }
    findings.views.append(examples(lab, shown))
    findings.notes += reading_notes(lab.recipe)
    return findings


def reading_notes(recipe: ImageRecipe | PatternRecipe) -> list[str]:
    """How a network gives a decision and a confidence, if not from two heads."""
    objective = recipe.training.objective
    notes = {
        "Each network is tested on a pair of its classes.": (
            isinstance(recipe, ImageRecipe) and recipe.stimuli.classes == "all"
        ),
        "Confidence is the probability that the network gives its own answer.": (
            objective == "decision"
        ),
        "Confidence is the chance of not opting out.": objective == "reward",
        "The answers are those of the intact latent space's ideal observer.": (
            objective == "reconstruction"
        ),
    }
    return [note for note, applies in notes.items() if applies]


def respond(observer: Observer, settings: LesionSettings) -> Responses:
    conditions = settings.conditions()
    return probe(observer, conditions, settings.contrasts, settings.noise, settings.trials)


def analyse(responses: dict[int, Responses], settings: LesionSettings) -> Findings:
    return _conclude([_measure(responses, settings)[0]], settings)


def _measure(
    responses: dict[int, Responses], settings: LesionSettings
) -> tuple[Measured, pd.DataFrame]:
    trials = trials_table(responses, settings.conditions(), settings.contrasts, settings.cut)
    networks = measures.measure(trials, settings.cut, settings.ratings, LABELS)

    # Pooled as in the paper, a lesioned network is one spike; ranks show what is inside it.
    bins, edges = probability_bins(trials["confidence"].to_numpy())
    stimulus, panels = trials["stimulus"].to_numpy(), trials[["lesion"]]
    pooled = histogram(panels, bins, measures.decide(trials, "own") == stimulus, edges)
    ranks, is_correct = measures.rate(trials, RANKS), trials["decision"].to_numpy() == stimulus
    ranked = histogram(panels, ranks, is_correct, np.linspace(0, 1, RANKS + 1))
    return Measured(networks, pooled, ranked), trials


def _conclude(parts: list[Measured], settings: LesionSettings) -> Findings:
    some, pooled, ranked = zip(*parts, strict=True)
    networks = pd.concat(some, ignore_index=True)
    order = (
        networks.groupby(LABELS, sort=False, dropna=False)
        .ngroup()
        .to_numpy()
        .argsort(kind="stable")
    )
    networks = networks.take(order).reset_index(drop=True)
    averaged = measures.average(networks, ["lesion", "site", "cut"])
    return Findings(
        tables={
            "overall": summarise(averaged, ["lesion", "site", "cut"], measures.MEANS),
            "changes": _changes(averaged),
            "summary": summarise(networks, [*LABELS, "cut"], measures.MEANS),
            "networks": networks,
            "flags": pd.DataFrame(legend(networks["flags"])),
            "confidence_pooled": added(pooled),
            "confidence_ranked": added(ranked),
        },
        views=_views(CUTS[settings.cut], flagged=bool(networks["n_flagged"].any())),
        quantities=_quantities(averaged, settings.claimed),
        after_lesion=partial(_quantities, averaged),
    )


def _changes(averaged: pd.DataFrame) -> pd.DataFrame:
    intact, rows = averaged[averaged["lesion"].isna()], []
    for lesion, lesioned in averaged.groupby("lesion", sort=False):
        row: Row = {"lesion": lesion}
        for name in (*LesionSettings.measures, "accuracy_own_cut"):
            row |= paired_difference(intact, lesioned, name).columns(name)
        rows.append(row)
    return pd.DataFrame(rows)


def in_brief(views: list[View], kept: str) -> list[View]:
    """For a study with a figure of its own: all but one of these views become details."""
    return [view.model_copy(update={"detail": view.name != kept}) for view in views]


def by_severity(findings: Findings, name: str) -> Chart:
    """Adds the table of d' and meta-d' for each lesion, and returns its chart."""
    networks = measures.average(findings.tables["networks"], ["lesion"])
    both = networks.melt(["lesion"], ["d_prime", "meta_d"], "measure", "sensitivity")
    findings.tables["severity"] = means(both, ["lesion", "measure"], ["sensitivity"])
    return Chart(
        kind="bars",
        name=name,
        title="d' and meta-d' after each lesion",
        table="severity",
        x="lesion",
        y="sensitivity",
        series=["measure"],
    )


def _quantities(averaged: pd.DataFrame, lesion: str) -> dict[str, Estimate]:
    intact, lesioned = averaged[averaged["lesion"].isna()], averaged[averaged["lesion"] == lesion]
    quantities: dict[str, Estimate] = {}
    for name in LesionSettings.measures:
        quantities |= {
            f"intact.{name}": group_estimate(intact, name),
            f"lesioned.{name}": group_estimate(lesioned, name),
            f"change.{name}": paired_difference(intact, lesioned, name),
            f"retained.{name}": (resampled(lesioned, name) / resampled(intact, name)).estimate(),
        }
    return quantities


def _views(cut: str, flagged: bool) -> list[View]:
    sensitivity = ["d_prime", "meta_d", "m_ratio", "n_flagged"]
    return [
        TableView(
            name="Summary",
            title=f"Sensitivity at the {cut}",
            note="Means over contrasts, then networks, with 95% intervals over networks.",
            table="overall",
            columns=["lesion", *sensitivity],
            recap=True,
        ),
        TableView(
            name="Change",
            title="Lesioned less intact, within each network",
            table="changes",
            columns=["lesion", *sensitivity[:3], "confidence"],
            recap=True,
        ),
        TableView(
            name="Own cut",
            title="Answers at the network's own cut",
            note="A lesion can push all answers to one side; the median cut undoes that bias.",
            table="overall",
            columns=["lesion", "accuracy_own_cut", "d_prime_own_cut", "d_prime", "confidence"],
        ),
        TableView(
            name="Contrasts",
            title=f"By contrast, at the {cut}",
            table="summary",
            columns=["lesion", "contrast", *sensitivity],
        ),
        *[Facts(name="Flags", title="Why fits are flagged", table="flags")] * flagged,
        Chart(
            kind="line",
            name="Plot",
            title=f"meta-d' against d', at the {cut}",
            note="A point for each contrast. On the diagonal, confidence is as good as it can be.",
            table="summary",
            x="d_prime",
            y="meta_d",
            series=["lesion"],
            diagonal=True,
        ),
        Histogram(
            name="Pooled",
            title=f"Confidence, pooled over networks; correct at the {CUTS['own']}",
            table="confidence_pooled",
            panels=["lesion"],
        ),
        Histogram(
            name="Ranked",
            title=f"Confidence, ranked within each network; correct at the {cut}",
            table="confidence_ranked",
            panels=["lesion"],
        ),
        TableView(
            name="Networks",
            title=f"Each network, at the {cut}",
            table="networks",
            columns=["lesion", "contrast", "network", *sensitivity[:3], "flags"],
            detail=True,
        ),
    ]
