"""The field's measures of metacognition for a batch of count tables, with bootstrap intervals."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from labtui_engine.arrays import Array, Arrays
from labtui_engine.measures.metad import MetaDFit, fit_meta_d
from labtui_engine.measures.type2 import associations, expected_counts

MAIN = ("d_prime", "criterion", "meta_d", "m_ratio", "m_diff")
_TABLES_AT_ONCE = 50_000


def measures(fit: MetaDFit, everything: bool = True) -> Arrays:
    values = {name: getattr(fit, name) for name in MAIN}
    if not everything:
        return values
    for side in ("s1", "s2"):
        values[f"meta_d_{side}"] = getattr(fit, f"meta_d_{side}")
        values[f"m_ratio_{side}"] = values[f"meta_d_{side}"] / fit.d_prime
    ideal = associations(expected_counts(fit.counts + fit.pad, fit.sd_ratio))
    for name, observed in associations(fit.counts).items():
        with np.errstate(all="ignore"):
            ratio = np.where(np.abs(ideal[name]) > 1e-9, observed / ideal[name], np.nan)
        values |= {name: observed, f"{name}_ratio": ratio, f"{name}_diff": observed - ideal[name]}
    return values


def bootstrap(
    counts: Array, seeds: Sequence[int], resamples: int, everything: bool, **model: Any
) -> Arrays:
    """95% percentile intervals. Trials are redrawn within each stimulus, and all is refitted."""
    parts = []
    size = max(1, _TABLES_AT_ONCE // resamples)
    for at in range(0, len(counts), size):
        tables = zip(counts[at : at + size], seeds[at : at + size], strict=True)
        redrawn = np.stack([_resample(table, seed, resamples) for table, seed in tables])
        values = measures(fit_meta_d(redrawn, **model), everything)
        parts.append(
            {
                f"{name}_{end}": _percentile(draws, share)
                for name, draws in values.items()
                for end, share in (("low", 0.025), ("high", 0.975))
            }
        )
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _resample(table: Array, seed: int, resamples: int) -> Array:
    shown = table.sum(axis=-1)
    shares = table / np.where(shown, shown, 1)[:, None]
    return np.random.default_rng(seed).multinomial(
        shown.round().astype(int), shares, (resamples, 2)
    )


def _percentile(draws: Array, share: float) -> Array:
    """Of the defined draws in each row, at the rank (n + 1) * share."""
    some = np.isfinite(draws).any(axis=1)
    ends = np.full(len(draws), np.nan)
    finite = np.where(np.isfinite(draws[some]), draws[some], np.nan)
    ends[some] = np.nanquantile(finite, share, axis=1, method="weibull")
    return ends
