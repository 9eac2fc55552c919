"""Lesion every site in every way, and find the lesions that resemble an observer."""

from functools import partial

import numpy as np
import pandas as pd

from labtui_engine.measures import networks as measures
from labtui_engine.measures.groups import summarise
from labtui_engine.measures.matching import NEAR, distances, sampling_covariance
from labtui_engine.probing.observer import Observer
from labtui_engine.probing.probe import respond
from labtui_engine.results import Chart, HeatMap, TableView, View
from labtui_engine.spec.lesion import Condition
from labtui_engine.spec.settings import AtlasSettings
from labtui_engine.studies.calibration import calibrate
from labtui_engine.studies.lesion import reading_notes
from labtui_engine.studies.protocol import Findings, Lab
from labtui_engine.studies.trials import LABELS, trials_table

MAPPED = {"d_prime": "d'", "meta_d": "meta-d'", "confidence": "confidence"}
_SHOWN = 10


def study(lab: Lab[AtlasSettings]) -> Findings:
    settings = lab.settings
    lesions = settings.grid(lab.recipe.sites)

    def test(settings: AtlasSettings, conditions: list[Condition], stream: str) -> pd.DataFrame:
        return pd.concat(lab.test(partial(_test, settings, conditions, stream)), ignore_index=True)

    def intact_d_prime(clarity: float) -> "pd.Series[float]":
        return test(_at(lab.settings, clarity), [], "calibration")["d_prime"]

    if settings.intact is not None:
        settings = _at(settings, calibrate(intact_d_prime, settings.intact, (0, 2), "d'").value)
    networks = test(settings, [(lesion,) for lesion in lesions], f"contrast {settings.contrast}")

    intact = networks[networks["lesion"].isna()].set_index("network")
    for name in MAPPED:
        networks[f"{name}_change"] = networks[name] - networks["network"].map(intact[name])
    changes = networks.groupby("lesion", sort=False, dropna=False)[[f"{n}_change" for n in MAPPED]]
    summary = summarise(networks, [*LABELS, "cut"], measures.MEANS)
    summary = summary.join(changes.mean().reset_index(drop=True))
    summary["noise"] = settings.noise
    summary["kind"] = [None, *(lesion.kind for lesion in lesions)]
    summary["severity"] = [None, *(lesion.severity for lesion in lesions)]

    before = summary.iloc[0]
    findings = Findings(
        tables={"summary": summary, "networks": networks},
        views=_views(),
        notes=[
            f"Contrast {settings.contrast:g}, noise {settings.noise:g}, {settings.cut} cut. "
            f"Intact: d' {before['d_prime']:.2f}, meta-d' {before['meta_d']:.2f}, "
            f"confidence {before['confidence']:.2f}.",
            *reading_notes(lab.recipe),
        ],
    )
    if settings.like is not None:
        _match(findings, settings, settings.like, changes.sem().to_numpy()[:, :2] ** 2)
    return findings


def _at(settings: AtlasSettings, clarity: float) -> AtlasSettings:
    """From 0 to 1 the contrast rises. If full contrast is not enough, the noise then falls."""
    contrast, noise = min(clarity, 1.0), settings.noise * min(2 - clarity, 1.0)
    return settings.model_copy(update={"contrast": round(contrast, 3), "noise": round(noise, 3)})


def _test(
    settings: AtlasSettings,
    conditions: list[Condition],
    stream: str,
    observer: Observer,
) -> pd.DataFrame:
    """Only the measures leave the worker; the trials would fill the disk."""
    contrast = settings.contrast
    responses = respond(
        observer, [(), *conditions], contrast, settings.noise, settings.trials, stream
    )
    trials = trials_table({observer.index: responses}, conditions, [contrast], settings.cut)
    return measures.measure(trials, settings.cut, settings.ratings, LABELS)


def _match(
    findings: Findings, settings: AtlasSettings, like: tuple[float, float], variances: np.ndarray
) -> None:
    summary = findings.tables["summary"]
    covariance = sampling_covariance(*like, settings.observer_trials, settings.ratings)
    means = summary[["d_prime", "meta_d"]].to_numpy()
    distance = distances(np.array(like), covariance, means, np.nan_to_num(variances))
    ranked = summary.assign(distance=distance, near=distance < NEAR).sort_values("distance")
    near = ranked[ranked["near"]]
    findings.tables["matches"] = ranked.head(max(len(near), 5)).filter(
        regex="^(lesion|site|distance|near|n|n_flagged|(d_prime|meta_d)(_low|_high)?)$"
    )

    findings.tables["nearest"] = findings.tables["matches"].head(_SHOWN)

    names = near["lesion"].astype(object).fillna("the intact network")
    if near.empty:
        answer = "No lesion is near: even the closest differs by more than sampling error."
    elif len(near) == 1:
        answer = f"One condition is near: {names.iloc[0]}."
    else:
        sites = ", ".join(near["site"].dropna().unique())
        answer = f"{len(near)} conditions are near and cannot be told apart ({sites})."
        answer += " The intact network is one of them." * bool(near["lesion"].isna().any())
    errors = np.sqrt(np.diag(covariance))
    columns = ["lesion", "d_prime", "meta_d", "distance", "near", "n_flagged"]
    if len(near) > _SHOWN:
        title = "Every condition that is near"
        findings.views.append(
            TableView(name="Near", title=title, table="matches", columns=columns, detail=True)
        )
    findings.views.append(
        TableView(
            name="Matches",
            title=f"Nearest to d' {like[0]:g} and meta-d' {like[1]:g}",
            note=f"{answer} With {settings.observer_trials} trials, the observer's standard "
            f"errors are {errors[0]:.2f} and {errors[1]:.2f}; near is a distance under {NEAR:.2f}.",
            table="nearest",
            columns=columns,
        )
    )


def _views() -> list[View]:
    maps = [
        HeatMap(
            name=words,
            title=f"Change in {words}",
            note="sd is the site's own activation SD. A dash marks an undefined value.",
            table="summary",
            rows=["kind", "severity"],
            columns="site",
            value=f"{name}_change",
        )
        for name, words in MAPPED.items()
    ]
    return [
        *maps,
        Chart(
            kind="scatter",
            name="Plot",
            title="meta-d' against d', for every lesion",
            table="summary",
            x="d_prime",
            y="meta_d",
            series=["kind"],
            diagonal=True,
            detail=True,
        ),
        TableView(
            name="Lesions",
            title="Every lesion",
            table="summary",
            columns=["lesion", "d_prime", "meta_d", "m_ratio", "n_flagged"],
            detail=True,
        ),
    ]
