"""meta-d' for each regime of training, under each regime's own stimuli (Fig. S7, Table S1)."""

from functools import partial
from itertools import permutations

import numpy as np
import pandas as pd

from labtui_engine.arrays import Array
from labtui_engine.measures.groups import means
from labtui_engine.measures.metad import fit_meta_d
from labtui_engine.measures.networks import fixed_counts
from labtui_engine.measures.statistics import bootstrap, exact, mean, p_value
from labtui_engine.probing.observer import Observer
from labtui_engine.probing.recording import record
from labtui_engine.results import Chart, TableView, View
from labtui_engine.spec.webb import RegimeSettings
from labtui_engine.stimuli.display import Display
from labtui_engine.studies.protocol import Findings, Lab
from labtui_engine.studies.trials import joined, recorded_trials


def study(lab: Lab[RegimeSettings]) -> Findings:
    cohorts = [lab, *lab.others]
    displays = {cohort.name: Display.as_trained(cohort.recipe.stimuli) for cohort in cohorts}
    tables: list[pd.DataFrame] = []
    trials: list[pd.DataFrame] = []
    for cohort in cohorts:
        task = partial(_test, cohort.name, displays, lab.settings.trials_each(lab.networks))
        counts, recorded = zip(*cohort.test(task), strict=True)
        fit = fit_meta_d(np.concatenate(counts))
        labels = pd.MultiIndex.from_product(
            [[cohort.name], range(cohort.networks), displays],
            names=["trained", "network", "tested"],
        )
        measured = {"d_prime": fit.d_prime, "meta_d": fit.meta_d, "n_flagged": fit.flagged * 1}
        tables.append(pd.DataFrame(measured, labels).assign(n=1).reset_index())
        trials += recorded
    networks = pd.concat(tables, ignore_index=True)

    # Networks of one index learn the same pair of digits, so they are compared in pairs.
    meta_d = networks.pivot(index="network", columns=["trained", "tested"], values="meta_d")
    pairs = list(permutations(displays, 2))
    gains = np.array([meta_d[own, own] - meta_d[other, own] for own, other in pairs]).T
    estimates = [mean(gain) for gain in gains.T]
    comparisons = pd.DataFrame(
        {"tested": own, "against": other, "p": p_value(gain)} | gain.columns("difference")
        for (own, other), gain in zip(pairs, estimates, strict=True)
    )
    highs = np.array([gain.high for gain in estimates])
    lower = np.nan if np.isnan(highs).any() else (highs < 0).sum()
    return Findings(
        tables={
            "summary": means(networks, ["tested", "trained"], ["d_prime", "meta_d"]),
            "comparisons": comparisons,
            "networks": networks,
        },
        views=_views(),
        quantities={
            "comparisons.higher": bootstrap(lambda cohort: (cohort > 0).sum(1), gains),
            "comparisons.reliably_lower": exact(lower),
        },
        trials=joined(trials),
    )


def _test(
    cohort: str, displays: dict[str, Display], trials: int, observer: Observer
) -> tuple[list[Array], pd.DataFrame]:
    counts, recorded = [], []
    for name, display in displays.items():
        seen = record(observer, display, trials, name)
        counts.append(fixed_counts(seen.stimulus, seen.decision, seen.confidence_logit))
        recorded.append(recorded_trials(seen, observer.index, f"{cohort} on {name}"))
    return counts, joined(recorded)


def _views() -> list[View]:
    return [
        Chart(
            kind="bars",
            name="Plot",
            title="meta-d' under each regime's stimuli, by regime of training",
            table="summary",
            x="tested",
            y="meta_d",
            series=["trained"],
        ),
        TableView(
            name="Comparisons",
            title="meta-d' of the networks trained as they are tested, less another regime's",
            note="Paired by the digits that they learned; p is two-sided and uncorrected.",
            table="comparisons",
            columns=["tested", "against", "difference", "p"],
        ),
        TableView(
            name="Regimes",
            title="Each regime of test and of training",
            table="summary",
            columns=["tested", "trained", "d_prime", "meta_d", "n_flagged"],
            detail=True,
        ),
    ]
