"""Faults reported in other meta-d' and ROC programs, each with its right answer."""

import json

import numpy as np
import pandas as pd
import pytest

from labtui_engine import fit_meta_d, load_run
from labtui_engine.measures.counts import by_response
from labtui_engine.measures.simulate import simulate_counts
from tests.helpers import TABLE, as_trials

NO_SENSITIVITY = [[6, 6, 4, 4, 3, 3, 2, 2], [4, 4, 6, 6, 2, 2, 3, 3]]
TWO_RATINGS = [[60, 50, 25, 5], [20, 20, 30, 70]]


def near(*values):
    return pytest.approx(values, abs=6e-4)


@pytest.fixture
def counts(cli):
    def fit(table, *options):
        s1, s2 = (",".join(map(str, row)) for row in table)
        return cli("metad", "--s1", s1, "--s2", s2, *options)[1]

    return fit


def test_a_tiny_d_prime_gives_no_unnoticed_ratio(metad):
    """HMeta-d 21"""
    tables = [[[12, 8, 6, 4], s2] for s2 in ([8, 12, 4, 6], [8, 11, 5, 6])] + [TWO_RATINGS]
    trials = pd.concat(as_trials(table, subject) for subject, table in enumerate(tables))
    result = metad(trials)
    zero, weak, _ = result["fits"]
    assert (zero["meta_d"], zero["m_ratio"], zero["flags"][0]) == (None, None, "undefined")
    assert (weak["d_prime"], weak["meta_d"]) == near(0.087, 0.475)
    assert "d_near_zero" in weak["flags"]
    assert (result["overall"][0]["n"], result["overall"][0]["n_flagged"]) == (3, 2)
    assert metad(trials, "--exclude-flagged")["overall"][0]["n"] == 1


def test_versions_are_saved_with_the_result(metad):
    """metadpy 2. CI also fits this table under the oldest NumPy and SciPy."""
    assert (metad(as_trials(TABLE))["fits"][0]["meta_d"],) == near(1.4884)
    provenance = json.loads((load_run("last").path / "provenance.json").read_text())
    assert provenance["versions"]["numpy"] == np.__version__


def test_one_participant_does_not_end_the_batch(metad):
    """metadpy 13"""
    biased = [[11, 19, 39, 29, 39, 36, 16, 11], [0, 0, 3, 5, 10, 27, 44, 111]]
    tables = enumerate([TABLE, biased, NO_SENSITIVITY])
    result = metad(pd.concat(as_trials(table, subject) for subject, table in tables))
    first, second, third = (fit["meta_d"] for fit in result["fits"])
    assert ((first, second), third) == (near(1.4884, 1.8390), None)
    assert result["flags"][0]["value"].startswith("d' is 0")


def test_lists_arrays_and_trials_are_padded_once(metad):
    """metadpy 4. tests/test_docs.py runs the documented examples."""
    from_trials = metad(as_trials(TABLE))["fits"][0]["meta_d"]
    found = (fit_meta_d(TABLE).meta_d, fit_meta_d(np.array(TABLE)).meta_d, from_trials)
    assert found == near(1.4884, 1.4884, 1.4884)


def test_the_two_responses_have_their_own_ratios(counts):
    """HMeta-d 7"""
    names = ("d_prime", "meta_d_s1", "meta_d_s2", "m_ratio_s1", "m_ratio_s2")
    fit, swapped = (
        json.loads(counts(table, "--json"))["tables"]["fits"][0]
        for table in (TWO_RATINGS, np.flip(TWO_RATINGS))
    )
    assert tuple(map(fit.get, names)) == near(1.3462, 0.1929, 2.4567, 0.143, 1.825)
    assert tuple(map(swapped.get, names)) == near(1.3462, 2.4567, 0.1929, 1.825, 0.143)


def test_a_change_of_mind_gets_the_lowest_rating():
    """HMeta-d 27"""
    assert simulate_counts(1.5, [0.5, 1], 1000, 2.0, np.random.default_rng(0)).sum() == 1000

    class Scripted:
        draws = iter([0.1, -0.4])

        def normal(self, *_):
            return np.array([next(self.draws)])

    assert by_response(simulate_counts(0, [0.3], 1, 1, Scripted()))[0, 1].tolist() == [1, 0]


def test_response_specific_fits_take_any_number_of_ratings():
    """metaSDT 3"""
    fit = fit_meta_d(TABLE)
    assert (fit.meta_d_s1, fit.meta_d_s2, fit_meta_d(TWO_RATINGS).meta_d_s1) == near(
        1.5077, 1.4690, 0.1929
    )


def test_a_reversed_scale_is_shown_and_not_flipped(counts):
    """metaSDT 4"""
    table = [[6, 8, 10, 14, 1, 2, 3, 6], [5, 4, 2, 1, 13, 10, 8, 7]]
    assert (fit_meta_d(table).d_prime, fit_meta_d(table).meta_d) == near(1.38, -1.4099)
    shown = " ".join(counts(table).split())
    assert "rating scale may be reversed" in shown
    assert "S1:4 S1:3 S1:2 S1:1 S2:1 S2:2 S2:3 S2:4" in shown
    assert "S1 6 8 10 14 1 2 3 6" in shown


def test_a_perfect_observer_is_marked_as_padding(counts):
    """psycho.R 111"""
    table = [[15, 5, 0, 0], [0, 0, 5, 15]]
    assert (fit_meta_d(table).d_prime,) == near(3.9615)
    assert "d' depends on the padding, and meta-d' needs errors" in " ".join(counts(table).split())


def test_d_prime_comes_from_both_rates_with_no_root_two(counts):
    """expyfun 347"""
    tables = json.loads(counts([[30, 30, 20, 20], [5, 5, 45, 45]], "--pad", 0, "--json"))["tables"]
    assert (tables["fits"][0]["d_prime"],) == near(1.5349)
    assert "no sqrt(2)" in tables["reading"][-1]["value"]


@pytest.mark.parametrize("seed", range(3))
def test_tied_ratings_give_one_roc_point_each(metad, seed):
    """MatlabAUC 1"""
    trials = pd.DataFrame(
        {"Stimulus": [0, 1, 0, 1, 0], "Response": [0, 1, 0, 0, 1], "Confidence": [2, 2, 1, 2, 1]}
    )
    result = metad(trials.sample(frac=1, random_state=seed))
    assert result["fits"][0]["roc_area"] == pytest.approx(7 / 12)
    points = [rate for row in result["roc"] for rate in (row["false_alarm_rate"], row["hit_rate"])]
    assert points == pytest.approx([0, 0, 1 / 2, 2 / 3, 1, 1])
