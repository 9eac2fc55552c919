"""Single units of an agent's last layer, as if recorded in area LIP (Fig. 8, S11, S12)."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from scipy.stats import ttest_ind_from_stats

from labtui_engine.arrays import Array
from labtui_engine.measures.groups import means
from labtui_engine.measures.planes import r_squared
from labtui_engine.measures.statistics import mean
from labtui_engine.probing.observer import Observer
from labtui_engine.probing.recording import Recording
from labtui_engine.results import Chart, Row, TableView, View
from labtui_engine.spec.webb import UnitSettings
from labtui_engine.studies.protocol import Findings, Lab
from labtui_engine.studies.webb.components import fit_plane, plane_findings

TRIALS = {"t_in": "preferred choice", "opt_out": "opt out", "t_opp": "other choice"}
SHARES = {
    "both_types": "have units for the decision and units for opting out",
    "ordered": "order preferred choice > opt out > other choice",
}


def study(lab: Lab[UnitSettings]) -> Findings:
    task = partial(_test, lab.settings.selectivity, lab.settings.trials_each(lab.networks))
    fits, points, units = zip(*lab.test(task), strict=True)
    findings = plane_findings(list(fits), points[0])
    networks = findings.tables["networks"]
    shares = {name: mean(networks[name]) for name in SHARES}
    findings.quantities |= {f"share.{name}": share for name, share in shares.items()}
    activity = networks.rename(columns=TRIALS)[list(TRIALS.values())]
    findings.tables |= {
        "shares": pd.DataFrame(
            {"networks": SHARES[n]} | shares[n].columns("share") for n in SHARES
        ),
        "activity": means(
            activity.melt(var_name="trials", value_name="activity"), ["trials"], ["activity"]
        ),
        "units": units[0],
    }
    findings.views += _views()
    return findings


def _test(
    selectivity: float, trials: int, observer: Observer
) -> tuple[Row, pd.DataFrame, pd.DataFrame]:
    plane, seen, fits, points = fit_plane(observer, trials)
    p_s2 = (expit(seen.evidence) * seen.confidence).clip(1e-8, 1 - 1e-8)
    decision, opting = r_squared(seen.z, logit(p_s2)), r_squared(seen.z, seen.confidence_logit)

    # As published, a trial counts for the likelier choice even if the agent opts out of it.
    activity = pd.DataFrame((seen.z - seen.z.min(0)) / seen.z.var())
    choices = pd.DataFrame([activity[seen.decision == choice].mean() for choice in (0, 1)])
    units = pd.DataFrame(
        {
            "unit": np.where(decision > opting, "decision", "opt-out"),
            "decision_r2": decision,
            "opt_out_r2": opting,
            "selectivity": decision - opting,
            "angle": np.degrees(np.arctan2(*plane.loadings[::-1])) % 360,
            "t_in": choices.max(),
            "opt_out": activity[seen.opted_out].mean(),
            "t_opp": choices.min(),
        }
    )
    units["ordered"] = _ordered(activity, seen, choices.idxmax().to_numpy())
    deciders = units[units["unit"] == "decision"]
    above = mean(deciders["t_in"] - deciders["opt_out"])
    below = mean(deciders["opt_out"] - deciders["t_opp"])
    ends = units["selectivity"].min(), units["selectivity"].max()
    fits |= {name: deciders[name].mean() for name in TRIALS} | {
        "decision_units": len(deciders),
        "ordered_units": deciders["ordered"].sum(),
        "both_types": bool(ends[0] < -selectivity and ends[1] > selectivity),
        "ordered": above.low > 0 and below.low > 0,
    }
    return fits, points, units.sort_values("unit")


def _ordered(activity: pd.DataFrame, seen: Recording, preferred: Array) -> Array:
    """Whether t-tests over trials put each unit's opt-outs between its two choices."""
    s1, s2, opted_out = (
        (*activity[trials].agg(["mean", "std"]).to_numpy(), trials.sum())
        for trials in (seen.decision == 0, seen.decision == 1, seen.opted_out)
    )
    with np.errstate(all="ignore"):
        (t1, p1), (t2, p2) = (ttest_ind_from_stats(*each, *opted_out) for each in (s1, s2))
    sign = np.where(preferred, 1, -1)
    return np.asarray((p1 < 0.05) & (p2 < 0.05) & (sign * t1 < 0) & (sign * t2 > 0))


def _views() -> list[View]:
    scatter = partial(Chart, kind="scatter", table="units", series=["unit"])
    return [
        TableView(
            name="Shares",
            title="The share of networks whose units behave as in area LIP",
            note="An order counts if both paired t-tests over decision units give p < 0.05.",
            table="shares",
            columns=["networks", "share"],
        ),
        scatter(
            name="Units",
            title="What each unit of the first network codes",
            x="decision_r2",
            y="opt_out_r2",
        ),
        Chart(
            kind="bars",
            name="Activity",
            title="Normalised activity of decision units",
            table="activity",
            x="trials",
            y="activity",
        ),
        scatter(
            name="Angles",
            title="Each unit's selectivity, by the angle of its loadings on PC1 and PC2",
            x="angle",
            y="selectivity",
            detail=True,
        ),
    ]
