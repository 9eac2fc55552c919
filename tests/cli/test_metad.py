import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from labtui_engine import load_run
from labtui_engine.measures.simulate import simulate_counts
from labtui_engine.studies.protocol import Findings
from tests.helpers import TABLE, as_trials


def experiment(between):
    """Eight observers in each of two conditions, the second with noisier confidence."""
    rng = np.random.default_rng(0)
    return pd.concat(
        as_trials(simulate_counts(1.5, [0.5, 1, 1.5], 400, noise, rng), name, Load=load)
        for load, noise in ((10, 1.0), (2, 0.0))
        for name in np.arange(8) + 100 * load * between
    )


@pytest.mark.parametrize(("design", "test"), [("paired", "ttest_rel"), ("between", "ttest_ind")])
def test_conditions_are_compared_as_scipy_would(metad, design, test):
    tables = metad(experiment(design == "between"), "--by", "load")
    fits = pd.DataFrame(tables["fits"])
    low, high = (fits.query(f"Load == '{load}'")["meta_d"] for load in (2, 10))
    expected = getattr(stats, test)(high, low, **{"equal_var": False} if "ind" in test else {})
    _, meta_d, m_ratio = tables["comparisons"]
    assert (meta_d["from"], meta_d["to"], meta_d["design"]) == ("2", "10", design)
    assert [meta_d["p"], meta_d["difference_low"], meta_d["difference_high"]] == pytest.approx(
        [expected.pvalue, *expected.confidence_interval()], abs=1e-9
    )
    assert m_ratio["difference_high"] < 0
    assert tables["overall"][0]["meta_d"] == pytest.approx(low.mean())


def test_a_subjects_interval_follows_from_the_seed_alone(metad):
    def interval(trials, seed):
        fit = metad(trials, "--resamples", 200, "--seed", seed)["fits"][-1]
        return fit["meta_d_low"], fit["meta_d_high"], fit["d_prime_low"], fit["d_prime_high"]

    alone = as_trials(TABLE, "b")
    low, high, d_low, d_high = interval(alone, 1)
    assert low < 1.4884 < high
    assert d_low < 1.38 < d_high
    assert interval(pd.concat([as_trials(TABLE, "a"), alone]), 1) == (low, high, d_low, d_high)
    assert interval(alone, 2)[0] != low


@pytest.mark.parametrize("options", [[], ["--all", "--resamples", 50]])
def test_the_report_fits_80_columns_and_shows_more_on_request(cli, tmp_path, options):
    experiment(False).to_csv(tmp_path / "a.csv")
    text = cli("metad", tmp_path / "a.csv", "--by", "Load", *options)[1]
    assert max(map(len, text.splitlines())) <= 80
    assert all(title in text for title in ("How it was read", "Group means", "Differences"))
    assert ("Gamma" in text) == ("Type-2 ROC" in text) == bool(options)


def test_names_stay_text_on_screen_and_in_every_export(cli, tmp_path):
    names = ["=1+1", "[red]x", "-2", "@a\x1b[2J"]
    trials = pd.concat(as_trials(TABLE, name, **{"+by": "=A1"}) for name in names)
    trials.to_csv(tmp_path / "a.csv")
    text = cli("metad", tmp_path / "a.csv", "--by", "+by")[1]
    assert ("=1+1" in text, "[red]x" in text, "\x1b" in text) == (True, True, False)

    cli("export", "last", tmp_path / "out")
    for file in (tmp_path / "out").glob("*.csv"):
        cells = pd.read_csv(file, header=None, dtype=str).stack().dropna()
        assert not cells.str.match("[=+@]").any(), file
    fits = pd.read_csv(tmp_path / "out" / "fits.csv")
    assert list(fits["subject"][:3]) == ["'=1+1", "[red]x", "-2"]
    result = json.loads((tmp_path / "out" / "result.json").read_text())
    assert [fit["subject"] for fit in result["tables"]["fits"]] == names


