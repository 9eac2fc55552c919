"""TMS to V1, as noise in the first layer: confidence against d' (Fig. 9a)."""

import numpy as np
import pandas as pd

from labtui_engine.measures.statistics import mean
from labtui_engine.results import Chart
from labtui_engine.spec.webb import EarlyNoiseSettings
from labtui_engine.studies import lesion
from labtui_engine.studies.protocol import Findings, Lab


def study(lab: Lab[EarlyNoiseSettings]) -> Findings:
    findings = lesion.study(lab)
    networks = findings.tables["networks"]
    intact, lesioned = (
        {
            name: networks[rows].pivot(index="network", columns="contrast", values=name).to_numpy()
            for name in ("d_prime_own_cut", "confidence")
        }
        for rows in (networks["lesion"].isna(), networks["lesion"] == lab.settings.claimed)
    )
    d_prime, confidence = (lesioned[name] - intact[name] for name in intact)

    # Each network's intact curve, read where the lesion leaves its d'.
    expected = [
        np.interp(at, np.sort(d), sure[np.argsort(d)], np.nan, np.nan)
        for at, d, sure in zip(lesioned["d_prime_own_cut"], *intact.values(), strict=True)
    ]
    excess = pd.DataFrame(lesioned["confidence"] - expected).mean(axis=1)
    findings.quantities |= {
        # d' falls at every contrast but the faintest if it falls at the least clear of them.
        "weakest.d_prime": max(map(mean, d_prime.T[1:]), key=lambda change: change.high),
        "faintest.confidence": mean(confidence[:, 0]),
        "matched.confidence": mean(excess),
    }
    figure = Chart(
        kind="line",
        name="Curves",
        title="Confidence against d', with a point for each contrast",
        table="summary",
        x="d_prime_own_cut",
        y="confidence",
        series=["lesion"],
    )
    findings.views = [figure, *lesion.in_brief(findings.views, "Own cut")]
    return findings
