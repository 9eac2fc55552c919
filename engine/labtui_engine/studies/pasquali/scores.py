"""From wagers in the common table of trials to measures for each network and for a cohort."""

import numpy as np
import pandas as pd

from labtui_engine.measures import networks as measures
from labtui_engine.measures import wagers
from labtui_engine.measures.groups import means
from labtui_engine.measures.histograms import histogram
from labtui_engine.measures.statistics import Estimate, bootstrap
from labtui_engine.measures.wagers import CELLS
from labtui_engine.results import Histogram, TableView

RATES = ["accuracy", "advantageous", "high"]
TWO_CLASSES = ["hits", "correct_rejections", *measures.MEANS, "m_ratio"]


def labelled(trials: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """With a `condition` for each combination of `by`."""
    trials = trials.reset_index(drop=True).astype(dict.fromkeys(by, "category"))
    group = trials.groupby(by, sort=False, dropna=False).ngroup()
    firsts = trials[by][~group.duplicated()].astype(object).fillna("intact")
    names = pd.Index([" ".join(values) for values in firsts.to_numpy()])
    return trials.assign(condition=pd.Categorical.from_codes(group, names))


def by_network(trials: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    stimulus, decision, is_high = (
        trials[name].to_numpy(bool) for name in ("stimulus", "decision", "confidence")
    )
    is_correct, groups = stimulus == decision, list(measures.cells(trials))
    tables = np.array([wagers.cells(is_correct[rows], is_high[rows]) for rows in groups])
    scores = pd.DataFrame(dict(zip(CELLS, tables.T, strict=True)) | wagers.rates(tables))
    if stimulus.all():
        labels = trials.iloc[[rows[0] for rows in groups]][[*by, "observer"]]
        labels = labels.reset_index(drop=True).rename(columns={"observer": "network"})
        scores = scores.assign(n=1, n_flagged=0, n_trials=len(groups[0]), cut="own")
        return labels.join(scores.assign(**dict.fromkeys(TWO_CLASSES, np.nan)))

    for name, shown in (("hits", stimulus), ("correct_rejections", ~stimulus)):
        scores[name] = [100 * is_correct[rows][shown[rows]].mean() for rows in groups]
    two_levels = trials.assign(evidence=decision - 0.5, confidence_logit=is_high - 0.5)
    return measures.measure(two_levels, "own", 2, by).join(scores)


def summary(networks: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    groups = networks.groupby(by, sort=False, dropna=False)
    pooled = pd.DataFrame(type_2_d_prime(group).columns("type_2_d_prime") for _, group in groups)
    return means(networks, by, [*CELLS, *RATES, *TWO_CLASSES]).join(pooled)


def type_2_d_prime(networks: pd.DataFrame) -> Estimate:
    """Of the mean table, as for the paper's: a single network can have too few errors."""
    trials = int(networks["n_trials"].sum())
    return bootstrap(lambda t: wagers.type_2_d_prime(t, trials), networks[CELLS].to_numpy())


def wager_histogram(trials: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    is_correct = (trials["decision"] == trials["stimulus"]).to_numpy()
    counts = histogram(trials[by], trials["confidence"].to_numpy(), is_correct, np.arange(3))
    bins = np.where(counts["low"], "high", "low")
    return counts.drop(columns=["low", "high"]).assign(bin=bins)


def cells_view(*labels: str, table: str = "summary") -> TableView:
    return TableView(
        name="Wagers",
        title="Wagers and answers, in percent of trials",
        note="Means with 95% intervals over networks.",
        table=table,
        columns=[*labels, *CELLS],
        digits=1,
    )


def rates_view(*labels: str, table: str = "summary") -> TableView:
    return TableView(
        name="Advantage",
        title="Accuracy, and how well the wagers follow it",
        note="Advantageous wagers are high and correct, or low and wrong. Always wagering high "
        "would make them equal the accuracy, so read them beside type-2 d'.",
        table=table,
        columns=[*labels, "accuracy", "advantageous", "type_2_d_prime"],
    )


def meta_d_view(*labels: str) -> TableView:
    return TableView(
        name="meta-d'",
        title="meta-d', with the wager as a rating of two levels",
        note="These networks make few false alarms or none, so most fits rest on the padding.",
        table="summary",
        columns=[*labels, "d_prime", "meta_d", "n_flagged"],
        detail=True,
    )


def histogram_view(*labels: str, detail: bool) -> Histogram:
    return Histogram(
        name="Histogram",
        title="Wagers, pooled over networks",
        table="confidence",
        panels=list(labels),
        detail=detail,
    )
