"""Evidence decoded from every layer, or from z alone, as in Peters et al. (2017) (S13 to S15)."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.metrics import roc_curve

from labtui_engine.arrays import Array
from labtui_engine.measures.groups import means
from labtui_engine.measures.statistics import mean
from labtui_engine.probing.decoder import decode
from labtui_engine.probing.observer import Observer
from labtui_engine.results import Chart, TableView, View
from labtui_engine.spec.webb import DecodingSettings
from labtui_engine.stimuli.display import Display
from labtui_engine.studies.calibration import calibrate_display
from labtui_engine.studies.protocol import Findings, Lab
from labtui_engine.studies.webb.matching import accuracy

FALSE_ALARMS = np.linspace(0, 1, 1001)
LABELS = ["decoder", "predicting", "rule"]
DECODERS = {"whole": "every layer", "z": "z alone"}


def study(lab: Lab[DecodingSettings]) -> Findings:
    settings = lab.settings
    display = Display(1.0, settings.noise)
    contrast = calibrate_display(lab, display, "contrast", accuracy, settings.accuracy, "accuracy")
    display = display._replace(contrast=contrast.value)
    task = partial(_test, settings, display, settings.trials_each(lab.networks))
    areas, curves = (pd.concat(each) for each in zip(*lab.test(task, "decoding"), strict=True))

    area = areas.pivot(
        index="network", columns=["rule", "decoder", "predicting"], values="roc_area"
    )
    gap = area["balance"] - area["congruent"]
    values: dict[str, Any] = {}
    for name in DECODERS:
        choice, confidence = gap[name, "choice"], gap[name, "confidence"]
        values |= {
            f"{name}.choice_gap": choice,
            f"{name}.confidence_gap": confidence,
            f"{name}.interaction": choice - confidence,
        }
    values["whole.half_gap_margin"] = gap["whole", "choice"] / 2 - gap["whole", "confidence"]
    values["extra.interaction"] = values["whole.interaction"] - values["z.interaction"]

    roc = means(curves, [*LABELS, "false_alarms"], ["hits"])
    return Findings(
        tables={"summary": means(areas, LABELS, ["roc_area"]), "networks": areas}
        | {f"roc_{name}": roc[roc["decoder"] == name] for name in DECODERS},
        views=_views(),
        quantities={name: mean(each) for name, each in values.items()} | {"contrast": contrast},
        notes=[f"Contrast {contrast.value:.3f}, noise {settings.noise:g}."],
    )


def _test(
    settings: DecodingSettings, display: Display, trials: int, observer: Observer
) -> tuple[pd.DataFrame, pd.DataFrame]:
    sites = {"whole": observer.cohort.recipe.sites, "z": ("z",)}
    logits, evidence = decode(observer, sites, display, settings.decoder_steps, trials)
    said_s2, confident = logits[:, 0] > 0, expit(logits[:, 1]) > settings.confident
    areas, curves = [], []
    for decoder, (s1, s2) in evidence.items():
        chosen, rejected = np.where(said_s2, [s2, s1], [s1, s2])
        analyses = {
            ("choice", "balance"): _hits(s2 - s1, said_s2),
            ("choice", "congruent"): (_hits(s1, ~said_s2) + _hits(s2, said_s2)) / 2,
            ("confidence", "balance"): _hits(chosen - rejected, confident),
            ("confidence", "congruent"): _hits(chosen, confident),
        }
        for analysis, hits in analyses.items():
            row = dict(zip(LABELS, (decoder, *analysis), strict=True)) | {"network": observer.index}
            areas.append(row | {"roc_area": np.trapezoid(hits, FALSE_ALARMS)})
            curves.append(pd.DataFrame(row | {"false_alarms": FALSE_ALARMS, "hits": hits})[::50])
    return pd.DataFrame(areas), pd.concat(curves)


def _hits(score: Array, is_target: Array) -> Array:
    if is_target.all() or not is_target.any():
        return np.full_like(FALSE_ALARMS, np.nan)
    false_alarms, hits, _ = roc_curve(is_target, score)
    return np.asarray(np.interp(FALSE_ALARMS, false_alarms, hits))


def _views() -> list[View]:
    return [
        TableView(
            name="Areas",
            title="How well decoded evidence predicts the network's choice and confidence",
            note="balance: the evidence for one class less the other's. congruent: its own alone.",
            table="summary",
            columns=[*LABELS, "roc_area"],
            digits=3,
        ),
        *(
            Chart(
                kind="line",
                name=f"ROC {name}",
                title=f"ROC curves, decoding from {words}",
                table=f"roc_{name}",
                x="false_alarms",
                y="hits",
                series=LABELS[1:],
                diagonal=True,
            )
            for name, words in DECODERS.items()
        ),
    ]
