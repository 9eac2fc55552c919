"""Fit each observer and condition, whether they are people or networks."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from labtui_engine.arrays import Array
from labtui_engine.errors import InputError
from labtui_engine.measures import battery
from labtui_engine.measures.counts import by_accuracy, tabulate
from labtui_engine.measures.flags import legend
from labtui_engine.measures.groups import compare_conditions, summarise
from labtui_engine.measures.metad import fit_meta_d
from labtui_engine.measures.type2 import roc_points
from labtui_engine.reading.conditions import with_groups
from labtui_engine.reading.trials import Trials
from labtui_engine.seeds import derive
from labtui_engine.spec.fitting import FitOptions
from labtui_engine.studies.observer_views import views
from labtui_engine.studies.protocol import Findings

MOST_REFITTED_CELLS = 4 * 10**8


class Observers(NamedTuple):
    labels: pd.DataFrame
    """For each table, its subject and condition."""
    counts: Array
    rating_names: list[str]
    facts: dict[str, str]
    groups: pd.DataFrame = pd.DataFrame()
    bins: pd.DataFrame | None = None


def count(trials: Trials) -> Observers:
    table = trials.table
    first_seen = pd.factorize(table["observer"])[0]
    cell = table.groupby([first_seen, table["condition"].cat.codes]).ngroup().to_numpy()
    stimulus, decision, rating = (table[c].to_numpy() for c in ("stimulus", "decision", "rating"))
    counts = tabulate(cell, stimulus, decision, rating - 1, len(trials.rating_names))
    labels = table[["observer", "condition"]].groupby(cell).first()
    labels = labels.rename(columns={"observer": "subject"})
    labels["condition"] = pd.Categorical(labels["condition"], trials.groups.index)
    observers = Observers(labels, counts, trials.rating_names, trials.facts, trials.groups)
    if not trials.binned:
        return observers

    ends = table.groupby([cell, "rating"])["confidence"].agg(lowest="min", highest="max", n="size")
    bins = labels[["subject", "condition"]].join(ends.reset_index("rating"))
    starts = ", ".join(f"{edge:.4g}" for edge in bins.groupby("rating")["lowest"].median())
    whose = "" if len(labels) == 1 else " (medians; the table `bins` has each fit's)"
    edges = f"{trials.facts['confidence']}, starting at {starts}{whose}"
    return observers._replace(facts=trials.facts | {"confidence": edges}, bins=bins)


def analyse(observers: Observers, options: FitOptions) -> Findings:
    labels, counts = observers.labels, observers.counts
    if counts.size * options.resamples > MOST_REFITTED_CELLS:
        most = MOST_REFITTED_CELLS // counts.size
        raise InputError(f"that many refits is past the limit; use --resamples {most} or fewer")
    model = options.model_dump(include={"pad", "sd_ratio", "criterion"})
    fit = fit_meta_d(counts, **model)
    values = battery.measures(fit)
    measured = {"n_trials": fit.n_trials.round().astype(int), **values}
    if options.resamples:
        names = labels[["subject", "condition"]].astype(str).to_numpy()
        seeds = [derive(options.seed, *each) for each in names]
        measured |= battery.bootstrap(counts, seeds, options.resamples, options.all, **model)
    measured |= {"flags": fit.flags, "n": np.ones(len(counts), int), "n_flagged": fit.flagged * 1}
    fits = labels.join(pd.DataFrame(measured))

    included = ~fit.flagged if options.exclude_flagged else np.ones(len(fits), dtype=bool)
    if not included.any():
        raise InputError("every fit is flagged; leave out --exclude-flagged to see why")
    grouped = fits[included].sort_values("condition", kind="stable")
    overall = summarise(grouped, ["condition"], list(values))
    facts = observers.facts | {"fit": _method(options, fit.pad, int((~included).sum()))}
    tables = {
        "reading": pd.DataFrame({"item": list(facts), "value": list(facts.values())}),
        "fits": with_groups(fits.drop(columns=["n", "n_flagged"]), observers.groups),
        "overall": overall,
        "comparisons": compare_conditions(
            grouped, observers.groups, ["d_prime", "meta_d", "m_ratio"]
        ),
        "flags": pd.DataFrame(legend(fit.flags)),
        "counts": _cells(labels, counts),
        **_by_rating(grouped["condition"], counts[grouped.index], observers.rating_names),
    }
    if observers.bins is not None:
        tables["bins"] = observers.bins
    return Findings(tables, views(tables, options))


def _method(options: FitOptions, pad: float, excluded: int) -> str:
    parts = [
        f"pad {pad:.4g} a cell",
        "equal variances" if options.sd_ratio == 1 else f"SD ratio {options.sd_ratio:g}",
        "c/d' held" if options.criterion == "relative" else "c held (HMeta-d)",
        "no sqrt(2) for two intervals",
    ]
    if options.resamples:
        parts.append(f"95% intervals from {options.resamples:,} resamples, seed {options.seed}")
    if options.exclude_flagged:
        parts.append(f"{excluded} flagged fits left out of the groups")
    return ", ".join(parts)


def _cells(labels: pd.DataFrame, counts: Array) -> pd.DataFrame:
    """The count tables, a row for each stimulus, with cells named by answer and rating."""
    rising = range(1, counts.shape[-1] // 2 + 1)
    names = [*(f"S1:{r}" for r in reversed(rising)), *(f"S2:{r}" for r in rising)]
    whole = counts.astype(int) if (counts % 1 == 0).all() else counts
    rows = labels.loc[labels.index.repeat(2), ["subject", "condition"]].reset_index(drop=True)
    rows["stimulus"] = ["S1", "S2"] * len(counts)
    return rows.join(pd.DataFrame(whole.reshape(-1, len(names)), columns=names))


def _by_rating(
    condition: "pd.Series[str]", counts: Array, rating_names: list[str]
) -> dict[str, pd.DataFrame]:
    """For each condition, its pooled histogram and the mean of its observers' type-2 ROCs."""
    correct, error = by_accuracy(counts)
    false_alarms, hits = roc_points(counts)
    both = np.isfinite(false_alarms + hits)

    def over_observers(name: str, values: Array, statistic: str) -> "pd.Series[float]":
        table = pd.DataFrame(values).groupby(condition.to_numpy(), sort=False).agg(statistic)
        return table.rename_axis(index="condition", columns="step").stack().rename(name)  # type: ignore[call-overload]

    histogram = pd.concat(
        [over_observers("correct", correct, "sum"), over_observers("error", error, "sum")], axis=1
    ).reset_index()
    histogram["bin"] = np.array(rating_names)[histogram.pop("step").to_numpy(int)]
    rates = {"false_alarm_rate": false_alarms, "hit_rate": hits}
    roc = [over_observers(name, np.where(both, r, np.nan), "mean") for name, r in rates.items()]
    return {"confidence": histogram, "roc": pd.concat(roc, axis=1).reset_index()}
