"""Lesion the wagering networks, and set their wagers beside the intact ones'."""

from functools import partial

import numpy as np
import pandas as pd

from labtui_engine.probing.wagers import Wagerer
from labtui_engine.results import View
from labtui_engine.spec.lesion import label, sites_of
from labtui_engine.spec.pasquali import WagerLesionSettings
from labtui_engine.spec.wagering import WagerRecipe
from labtui_engine.studies.pasquali import scores
from labtui_engine.studies.protocol import Findings, Lab

_SHOWN = ["lesion", "test"]


def study(lab: Lab[WagerLesionSettings, WagerRecipe]) -> Findings:
    played = lab.test(partial(respond, settings=lab.settings))
    return analyse(dict(enumerate(played)), lab.settings)


def respond(network: Wagerer, settings: WagerLesionSettings) -> list[pd.DataFrame]:
    return network.play(settings, [(), *settings.conditions()])


def analyse(played: dict[int, list[pd.DataFrame]], settings: WagerLesionSettings) -> Findings:
    conditions = zip([(), *settings.conditions()], zip(*played.values(), strict=True), strict=True)
    labelled = (
        pd.concat(trials).assign(lesion=label(condition), site=sites_of(condition))
        for condition, trials in conditions
    )
    trials = scores.labelled(pd.concat(labelled), _SHOWN).astype({"site": "category"})
    networks = scores.by_network(trials, [*_SHOWN, "site"]).assign(contrast=None)
    summary = scores.summary(networks, [*_SHOWN, "site", "cut"]).assign(contrast=None)
    views: list[View] = [
        scores.rates_view(*_SHOWN),
        scores.cells_view(*_SHOWN).model_copy(update={"detail": True}),
        scores.histogram_view(*_SHOWN, detail=False),
    ]
    return Findings(
        tables={
            "summary": summary,
            "confidence": scores.wager_histogram(trials, _SHOWN),
            "networks": networks,
        },
        views=[*views, *[scores.meta_d_view(*_SHOWN)] * bool(summary["d_prime"].notna().any())],
        trials=trials,
        notes=_inert(trials, settings.lesions),
    )


def _inert(trials: pd.DataFrame, lesions: tuple[str, ...]) -> list[str]:
    intact, *lesioned = np.split(trials[["decision", "confidence"]].to_numpy(), len(lesions) + 1)
    same = [name for name, each in zip(lesions, lesioned, strict=True) if (each == intact).all()]
    advice = "a gain leaves the larger unit the larger, so try noise or ablate"
    return [f"No trial was changed by {', '.join(same)}; {advice}."] * bool(same)
