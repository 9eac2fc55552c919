"""Lesions of rising severity, and the one that leaves part of meta-d' (Fig. S17)."""

import numpy as np

from labtui_engine.measures.groups import group_estimate
from labtui_engine.measures.networks import average
from labtui_engine.spec.webb import PartialLossSettings
from labtui_engine.studies import lesion
from labtui_engine.studies.protocol import Findings, Lab


def study(lab: Lab[PartialLossSettings]) -> Findings:
    findings = lesion.study(lab)
    lesioned = findings.tables["overall"].dropna(subset="lesion")
    distance = (lesioned["m_ratio"] - lab.settings.m_ratio).abs().fillna(np.inf)
    nearest = lesioned["lesion"].iloc[distance.argmin()]
    networks = average(findings.tables["networks"], ["lesion"])
    for name in ("m_ratio", "d_prime"):
        estimate = group_estimate(networks[networks["lesion"] == nearest], name)
        findings.quantities[f"nearest.{name}"] = estimate
    findings.notes.append(f"The M-ratio is nearest to {lab.settings.m_ratio:g} after {nearest}.")
    figure = lesion.by_severity(findings, "Gain")
    findings.views = [figure, *lesion.in_brief(findings.views, "Summary")]
    return findings
