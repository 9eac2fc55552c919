"""Files as researchers saved them. They are not in the repository; their fits are."""

import json
from pathlib import Path

import pytest

from tests.helpers import shared

EXPECTED = json.loads(Path(__file__).with_name("human_fits.json").read_text())
EVENTS = "sub-02_ses-001_task-main_run-001_events.tsv"
OPTIONS = {
    "data_Maniscalco_2017_expt2.csv": "",
    "data_Desender_2016.csv": "--order diff,easy --where Training=main",
    "data_Siedlecka_2016.csv": "--response-codes 1,2",
    "exp3_10_A.csv": "--response response_key --response-codes 2,1",
}


def human(name):
    return shared(f"reference/human/{name}")


@pytest.mark.parametrize("name", EXPECTED)
def test_the_reference_fits(metad, name):
    tables = metad(human(name), *OPTIONS[name].split())
    cells = [[v for key, v in row.items() if ":" in key] for row in tables["counts"]]
    for at, expected in enumerate(EXPECTED[name]):
        fit = tables["fits"][at]
        assert (fit["subject"], cells[2 * at : 2 * at + 2]) == (
            expected["subject"],
            expected["counts"],
        )
        for measure, tolerance in (("d_prime", 1e-6), ("criterion", 1e-6), ("meta_d", 1e-3)):
            assert fit[measure] == pytest.approx(expected[measure], abs=tolerance)


@pytest.mark.parametrize(
    ("name", "options", "advice"),
    [
        ("data_Desender_2016.csv", "", "--order"),
        ("data_Siedlecka_2016.csv", "", "--response-codes 1,2, which the accuracy column bears"),
        ("data_Yeon_2019.csv", "", "has 4 (1, 2, 3, 4); keep two with --stimulus-codes"),
        ("exp3_10_A.csv", "", "--response"),
        ("exp3_10_A.csv", "--response response_key", "--response-codes"),
        (EVENTS, "", "--stimulus (there is stim_side)"),
        (EVENTS, "--stimulus stim_side --accuracy choice_accuracy", "--missing confidence=-1"),
    ],
)
def test_an_ambiguous_file_names_the_option(metad, name, options, advice):
    assert advice in metad(human(name), *options.split())


def test_a_slider_is_binned_with_no_options(metad):
    tables = metad(human("data_Rouault_2019.csv"))
    assert "13,320 with no confidence" in tables["reading"]["rows"]
    assert "1 more with no trial left" in tables["reading"]["subjects"]
    assert sum(fit["n_trials"] for fit in tables["fits"]) == 12_960
    assert 0.4 < tables["overall"][0]["m_ratio"] < 1.3


def test_bids_events_fit_from_accuracy(metad):
    options = "--stimulus stim_side --accuracy choice_accuracy --missing -1 --where trial_type=act"
    (fit,) = metad(human(EVENTS), *options.split())["fits"]
    assert (fit["subject"], "few_trials" in fit["flags"]) == ("sub-02", True)
