"""Type-1 against type-2 sensitivity, with S1 at one contrast and S2 at five (Figs. 3f, 4e, S2)."""

from functools import partial

import numpy as np
import pandas as pd

from labtui_engine.arrays import Array
from labtui_engine.measures.groups import means
from labtui_engine.measures.metad import fit_meta_d
from labtui_engine.measures.networks import fixed_counts
from labtui_engine.measures.simulate import THEORY_SIZE, two_detector_counts
from labtui_engine.measures.statistics import bootstrap, exact, largest_miss
from labtui_engine.probing.observer import Observer
from labtui_engine.probing.recording import record
from labtui_engine.results import Chart, View
from labtui_engine.spec.webb import DissociationSettings
from labtui_engine.stimuli.display import Display
from labtui_engine.studies import responses
from labtui_engine.studies.protocol import Findings, Lab
from labtui_engine.studies.responses import (
    MEASURES,
    as_rows,
    crossover,
    curves_of,
    measures_of,
)
from labtui_engine.studies.trials import joined, recorded_trials
from labtui_engine.studies.webb.matching import match_d_primes

TYPE_2_NOISES = np.arange(21) / 10
"""SDs on the confidence logit. The first is the noiseless model, and is not fitted."""


def study(lab: Lab[DissociationSettings]) -> Findings:
    settings = lab.settings
    human = np.array([getattr(settings.human, name) for name in MEASURES]).T
    if given := settings.contrasts:
        displays = [Display(given[2], settings.noise, s2_contrast=each) for each in given]
        contrasts = list(map(exact, given))
    else:
        displays, contrasts = match_d_primes(lab, settings.human.d_prime, settings.noise)
    task = partial(_test, displays, settings.trials_each(lab.networks))
    counts, trials = zip(*lab.test(task), strict=True)
    fit = fit_meta_d(counts)
    measured = measures_of(fit)  # network, type-2 noise, condition, measure

    def errors(cohort: Array) -> Array:
        """Root mean square distance from the people, for each noise above 0."""
        rms = np.sqrt(np.square(cohort - human)[..., 1:, :, 1:].mean((-2, -1)))
        return np.asarray(np.nan_to_num(rms, nan=np.inf))

    noise = bootstrap(lambda cohort: TYPE_2_NOISES[1 + errors(cohort).argmin(-1)], measured)
    levels = {"fitted": int(np.searchsorted(TYPE_2_NOISES, noise.value)), "noiseless": 0}
    theory = _detection_theory(lab)
    quantities = {
        "fitted.noise": noise,
        "fitted.rms_error": bootstrap(lambda cohort: errors(cohort).min(-1), measured),
        "largest_miss.d_prime": largest_miss(measured[:, 0, :, 0] - human[:, 0]),
        "largest_miss.detection_theory": largest_miss(theory[..., 2:] - theory[..., :1]),
    }
    quantities |= {f"contrast.{at}": found for at, found in enumerate(contrasts, start=1)}
    for name, level in levels.items():
        quantities |= {f"{name}.{key}": v for key, v in crossover(measured[:, level]).items()}

    networks = pd.concat(
        as_rows(name, measured[:, level]).assign(n=1, n_flagged=fit.flagged[:, level].ravel() * 1)
        for name, level in levels.items()
    )
    everyone = pd.concat([networks, as_rows("human", human[None]), as_rows(settings.rule, theory)])
    summary = means(everyone, ["observer", "condition"], MEASURES)
    is_model = summary["observer"].isin(levels)
    summary.loc[is_model, "contrast"] = [found.value for found in contrasts] * len(levels)
    curves = {
        f"{name}_curves": curves_of(summary[summary["observer"].isin(who)])
        for name, who in (("fitted", ["fitted", "human"]), ("noiseless", ["noiseless", "human"]))
    }
    return Findings(
        tables={"summary": summary, "networks": networks, **curves},
        views=_views(noise.value),
        quantities=quantities,
        notes=["The contrasts are given, not calibrated."] * bool(settings.contrasts),
        trials=joined(trials),
    )


def _test(displays: list[Display], trials: int, observer: Observer) -> tuple[Array, pd.DataFrame]:
    """Count tables for each type-2 noise and condition, and the trials before that noise."""
    counts, recorded = [], []
    for at, display in enumerate(displays, start=1):
        seen = record(observer, display, trials, f"condition {at}")
        jitter = observer.seeds.rng("type-2 noise", at).standard_normal(trials)
        noisy = seen.confidence_logit + TYPE_2_NOISES[:, None] * jitter
        counts.append([fixed_counts(seen.stimulus, seen.decision, each) for each in noisy])
        recorded.append(recorded_trials(seen, observer.index, f"condition {at}"))
    return np.swapaxes(counts, 0, 1), joined(recorded)


def _detection_theory(lab: Lab[DissociationSettings]) -> Array:
    """The same design, for observers with equal variances."""
    (observers, trials), rng = THEORY_SIZE, lab.rng("detection theory")
    sums = np.sqrt(2) * np.array(lab.settings.human.d_prime)
    s1 = sums[len(sums) // 2] / 2
    counts = [
        [two_detector_counts((s1, both - s1), lab.settings.rule, trials, rng) for both in sums]
        for _ in range(observers)
    ]
    return measures_of(fit_meta_d(counts))


def _views(noise: float) -> list[View]:
    titles = {
        "fitted": f"with type-2 noise of SD {noise:g}, beside people",
        "noiseless": "with no type-2 noise, beside people",
    }
    return [
        responses.conditions_view(
            "observer",
            note="human: Maniscalco et al. (2016). fitted: with the type-2 noise that comes "
            "nearest to them. Last, simulated observers with equal variances.",
        ),
        *(
            responses.curves_view(
                "observer", name=name.title(), title=title, table=f"{name}_curves"
            )
            for name, title in titles.items()
        ),
        Chart(
            kind="line",
            name="Overall",
            title="meta-d' over both responses",
            table="summary",
            x="d_prime",
            y="meta_d",
            series=["observer"],
            diagonal=True,
            detail=True,
        ),
        responses.networks_view("observer"),
    ]
