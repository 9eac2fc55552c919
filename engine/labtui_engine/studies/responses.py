"""meta-d' for each response, with S1 at one contrast and S2 at several.

`measured` has the axes (network, condition, measure).
"""

import numpy as np
import pandas as pd

from labtui_engine.arrays import Array
from labtui_engine.measures.metad import MetaDFit
from labtui_engine.measures.statistics import Estimate, mean
from labtui_engine.results import Chart, TableView

RESPONSES = {"meta_d_s1": 'says "S1"', "meta_d_s2": 'says "S2"'}
MEASURES = ["d_prime", "meta_d", *RESPONSES]


def measures_of(fit: MetaDFit) -> Array:
    return np.stack([getattr(fit, name) for name in MEASURES], axis=-1)


def crossover(measured: Array) -> dict[str, Estimate]:
    """Each network's slopes, and S1 less S2 at the two ends."""
    (s1, s2), gaps = slopes(measured).T, measured[..., 2] - measured[..., 3]
    values = {"s1_slope": s1, "s2_slope": s2, "first_gap": gaps[:, 0], "last_gap": gaps[:, -1]}
    return {name: mean(each) for name, each in values.items()}


def slopes(measured: Array) -> Array:
    """Of meta-d' on d', with the axes (network, response)."""
    centred = measured[..., :1] - measured[..., :1].mean(1, keepdims=True)
    with np.errstate(invalid="ignore"):
        return np.asarray((centred * measured[..., 2:]).sum(1) / np.square(centred).sum(1))


def conditions_view(*labels: str, note: str) -> TableView:
    return TableView(
        name="Conditions",
        title="meta-d' for each response, as the contrast of S2 rises",
        note=note,
        table="summary",
        columns=[*labels, "contrast", "d_prime", *RESPONSES, "n_flagged"],
    )


def curves_view(*labels: str, name: str, title: str, table: str) -> Chart:
    return Chart(
        kind="line",
        name=name,
        title=f"meta-d' against d', {title}",
        table=table,
        x="d_prime",
        y="meta_d",
        series=[*labels, "response"],
        diagonal=True,
    )


def networks_view(*labels: str) -> TableView:
    return TableView(
        name="Networks",
        title="Each network",
        table="networks",
        columns=[*labels, "network", "condition", *MEASURES, "n_flagged"],
        detail=True,
    )


def as_rows(observer: str, measured: Array) -> pd.DataFrame:
    network, condition = np.indices(measured.shape[:2]).reshape(2, -1)
    labels = pd.DataFrame({"observer": observer, "network": network, "condition": condition + 1})
    return labels.join(pd.DataFrame(measured.reshape(len(labels), -1), columns=MEASURES))


def curves_of(summary: pd.DataFrame) -> pd.DataFrame:
    return pd.concat(
        summary[["observer", "d_prime"]].assign(
            response=response,
            **{f"meta_d{end}": summary[name + end] for end in ("", "_low", "_high")},
        )
        for name, response in RESPONSES.items()
    )