def test_the_export_for_hmetad_holds_the_counted_trials(metad, cli, tmp_path):
    metad(as_trials(TABLE).eval("Stimulus = Stimulus + 1\nResponse = Response + 1"))
    cli("export", "last", tmp_path / "out")
    exported = pd.read_csv(tmp_path / "out" / "hmetad.csv")[["stimulus", "response", "confidence"]]
    assert exported.to_numpy().tolist() == as_trials(TABLE).iloc[:, 1:].to_numpy().tolist()


def test_a_runs_trials_give_its_numbers_and_can_be_regrouped(metad, finished):
    def meta_d(rows):
        return sorted(row["meta_d"] for row in rows if row["meta_d"] is not None)

    assert meta_d(metad(finished.id)["fits"]) == meta_d(finished.result.tables["networks"])
    pooled = metad("last", "--by", "lesion", "--ratings", 6)
    assert [row["condition"] for row in pooled["overall"]] == ["intact", "conv1:gain=0.01"]
    assert (pooled["fits"][0]["n_trials"], "S2:6" in pooled["counts"][0]) == (500, True)
    regrouped = metad("last", "--by", "contrast")
    assert len(regrouped["overall"]) == 10
    pairs = {(row["from"], row["to"]) for row in regrouped["comparisons"]}
    assert ("intact / 0.9", "conv1:gain=0.01 / 0.9") in pairs
    own = metad("last", "--cut", "own", "--where", "site=conv1")["fits"]
    assert any("one_response" in fit["flags"] for fit in own)


def test_an_observer_without_a_meta_d_counts_on_neither_side_of_the_m_ratio(metad):
    guessing = as_trials([[5, 5, 5, 5, 5, 5, 5, 5]] * 2, "guessing")
    tables = metad(pd.concat([as_trials(TABLE, "a"), as_trials(TABLE, "b"), guessing]))
    assert [fit["meta_d"] is None for fit in tables["fits"]] == [False, False, True]
    assert tables["overall"][0]["m_ratio"] == pytest.approx(1.4884 / 1.38, abs=1e-3)


def test_a_tiny_p_is_not_stored_as_zero():
    rows = Findings({"tests": pd.DataFrame({"p": [3e-13, float("nan")]})}, []).rows()
    assert rows["tests"] == [{"p": 3e-13}, {"p": None}]


def test_compare_shows_how_two_fits_differ(metad, cli):
    metad(as_trials(TABLE))
    first = load_run("last").id
    metad(as_trials(TABLE), "--sd-ratio", 0.7)
    tables = json.loads(cli("compare", first, "last", "--json")[1])["tables"]
    assert tables["settings"] == [{"setting": "sd_ratio", "A": "1.0", "B": "0.7"}]


def test_compare_sets_a_file_beside_a_run(cli, finished, tmp_path):
    as_trials(TABLE).to_csv(tmp_path / "a.csv")
    tables = json.loads(cli("compare", tmp_path / "a.csv", "last", "--json")[1])["tables"]
    person, intact, _ = tables["measures"]
    assert (person["side"], round(person["meta_d"], 4)) == ("A", 1.4884)
    assert (intact["run"], intact["condition"]) == (finished.id, "intact")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "give either"),
        ("--s1 1,2,3,4", "give either"),
        ("--s1 1,2,3,4 --s2 1,2", "as many for S1 as for S2"),
        ("--s1 1,2,3 --s2 1,2,3", "2K cells"),
        ("--s1 1,2,3,x --s2 1,2,3,4", "give numbers"),
        ("--s1 1,2,3,4 --s2 1,2,3,4 --by Task", "--by is for files"),
        ("--s1 1,2,3,4 --s2 1,2,3,4 --sd-ratio 0", "sd_ratio is 0"),
        ("nowhere.csv", "nowhere.csv: No such file"),
        (".", "Is a directory"),
    ],
)
def test_bad_counts_and_paths(cli, options, message):
    code, _, errors = cli("metad", *options.split())
    assert (code, message in errors) == (2, True)
