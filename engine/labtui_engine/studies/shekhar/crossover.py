"""meta-d' for each response, with S1 at one contrast and S2 at five (Fig. 5)."""

from functools import partial

import numpy as np
import pandas as pd

from labtui_engine.arrays import Array
from labtui_engine.measures.counts import quantile_ratings, tabulate
from labtui_engine.measures.groups import means
from labtui_engine.measures.metad import fit_meta_d
from labtui_engine.measures.statistics import bootstrap, exact, mean
from labtui_engine.probing.observer import Observer
from labtui_engine.probing.recording import record
from labtui_engine.results import View
from labtui_engine.spec.patterns import PatternRecipe
from labtui_engine.spec.shekhar import CrossoverSettings
from labtui_engine.stimuli.display import Display
from labtui_engine.studies import responses
from labtui_engine.studies.calibration import d_prime_of
from labtui_engine.studies.protocol import Findings, Lab
from labtui_engine.studies.responses import MEASURES
from labtui_engine.studies.shekhar.levels import find_noise
from labtui_engine.studies.trials import joined, recorded_trials


def study(lab: Lab[CrossoverSettings, PatternRecipe]) -> Findings:
    settings, s1 = lab.settings, lab.settings.contrasts[2]
    noise = find_noise(lab, s1, d_prime_of, settings.d_prime, "d'", 0.02).value
    lab.recipe.stimuli.check_shown(settings.contrasts[0], noise)
    displays = [Display(s1, noise, s2_contrast=each) for each in settings.contrasts]
    task = partial(_test, displays, settings.trials_each(lab.networks), settings.ratings)
    counts, trials = zip(*lab.test(task), strict=True)
    fit = fit_meta_d(counts)
    measured = responses.measures_of(fit)

    networks = responses.as_rows(lab.recipe.kind, measured)
    networks = networks.assign(n=1, n_flagged=fit.flagged.ravel() * 1)
    summary = means(networks, ["observer", "condition"], MEASURES)
    summary = summary.assign(contrast=settings.contrasts, noise=noise)
    # Above 0 only if both slopes have the paper's signs.
    weaker = bootstrap(lambda means: (means * [-1, 1]).min(1), responses.slopes(measured))
    quantities = responses.crossover(measured) | {
        "crossover": weaker,
        "change.d_prime": mean(measured[:, -1, 0] - measured[:, 0, 0]),
        "networks": exact(lab.networks),
    }
    return Findings(
        tables={"summary": summary, "curves": responses.curves_of(summary), "networks": networks},
        views=_views(),
        quantities=quantities,
        notes=[f"S1 has contrast {s1:g}. Noise {noise:.3g} gives d' {settings.d_prime:g} there."],
        trials=joined(trials),
    )


def _test(
    displays: list[Display], trials: int, ratings: int, observer: Observer
) -> tuple[Array, pd.DataFrame]:
    """One set of rating criteria serves all conditions, as it would if they were mixed."""
    names = [f"condition {at + 1}" for at in range(len(displays))]
    seen = joined(
        recorded_trials(record(observer, display, trials, name), observer.index, name)
        for name, display in zip(names, displays, strict=True)
    )
    stimulus, decision, confidence = seen[["stimulus", "decision", "confidence_logit"]].to_numpy().T
    condition, rating = np.arange(len(seen)) // trials, quantile_ratings(confidence, ratings)
    return tabulate(condition, stimulus.astype(int), decision, rating, ratings), seen


def _views() -> list[View]:
    return [
        responses.conditions_view(note="Means with 95% intervals over networks."),
        responses.curves_view(name="Plot", title="for each response", table="curves"),
        responses.networks_view(),
    ]
