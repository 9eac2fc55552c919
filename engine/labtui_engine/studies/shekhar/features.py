"""What contrast alone, and variability alone, do to the evidence (Fig. 4)."""

from functools import partial

import pandas as pd

from labtui_engine.measures.groups import means
from labtui_engine.measures.statistics import exact
from labtui_engine.probing.observer import Observer
from labtui_engine.probing.recording import record
from labtui_engine.results import Row, TableView, View
from labtui_engine.spec.patterns import PatternRecipe
from labtui_engine.spec.shekhar import LEVELS, FeatureSettings
from labtui_engine.stimuli.display import Display
from labtui_engine.studies.protocol import Findings, Lab
from labtui_engine.studies.shekhar import levels
from labtui_engine.studies.shekhar.levels import MEASURES
from labtui_engine.studies.trials import joined, recorded_trials

_EVIDENCE = ["separation", "spread"]


def study(lab: Lab[FeatureSettings, PatternRecipe]) -> Findings:
    settings = lab.settings
    noises = settings.noises or [found.value for found in levels.match_energy(lab)]
    contrast, noise = settings.held or (settings.contrasts[1], noises[1])
    lab.recipe.stimuli.check_shown(settings.contrasts[0], noise)
    lab.recipe.stimuli.check_shown(contrast, max(noises))
    designs = {
        "contrast": [Display(each, noise) for each in settings.contrasts],
        "variability": [Display(contrast, each) for each in noises],
    }
    task = partial(_test, designs, settings.trials_each(lab.networks))
    rows, trials = zip(*lab.test(task), strict=True)
    networks = pd.DataFrame(row for some in rows for row in some)

    quantities, tests = {"networks": exact(lab.networks)}, []
    for varied, group in networks.groupby("varied"):
        found = levels.effects(group, MEASURES)
        quantities |= {f"{varied}.{name}": estimate for name, estimate in found.items()}
        tests.append(levels.tests(group, _EVIDENCE).assign(varied=str(varied)))
    return Findings(
        tables={
            "summary": means(networks, ["varied", "level", "contrast", "noise"], MEASURES),
            "tests": pd.concat(tests),
            "networks": networks,
        },
        views=_views(),
        quantities=quantities,
        trials=joined(trials),
    )


def _test(
    designs: dict[str, list[Display]], trials: int, observer: Observer
) -> tuple[list[Row], pd.DataFrame]:
    rows, recorded = [], []
    for varied, displays in designs.items():
        for level, display in zip(LEVELS, displays, strict=True):
            seen = record(observer, display, trials, "test")
            labels = {"varied": varied, "level": level, "network": observer.index}
            rows.append(labels | levels.measure(seen, display))
            recorded.append(recorded_trials(seen, observer.index, f"{level} {varied}"))
    return rows, joined(recorded)


def _views() -> list[View]:
    return [
        TableView(
            name="Levels",
            title="One feature varies while the other is held",
            note="Accuracy is not matched. Means with 95% intervals over networks.",
            table="summary",
            columns=["varied", "contrast", "noise", "accuracy", "confidence"],
            digits=3,
        ),
        levels.bars("separation", "Separation: the mean logit for S2 less S1", ["varied", "level"]),
        levels.bars("spread", "Spread: the logit's SD within a stimulus", ["varied", "level"]),
        levels.tests_view("varied"),
    ]
