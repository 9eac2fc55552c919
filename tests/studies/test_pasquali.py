"""The fitted variants near the published values, a control for every claim, and lesions."""

import json
from functools import cache, partial
from unittest.mock import Mock

import numpy as np
import pytest

import labtui_engine
from labtui_engine.measures import wagers
from labtui_engine.measures.wagers import CELLS
from labtui_engine.probing.wagers import Wagerer
from labtui_engine.runs import launch
from labtui_engine.runs.lesion_request import lesion_request
from labtui_engine.spec.library import load_preset
from labtui_engine.stimuli.grammars import language
from labtui_engine.studies.protocol import Lab, find_protocol
from labtui_engine.studies.verdicts import judge
from labtui_engine.training import wagering
from labtui_engine.training.cohort import Cohort
from tests.studies.findings import assert_complete

TASKS = ("blindsight", "grammar", "iowa")


class InProcess(Lab):
    def __init__(self, arm):
        super().__init__(arm, seed=0)
        cohort = Cohort(arm.recipe, 0, "cpu")
        with cohort.in_use():
            cohort.fill(range(arm.networks), lambda some: wagering.train(cohort, some, Mock()))
        self._networks = [Wagerer(cohort, index) for index in range(arm.networks)]

    def test(self, task, stage="", first=None):
        return list(map(task, self._networks))


def study(task, overrides=None):
    """Of the fitted variant, with only a token of the stated one."""
    token = {"cohorts.stated.share": 0.01, "cohorts.stated.recipe.training.epochs": 20}
    preset = load_preset(f"pasquali-{task}", overrides=token | (overrides or {}))
    first, *first.others = map(InProcess, preset.arms())
    return preset, find_protocol(preset)(first)


@cache
def fitted(task):
    preset, findings = study(task)
    assert_complete(preset, findings)
    return (
        preset.settings.paper,
        {q: each.value for q, each in findings.quantities.items()},
        findings,
    )


def assert_tables(task, tolerances):
    paper, _, findings = fitted(task)
    summary = findings.tables["summary"].query("source == 'fitted'").set_index("test")
    for test, tolerance in tolerances.items():
        assert list(summary.loc[test, CELLS]) == pytest.approx(getattr(paper, test), abs=tolerance)


# These tolerances were set on a prototype. They guard against regressions, and judge no claim.
def test_fitted_blindsight_stays_near_the_paper():
    assert_tables("blindsight", {"suprathreshold": 12, "subthreshold": 12, "low_vision": 15})
    _, found, _ = fitted("blindsight")
    assert found["suprathreshold.accuracy"] == pytest.approx(80, abs=6)
    assert found["subthreshold.accuracy"] == pytest.approx(78.5, abs=6)
    assert abs(found["change.accuracy"]) < 3
    assert found["suprathreshold.advantageous"] == pytest.approx(66, abs=8)
    assert found["subthreshold.advantageous"] == pytest.approx(48.5, abs=12)
    assert found["change.advantageous"] <= -8
    assert found["low_vision.accuracy"] == pytest.approx(50.3, abs=5)
    assert found["low_vision.advantageous"] >= 57


def test_fitted_grammar_stays_near_the_paper():
    assert_tables("grammar", {"implicit": 12, "explicit": 12})
    _, found, _ = fitted("grammar")
    assert found["implicit.accuracy"] == pytest.approx(71.8, abs=7)
    assert found["explicit.accuracy"] == pytest.approx(98, abs=6)
    assert found["implicit.advantageous"] == pytest.approx(56, abs=8)
    assert found["explicit.advantageous"] == pytest.approx(65, abs=8)
    assert found["change.advantageous"] >= 2
    assert min(found["implicit.correct_rejections"], found["explicit.correct_rejections"]) >= 92
    assert found["implicit.hits"] == pytest.approx(43.5, abs=15)
    assert found["explicit.hits"] == pytest.approx(96.4, abs=7)


def test_fitted_iowa_stays_near_the_paper():
    _, found, _ = fitted("iowa")
    assert found["late.deck"] >= 90
    assert found["lag.low"] == pytest.approx(23, abs=12)
    assert found["lag.high"] == pytest.approx(2, abs=6)
    assert found["late.low"] == pytest.approx(80, abs=15)


UNTRAINED = {"first_rate": 0, "wager_rate": 0, "epochs": 1, "networks": 20}
CONTROLS = [
    ("blindsight", "B1 B2 B3 B4 B5 B6 B7 B8", UNTRAINED | {"networks": 100}),
    ("grammar", "G1 G2 G3 G4 G5 G7", UNTRAINED),
    ("grammar", "G6", {"networks": 20, "epochs": 1, "copying": True}),
    ("iowa", "I1 I2 I4", {"win_chances": [0.3] * 4, "epochs": 40, "wager_rates": [0.1, 0.1]}),
    ("iowa", "I3", {"wager_rates": [0, 0], "epochs": 100}),
]


def test_every_claim_has_a_control():
    claims = [claim.id for task in TASKS for claim in load_preset(f"pasquali-{task}").claims]
    controlled = [f"pasquali.{name}" for _, names, _ in CONTROLS for name in names.split()]
    assert (sorted(controlled), len(claims)) == (claims, 19)


