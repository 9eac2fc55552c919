"""Measures of networks' trials, whose evidence can be cut and whose confidence can be binned."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.special import logit, ndtri

from labtui_engine.arrays import Array
from labtui_engine.measures.counts import quantile_ratings, tabulate
from labtui_engine.measures.metad import fit_meta_d
from labtui_engine.measures.type2 import continuous_roc_area

CELL = ["condition", "observer"]
MEANS = ["d_prime", "meta_d", "confidence", "roc_area", "accuracy_own_cut", "d_prime_own_cut"]


def cells(trials: pd.DataFrame) -> Iterator[Array]:
    """The rows of each condition and observer, in order of first appearance."""
    cell = trials.groupby(CELL, sort=False).ngroup().to_numpy()
    yield from np.split(cell.argsort(kind="stable"), np.bincount(cell).cumsum()[:-1])


def decide(trials: pd.DataFrame, cut: str) -> Array:
    """Whether each trial is answered S2, at the network's own cut or at its cell's median."""
    evidence = trials["evidence"].to_numpy(float)
    threshold = np.zeros_like(evidence)
    if cut == "median":
        for rows in cells(trials):
            threshold[rows] = np.median(evidence[rows])
    return evidence >= threshold


def rate(trials: pd.DataFrame, n_ratings: int, column: str = "confidence_logit") -> Array:
    """Ratings from 0, at the quantiles of each cell's confidence."""
    confidence = trials[column].to_numpy()
    rating = np.empty(len(trials), dtype=np.int64)
    for rows in cells(trials):
        rating[rows] = quantile_ratings(confidence[rows], n_ratings)
    return rating


def measure(trials: pd.DataFrame, cut: str, n_ratings: int, labels: Sequence[str]) -> pd.DataFrame:
    """A row for each condition and network, which begins with the columns `labels`."""
    stimulus, logits = trials["stimulus"].to_numpy(), trials["confidence_logit"].to_numpy()
    confidence, decision, own = (
        trials["confidence"].to_numpy(),
        decide(trials, cut),
        decide(trials, "own"),
    )
    cell, firsts, measured = np.empty(len(trials), dtype=np.int64), [], []
    for index, rows in enumerate(cells(trials)):
        cell[rows] = index
        firsts.append(rows[0])
        measured.append(
            {
                "confidence": confidence[rows].mean(dtype=float),
                "roc_area": continuous_roc_area(logits[rows], decision[rows] == stimulus[rows]),
                "accuracy_own_cut": np.mean(own[rows] == stimulus[rows]),
                "d_prime_own_cut": plain_d_prime(stimulus[rows], own[rows]),
            }
        )
    fit = fit_meta_d(tabulate(cell, stimulus, decision, rate(trials, n_ratings), n_ratings))
    table = trials.iloc[firsts][[*labels, "observer"]].reset_index(drop=True)
    table = table.rename(columns={"observer": "network"}).assign(
        cut=cut,
        n=1,
        n_flagged=fit.flagged.astype(int),
        n_trials=fit.n_trials.astype(int),
        d_prime=fit.d_prime,
        meta_d=fit.meta_d,
        m_ratio=fit.m_ratio,
        flags=fit.flags,
    )
    return table.join(pd.DataFrame(measured))


def fixed_counts(stimulus: Array, decision: Array, confidence_logit: Array) -> Array:
    """The count table with four ratings, whose edges are at 0.625, 0.75 and 0.875."""
    rating = np.searchsorted(logit([0.625, 0.75, 0.875]), confidence_logit, side="right")
    table: Array = tabulate(np.zeros(len(stimulus)), stimulus, decision, rating, 4)[0]
    return table


def plain_d_prime(stimulus: Array, decision: Array) -> float:
    """Without padding: a rate of 0 or 1 moves by half a trial."""
    shown = np.bincount(stimulus, minlength=2)
    z_false_alarm, z_hit = ndtri(np.clip(np.bincount(stimulus, decision), 0.5, shown - 0.5) / shown)
    return float(z_hit - z_false_alarm)


def average(networks: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Each network's mean over the conditions that `by` does not tell apart."""
    groups = networks.groupby([*by, "network"], sort=False, dropna=False)
    return groups[MEANS].mean().join(groups[["n", "n_flagged"]].max()).reset_index()
