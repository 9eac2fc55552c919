"""The two dimensions of the learned representation, and the bias in them (Fig. 7, S8 to S10)."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit

from labtui_engine.errors import InputError
from labtui_engine.measures.evidence import separation_and_spread
from labtui_engine.measures.groups import means
from labtui_engine.measures.histograms import histogram
from labtui_engine.measures.planes import Plane
from labtui_engine.measures.statistics import Estimate, mean
from labtui_engine.probing.observer import Observer
from labtui_engine.probing.recording import Recording, record
from labtui_engine.results import Histogram, Row, TableView, View
from labtui_engine.spec.webb import GeometrySettings
from labtui_engine.stimuli.display import Display
from labtui_engine.studies.protocol import Findings, Lab
from labtui_engine.studies.webb.components import fit_plane, plane_findings
from labtui_engine.studies.webb.maps import evidence_map, map_view, mean_map
from labtui_engine.studies.webb.matching import CONDITIONS, compare, match_accuracy, match_d_primes

MEASURES = {
    "accuracy": "accuracy",
    "confidence": "confidence",
    "pc1_size": "size of PC1",
    "pc2": "PC2",
    "output": "rectified decision output",
    "separation": "separation on PC1",
    "spread": "SD on PC1",
}


def study(lab: Lab[GeometrySettings]) -> Findings:
    settings, noise = lab.settings, lab.settings.noises[1]
    extremes = {"faint": Display(0.1, noise), "bright": Display(1.0, noise)}
    displays = match_accuracy(lab).displays | extremes
    try:
        first, _, last = match_d_primes(lab, settings.d_primes, noise)[0]
        ends, notes = {"S2 faint,": first, "S2 bright,": last}, []
    except InputError as error:  # no claim rests on these
        ends, notes = {}, [f"The ends of the dissociation are left out, since {error}."]
    task = partial(_test, settings, settings.trials_each(lab.networks), displays, ends)
    fits, points, rows, maps, components = zip(*lab.test(task), strict=True)

    findings = plane_findings(list(fits), points[0])
    conditions = pd.concat(rows, ignore_index=True)
    matched = conditions[conditions["evidence"].isin(CONDITIONS)]
    findings.quantities |= compare(matched, list(MEASURES), settings.accuracy)
    spread = conditions.pivot(index="network", columns="evidence", values="spread")
    findings.quantities["contrast.spread"] = mean(spread["bright"] - spread["faint"])
    findings.tables |= {
        "bias": _bias_table(findings.quantities),
        "conditions": means(conditions, ["evidence"], MEASURES),
        "maps": mean_map(list(maps)),
    }
    if ends:
        pooled = pd.concat([table for each in components for table in each], ignore_index=True)
        findings.tables |= {name: _distribution(pooled, name) for name in ("pc1_size", "pc2")}
    findings.views += [view for view in _views() if ends or not isinstance(view, Histogram)]
    findings.notes += notes
    return findings


def _test(
    settings: GeometrySettings,
    trials: int,
    displays: dict[str, Display],
    ends: dict[str, Display],
    observer: Observer,
) -> tuple[Row, pd.DataFrame, pd.DataFrame, pd.DataFrame, list[pd.DataFrame]]:
    plane, _, fits, points = fit_plane(observer, trials)
    rows = []
    for name, display in displays.items():
        seen = record(observer, display, trials, "test")
        separation, spread = separation_and_spread(plane.project(seen.z)[0], seen.stimulus)
        rows.append(
            {"network": observer.index, "evidence": name}
            | {"accuracy": seen.is_correct.mean(), "confidence": seen.confidence.mean()}
            | {"separation": separation, "spread": spread}
            | _position(plane, seen)
        )
    components = []
    for name, display in ends.items():
        seen = record(observer, display, trials, "ends")
        pc1, pc2 = plane.project(seen.z)
        response = np.array(['says "S1"', 'says "S2"'])[seen.decision]
        columns = {"pc1_size": abs(pc1), "pc2": pc2, "is_correct": seen.is_correct}
        table = pd.DataFrame({"condition": name, "response": response} | columns)
        components.append(table.sort_values("response"))
    cells = evidence_map(settings.grid, observer, partial(_position, plane))
    return fits, points, pd.DataFrame(rows), cells, components


def _position(plane: Plane, seen: Recording) -> dict[str, float]:
    pc1, pc2 = plane.project(seen.z)
    output = expit(np.abs(seen.evidence)).mean(dtype=float)
    return {"pc1_size": np.abs(pc1).mean(), "pc2": pc2.mean(), "output": output}


def _bias_table(quantities: dict[str, Estimate]) -> pd.DataFrame:
    return pd.DataFrame(
        {"quantity": words}
        | {side: quantities[f"{side}.{name}"].value for side in CONDITIONS}
        | quantities[f"change.{name}"].columns("change")
        for name, words in MEASURES.items()
    )


def _distribution(trials: pd.DataFrame, component: str) -> pd.DataFrame:
    """Pooled over networks; the outer bins take the last 1% on each side."""
    values = trials[component].to_numpy()
    edges = np.linspace(np.quantile(values, 0.01), np.quantile(values, 0.99), 11)
    bins = np.searchsorted(edges[1:-1], values)
    panels = trials[["condition", "response"]]
    return histogram(panels, bins, trials["is_correct"].to_numpy(), edges)


def _views() -> list[View]:
    return [
        TableView(
            name="Bias",
            title="The representation at low and high positive evidence",
            table="bias",
            columns=["quantity", *CONDITIONS, "change"],
            digits=3,
        ),
        *(
            map_view(f"Map {at}", f"Mean {MEASURES[name]}", name, detail=True)
            for at, name in enumerate(("pc1_size", "pc2", "output"), start=1)
        ),
        *(
            Histogram(
                name=f"Ends {at}",
                title=f"The distribution of {MEASURES[name]} at the ends of the dissociation",
                table=name,
                panels=["condition", "response"],
                detail=True,
            )
            for at, name in enumerate(("pc1_size", "pc2"), start=1)
        ),
    ]
