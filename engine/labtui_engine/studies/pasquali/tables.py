"""A task's wagering tables, beside those of the paper's networks and of people."""

from functools import partial

import numpy as np
import pandas as pd

from labtui_engine.measures import wagers
from labtui_engine.measures.statistics import Estimate, mean
from labtui_engine.measures.wagers import CELLS
from labtui_engine.probing.wagers import Wagerer
from labtui_engine.results import Chart, Row, TableView, View
from labtui_engine.spec.base import Spec
from labtui_engine.spec.pasquali import BlindsightSettings, GrammarSettings, Vision
from labtui_engine.spec.wagering import WagerRecipe
from labtui_engine.studies.pasquali import scores
from labtui_engine.studies.pasquali.scores import RATES
from labtui_engine.studies.protocol import Findings, Lab

PUBLISHED_NETWORKS = 15
_LABELS = ["test", "source"]
_MEASURES = [*RATES, "hits", "correct_rejections"]


def beside_the_paper(lab: Lab[BlindsightSettings | GrammarSettings, WagerRecipe]) -> Findings:
    """A `change` is from the task's first test to its second."""
    played = [
        trials.assign(source=cohort.name)
        for cohort in [*lab.others, lab]
        for (trials,) in cohort.test(partial(_play, cohort.settings))
    ]
    trials = scores.labelled(pd.concat(played), _LABELS)
    networks = scores.by_network(trials, _LABELS)
    quantities: dict[str, Estimate] = {}
    for cohort in [*lab.others, lab]:
        found = _quantities(networks[networks["source"] == cohort.name], cohort.settings.paper)
        quantities |= lab.named(cohort, found)

    summary = scores.summary(networks, _LABELS)
    printed = [*_rows("paper", lab.settings.paper), *_rows("human", lab.settings.human)]
    both = pd.concat([summary, pd.DataFrame(printed)])
    place = {test: at for at, test in enumerate(summary["test"].unique())}
    return Findings(
        tables={
            "beside": both.sort_values("test", key=lambda tests: tests.map(place), kind="stable"),
            "summary": summary,
            "confidence": scores.wager_histogram(trials, _LABELS),
            "networks": networks,
        },
        views=_views(),
        quantities=quantities,
        notes=["paper: its simulation. human: Persaud et al. (2007), as the paper prints them."],
        trials=trials,
    )


def _play(settings: Spec, network: Wagerer) -> list[pd.DataFrame]:
    return network.play(settings if isinstance(settings, Vision) else Vision())


def _quantities(networks: pd.DataFrame, paper: Spec) -> dict[str, Estimate]:
    tests = {str(test): group for test, group in networks.groupby("test", sort=False)}
    quantities: dict[str, Estimate] = {}
    for test, group in tests.items():
        published = np.array(getattr(paper, test) or np.nan)
        found = {name: mean(group[name]) for name in _MEASURES} | {
            "type_2_d_prime": scores.type_2_d_prime(group),
            "table_miss": wagers.table_miss(group[CELLS].to_numpy(), published, PUBLISHED_NETWORKS),
        }
        quantities |= {f"{test}.{name}": estimate for name, estimate in found.items()}
    before, after, *_ = tests.values()
    for name in _MEASURES:
        quantities[f"change.{name}"] = mean(after[name].to_numpy() - before[name].to_numpy())
    return quantities


def _rows(source: str, tables: Spec) -> list[Row]:
    return [
        {"test": test, "source": source}
        | dict(zip(CELLS, table, strict=True))
        | {name: float(rate) for name, rate in wagers.rates(np.array(table)).items()}
        | {"type_2_d_prime": float(wagers.type_2_d_prime(np.array(table), 1000))}
        for test, table in tables.model_dump(exclude_none=True).items()
    ]


def _views() -> list[View]:
    return [
        scores.cells_view(*_LABELS, table="beside"),
        scores.rates_view(*_LABELS, table="beside"),
        Chart(
            kind="bars",
            name="Plot",
            title="Advantageous wagers, in percent",
            table="beside",
            x="test",
            y="advantageous",
            series=["source"],
        ),
        TableView(
            name="Answers",
            title="Right answers to each class, in percent",
            note="A hit is a stimulus that is located, or a string of grammar A that is accepted.",
            table="summary",
            columns=[*_LABELS, "hits", "correct_rejections"],
            digits=1,
            detail=True,
        ),
        scores.meta_d_view(*_LABELS),
        scores.histogram_view(*_LABELS, detail=True),
        TableView(
            name="Networks",
            title="Each network",
            table="networks",
            columns=[*_LABELS, "network", *RATES],
            digits=1,
            detail=True,
        ),
    ]
