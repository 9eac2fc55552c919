"""What the first two principal components of z hold."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from labtui_engine.measures.planes import Plane
from labtui_engine.measures.statistics import mean
from labtui_engine.probing.observer import Observer
from labtui_engine.probing.recording import Recording, record
from labtui_engine.results import Chart, Row, TableView, View
from labtui_engine.stimuli.display import Display
from labtui_engine.studies.protocol import Findings

FITS = {
    "variance": "share of variance in PC1 and PC2",
    "pc1.accuracy": "class from PC1: accuracy",
    "pc1.r2": "decision from PC1: R2",
    "pc2.accuracy": "correctness from PC2: accuracy",
    "pc2.roc_area": "correctness from PC2: ROC area",
    "pc2.r2": "confidence from PC2: R2",
    "rectified.r2": "PC2 from the size of PC1: R2",
    "signed.r2": "PC2 from signed PC1: R2",
}
_EXAMPLES = 300


class Fitted(NamedTuple):
    """One network's plane, from stimuli like those of its training."""

    plane: Plane
    seen: Recording
    fits: Row
    points: pd.DataFrame


def fit_plane(observer: Observer, trials: int) -> Fitted:
    seen = record(observer, Display.as_trained(observer.cohort.recipe.stimuli), trials, "plane")
    plane = Plane(seen.z, seen.evidence, seen.confidence_logit)
    some = seen.only(np.arange(min(_EXAMPLES, trials)))
    points = pd.DataFrame(plane.project(some.z).T, columns=["pc1", "pc2"]).assign(
        stimulus=np.array(["S1", "S2"])[some.stimulus],
        outcome=np.where(some.is_correct, "correct", "error"),
        evidence=some.evidence,
        confidence_logit=some.confidence_logit,
    )
    fits = {"network": observer.index} | plane.describe(seen.stimulus, seen.is_correct)
    return Fitted(plane, seen, fits, points.sort_values(["stimulus", "outcome"]))


def plane_findings(fits: list[Row], points: pd.DataFrame) -> Findings:
    networks = pd.DataFrame(fits)
    quantities = {name: mean(networks[name]) for name in FITS}
    summary = pd.DataFrame({"fit": FITS[name]} | quantities[name].columns("value") for name in FITS)
    scatter = partial(Chart, kind="scatter", table="points")
    views: list[View] = [
        TableView(
            name="Components",
            title="What the first two principal components of z hold",
            note="In-sample regressions on one predictor; decision and confidence are logits.",
            table="summary",
            columns=["fit", "value"],
            digits=3,
        ),
        scatter(
            name="Plane",
            title="The first network's z",
            x="pc1",
            y="pc2",
            series=["stimulus", "outcome"],
        ),
        scatter(
            name="Decision",
            title="The first network's decision logit against PC1",
            x="pc1",
            y="evidence",
            detail=True,
        ),
        scatter(
            name="Confidence",
            title="The first network's confidence against PC2",
            x="pc2",
            y="confidence_logit",
            detail=True,
        ),
    ]
    return Findings({"summary": summary, "networks": networks, "points": points}, views, quantities)