@pytest.mark.parametrize(("task", "names", "overrides"), CONTROLS)
def test_claims_fail_under_their_control(task, names, overrides, monkeypatch):
    if (overrides := dict(overrides)).pop("copying", False):  # it learns both grammars
        real, both = wagering.materials, language("A") + language("B")
        monkeypatch.setattr(wagering, "materials", lambda *a: real(*a)._replace(training=both))
    preset, findings = study(task, overrides)
    for claim in (claim for claim in preset.claims if claim.id[-2:] in names):
        result = judge(claim, findings.quantities, "quick", None)
        assert result.verdict == "not replicated", result


@pytest.mark.parametrize(
    ("table", "advantageous", "d_prime"),
    [([50.5, 4.5, 29.5, 15.5], 66, 1.09), ([36.5, 8.5, 35.5, 19.5], 56, 0.53)],
)
def test_the_measures_of_the_published_tables(table, advantageous, d_prime):
    cell = np.repeat(range(4), np.multiply(table, 2).astype(int))
    cells = wagers.cells(cell % 2 == 0, cell < 2)
    assert (list(cells), wagers.rates(cells)["advantageous"]) == (table, advantageous)
    assert wagers.type_2_d_prime(cells, 200) == pytest.approx(d_prime, abs=0.006)


def test_a_table_from_the_same_networks_is_seldom_a_miss():
    draws = 100 * np.random.default_rng(0).dirichlet([10, 2, 6, 3], (400, 135))
    misses = [wagers.table_miss(each[15:], each[:15].mean(0), 15).value > 0 for each in draws]
    assert 0.005 < np.mean(misses) < 0.06


def test_a_fitted_result_is_never_given_as_a_stated_one(cli):
    code, output, _ = cli("run", "pasquali-grammar", "--networks", 4, "--json")
    result = json.loads(output)
    assert code == 0
    assert {(c["id"].split(".")[2], c["variant"]) for c in result["claims"]} == {
        ("stated", "stated"),
        ("fitted", "fitted"),
    }
    assert {claim["reason"] for claim in result["claims"]} == {
        "a verdict needs 60 networks or more"
    }
    observed = {claim["id"]: claim["observed"] for claim in result["claims"]}
    for row in (row for row in result["tables"]["summary"] if row["test"] == "explicit"):
        assert observed[f"pasquali.G2.{row['source']}"] == pytest.approx(row["accuracy"])
    assert {"key": "model.compares", "stated": "graded", "fitted": "winners"} in (
        result["tables"]["variants"]
    )

    fits = json.loads(cli("metad", "last", "--json")[1])["tables"]["fits"]
    assert sorted(fit["meta_d"] for fit in fits) == pytest.approx(
        sorted(row["meta_d"] for row in result["tables"]["networks"])
    )
    assert "leave out --cut" in cli("metad", "last", "--cut", "median")[2]


@pytest.mark.parametrize("task", ["grammar", "iowa"])
def test_a_lesion_of_the_second_order_spares_the_first(task):
    lesions = ["second_order:noise=100sd", "hidden:ablate=0.9"]
    run = labtui_engine.lesion(f"pasquali-{task}", lesions=lesions, networks=16)
    intact, second, first = (row for _, row in run.tables["summary"][1::2].iterrows())
    assert second["accuracy"] == intact["accuracy"] > first["accuracy"] + 10
    assert abs(second["type_2_d_prime"]) < 0.5 < intact["type_2_d_prime"]


def test_a_lesion_check_names_its_variant_and_a_lesion_that_does_nothing():
    check = partial(lesion_request, "pasquali-grammar", ["second_order:gain=0.5"], networks=2)
    changes = [{}, {"momentum": 0}, {"cohort": "stated"}]
    fitted, modified, stated = (check(overrides=each) for each in changes)
    assert (fitted.variant, modified.variant) == ("fitted", "fitted, modified")
    assert stated.preset.recipe.model.compares == "graded"
    assert launch.wait(run := launch.start(stated)).status == "finished"
    assert run.result.variant == "stated"
    assert "No trial was changed by second_order:gain=0.5" in run.result.notes[0]


def test_a_change_that_misses_the_stated_variant_says_so():
    (note,) = load_preset("pasquali-iowa", overrides={"momentum": 0.5, "cards": 5}).notes
    assert "stated keeps its own momentum; cohorts.stated.recipe.training.momentum" in note


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["lesion", "pasquali-iowa", "--site", "comparator", "--gain", 0], "hidden, second_order"),
        (["lesion", "pasquali-iowa", "--lesion", "hidden:gain=0", "--cut", "own"], "leave out"),
        (["atlas", "pasquali-grammar"], "try `labtui lesion`"),
        (["lesion", "shekhar-base-rate", "--lesion", "z:gain=0"], "no networks to lesion"),
        (["run", "pasquali-grammar", "--set", "explicit_epochs=2"], "cannot be fewer"),
    ],
)
def test_what_does_not_apply_is_refused(cli, arguments, message):
    code, _, errors = cli(*arguments)
    assert (code, message in errors) == (2, True), errors
