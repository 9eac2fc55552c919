"""Confidence histograms, with correct trials and errors counted apart."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from labtui_engine.arrays import Array


def histogram(panels: pd.DataFrame, bins: Array, is_correct: Array, edges: Array) -> pd.DataFrame:
    """A row for each bin of each panel. Trials with the same row of `panels` share a panel."""
    panel = panels.groupby(list(panels), sort=False, dropna=False).ngroup().to_numpy()
    _, firsts = np.unique(panel, return_index=True)
    size = len(edges) - 1
    counts = np.bincount((panel * size + bins) * 2 + is_correct, minlength=len(firsts) * size * 2)
    return (
        panels.iloc[firsts.repeat(size)]
        .reset_index(drop=True)
        .assign(
            low=np.tile(edges[:-1], len(firsts)),
            high=np.tile(edges[1:], len(firsts)),
            correct=counts[1::2],
            error=counts[::2],
        )
    )


def probability_bins(confidence: Array) -> tuple[Array, Array]:
    """Each value's bin of width 0.05, and the edges of the range that is in use."""
    bins = np.minimum((confidence.astype(float) * 20).astype(np.int64), 19)
    return bins - bins.min(), np.arange(bins.min(), bins.max() + 2) / 20


def added(histograms: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Their sum, with every panel over all of their bins."""
    rows, edges = pd.concat(histograms, ignore_index=True), ["low", "high"]
    labels = [name for name in rows if name not in (*edges, "correct", "error")]
    bins = rows[edges].drop_duplicates().sort_values("low")
    grid = rows[labels].drop_duplicates().merge(bins, how="cross").assign(correct=0, error=0)
    return (
        pd.concat([grid, rows])
        .groupby([*labels, *edges], sort=False, dropna=False)
        .sum()
        .reset_index()
    )
