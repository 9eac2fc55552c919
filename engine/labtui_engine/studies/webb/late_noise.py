"""TMS to dlPFC, as noise in the layer that both heads read (Fig. 9b, S16)."""

import numpy as np
import pandas as pd

from labtui_engine.measures.metad import fit_meta_d
from labtui_engine.measures.networks import average
from labtui_engine.measures.simulate import THEORY_SIZE, shared_noise_counts
from labtui_engine.measures.statistics import largest_miss, mean
from labtui_engine.results import TableView
from labtui_engine.spec.webb import LateNoiseSettings
from labtui_engine.studies import lesion
from labtui_engine.studies.protocol import Findings, Lab

MEASURES = ("d_prime", "meta_d")


def study(lab: Lab[LateNoiseSettings]) -> Findings:
    findings, theory = lesion.study(lab), lab.settings.theory
    networks = average(findings.tables["networks"], ["lesion"])
    deficit = (networks["d_prime"] - networks["meta_d"]).to_numpy()
    lesioned = networks["lesion"] == lab.settings.claimed

    (observers, trials), rng = THEORY_SIZE, lab.rng("detection theory")
    fit = fit_meta_d(
        [[shared_noise_counts(sd, trials, rng) for sd in theory.noises] for _ in range(observers)]
    )
    misses = np.hstack([getattr(fit, name) - getattr(theory, name) for name in MEASURES])
    findings.quantities |= {
        "excess_loss": mean(deficit[lesioned] - deficit[networks["lesion"].isna()]),
        "largest_miss": largest_miss(misses),
    }
    findings.tables["theory"] = pd.DataFrame(
        {"noise": theory.noises}
        | {name: getattr(fit, name).mean(0) for name in MEASURES}
        | {f"{name}_expected": getattr(theory, name) for name in MEASURES}
    )
    control = TableView(
        name="Theory",
        title="A detection-theory observer whose choice and confidence share their noise",
        table="theory",
        columns=["noise", *(name + end for name in MEASURES for end in ("", "_expected"))],
    )
    figure = lesion.by_severity(findings, "Noise")
    findings.views = [figure, control, *lesion.in_brief(findings.views, "Summary")]
    return findings
