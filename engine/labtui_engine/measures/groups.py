"""Means over observers in each condition, and differences between conditions."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from labtui_engine.arrays import Array
from labtui_engine.measures.statistics import (
    Bootstrap,
    Estimate,
    independent_difference,
    mean,
    p_value,
    ratio_of_means,
)

_EVERY_PAIR_UP_TO = 6
_ANOVA = ("F", "df_levels", "df_error", "p_anova")


def means(table: pd.DataFrame, by: list[str], measures: Iterable[str]) -> pd.DataFrame:
    """Over the observers in each group, with intervals, and the number of flagged fits if any."""
    rows = []
    for key, group in table.groupby(by, sort=False, dropna=False):
        row: dict[str, Any] = dict(zip(by, key, strict=True))
        row |= {name: int(group[name].sum()) for name in ("n", "n_flagged") if name in group}
        for name in measures:
            row |= group_estimate(group, name).columns(name)
        rows.append(row)
    return pd.DataFrame(rows)


def summarise(fits: pd.DataFrame, by: list[str], measures: Sequence[str]) -> pd.DataFrame:
    """With the M-ratio: mean meta-d' over mean d', which no weak d' upsets."""
    return means(fits, by, dict.fromkeys([*measures, "m_ratio"]))


def by_condition(networks: pd.DataFrame, measure: str, column: str, order: Sequence[str]) -> Array:
    """With the axes (network, condition), for the conditions that `column` names."""
    return networks.pivot(index="network", columns=column, values=measure)[list(order)].to_numpy()


def resampled(fits: pd.DataFrame, measure: str) -> Bootstrap:
    if measure.startswith("m_ratio"):
        meta_d = fits[measure.replace("m_ratio", "meta_d")]
        return ratio_of_means(meta_d, fits["d_prime"].where(meta_d.notna()))
    return Bootstrap.of_mean(fits[measure])


def group_estimate(fits: pd.DataFrame, measure: str) -> Estimate:
    if measure.startswith("m_ratio"):
        return resampled(fits, measure).estimate()
    return mean(fits[measure])


def paired_difference(before: pd.DataFrame, after: pd.DataFrame, measure: str) -> Estimate:
    """The two tables have the same observers in the same order."""
    if measure == "m_ratio":
        return (resampled(after, measure) - resampled(before, measure)).estimate()
    return mean(after[measure].to_numpy() - before[measure].to_numpy())


def repeated_measures(values: Array) -> dict[str, float]:
    """A one-way ANOVA, on values with the axes (observer, level)."""
    from statsmodels.stats.anova import AnovaRM

    values = values[np.isfinite(values).all(1)]
    if len(values) < 2 or not np.ptp(np.diff(values), axis=0).any():
        return dict.fromkeys(_ANOVA, np.nan)
    observer, level = np.indices(values.shape).reshape(2, -1)
    table = pd.DataFrame({"observer": observer, "level": level, "value": values.ravel()})
    (test,) = AnovaRM(table, "value", "observer", ["level"]).fit().anova_table.to_numpy()
    return dict(zip(_ANOVA, test, strict=True))


def _pairs(factors: pd.DataFrame) -> list[tuple[str, str]]:
    """Every pair of a few conditions. Of many, each against the first level of each factor."""
    if len(factors) <= _EVERY_PAIR_UP_TO:
        return list(combinations(factors.index, 2))
    named = dict(zip(map(tuple, factors.to_numpy()), factors.index, strict=True))
    baselines = (
        (named.get((*levels[:at], first, *levels[at + 1 :])), name)
        for at, first in enumerate(factors.iloc[0])
        for levels, name in named.items()
    )
    return [(baseline, name) for baseline, name in baselines if baseline not in (None, name)]


def compare_conditions(
    fits: pd.DataFrame, factors: pd.DataFrame, measures: Sequence[str]
) -> pd.DataFrame:
    """`factors` holds, by condition, the values that formed it.

    A comparison is paired if at least half of the smaller group is in both, and then on those
    subjects alone. Otherwise it is Welch's test, without any who are in both.
    """
    groups = {str(name): g.set_index("subject") for name, g in fits.groupby("condition")}
    pairs = _pairs(factors[factors.index.isin(groups)]) if len(groups) > 1 else []
    rows = []
    for first, second in pairs:
        a, b = groups[first], groups[second]
        both = a.index.intersection(b.index)
        paired = 2 * len(both) >= min(len(a), len(b))
        a, b = (each.loc[both] if paired else each.drop(both) for each in (a, b))
        if min(len(a), len(b)) < 2:
            continue
        flagged = a["n_flagged"] | b["n_flagged"] if paired else pd.concat([a, b])["n_flagged"]
        for measure in measures:
            if paired:
                difference = paired_difference(a, b, measure)
            else:
                difference = independent_difference(*(group_estimate(g, measure) for g in (a, b)))
            rows.append(
                {"from": first, "to": second, "measure": measure}
                | {"design": "paired" if paired else "between"}
                | difference.columns("difference")
                | {"p": p_value(difference), "n": len(flagged), "n_flagged": int(flagged.sum())}
            )
    return pd.DataFrame(rows)
