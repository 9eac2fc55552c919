import csv
import json
import shutil

import pandas as pd
import pytest
from scipy import stats

from labtui_engine import paths
from labtui_engine.runs.catalogue import list_runs
from labtui_engine.spec.library import load_preset
from labtui_engine.training.cohort import Cohort
from tests.helpers import PRESET, TABLE, TINY, TINY_FLAGS, as_trials, labtui, labtui_json

SUMMARY = {"lesion", "site", "contrast", "confidence", "cut", "d_prime", "meta_d", "m_ratio"}
SUMMARY |= {"accuracy_own_cut", "d_prime_own_cut", "n", "n_flagged"}
SMALL = ["--networks", 4, "--device", "cpu", *TINY_FLAGS]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run webb-blindsigt", "did you mean 'webb-blindsight'"),
        ("run missing.toml", "cannot read missing.toml"),
        (f"run {PRESET} --set epoch=3", "did you mean 'epochs'"),
        (f"run {PRESET} --set noise=3", "noise (in training) or settings.noise (at test)"),
        (f"run {PRESET} --set epochs", "write KEY=VALUE"),
        (f"run {PRESET} --set epochs=1.5", "integer"),
        (f"run {PRESET} --networks -1", "networks is -1"),
        (f"run {PRESET} --networks many", "--networks"),
        (f"run {PRESET} --networks 10000", "past the limit"),
        (f"run {PRESET} --workers 0", "workers is 0"),
        (f"run {PRESET} --seed -1", "seed is -1"),
        (f"run {PRESET} --scale huge", "'quick' or 'paper'"),
        (f"run {PRESET} --device tpu", "no device 'tpu'"),
        (f"run {PRESET} --device cuda:99", "no GPU"),
        (f"run {PRESET} --netwrks 3", "--networks"),
        ("lesion", "try --site conv1 --gain 0.01"),
        ("lesion --gain 0.1", "add --site"),
        ("lesion --site conv1", "add --gain"),
        ("lesion --site fc3 --gain 0.1", "choose from conv1, conv2"),
        ("lesion --site z --ablate 2", "from 0 to 1"),
        ("lesion --site z --noise -1", "from 0 to"),
        ("lesion --site z --gain nan", "is no lesion"),
        ("lesion --lesion z:gian=1", "did you mean 'gain'"),
        ("lesion --site z --gain 1 --contrast high", "give numbers"),
        ("lesion --site z --gain 1 --trials 30", "too few"),
        ("lesion --site z --gain 1 --cut mean", "'median' or 'own'"),
        ("atlas --like 1.2", "as in 1.2,0.1"),
        ("atlas --intact 2 --contrast 0.5", "leave out one"),
        ("report last", "no run 'last'"),
        ("clean --cohort nothing", "no cohort"),
    ],
)
def test_bad_input_is_one_line_before_any_work(cli, command, message):
    code, output, errors = cli(*command.split())
    assert (code, output, len(errors.splitlines())) == (2, "", 1)
    assert message in errors
    assert list_runs() == ([], [])


def test_a_damaged_data_file_is_one_line():
    (paths.data() / "mnist").mkdir(parents=True)
    for kind in ("train-images-idx3", "train-labels-idx1", "t10k-images-idx3", "t10k-labels-idx1"):
        (paths.data() / "mnist" / f"{kind}-ubyte.gz").write_bytes(b"<html>")
    done = labtui("run", PRESET, "--scale", "paper")
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert "train-images-idx3-ubyte.gz is damaged" in done.stderr


def test_the_json_has_its_fixed_fields(cli, finished):
    document = json.loads(cli("report", "last", "--json")[1], parse_constant=pytest.fail)
    head = {"run": finished.id, "path": str(finished.path), "status": "finished", "seed": 0}
    head |= {"preset": PRESET, "scale": "quick", "data": "mnist-5k", "n_networks": 4}
    assert document.items() >= (head | {"device": "cpu"}).items()
    summary, networks = document["tables"]["summary"], document["tables"]["networks"]
    assert summary[0].keys() >= SUMMARY | {"m_ratio_low", "m_ratio_high"}
    assert networks[0].keys() >= SUMMARY | {"network"}
    assert (summary[0]["lesion"], summary[0]["site"], len(summary)) == (None, None, 10)
    claim = document["claims"][0]
    assert claim.keys() >= {"id", "verdict", "observed", "interval", "paper", "reason"}
    assert claim["variant"] == "modified"
    assert json.loads(cli("runs", "--json")[1])[0]["run"] == finished.id
    assert json.loads(cli("presets", "--json")[1])[0]["name"] == PRESET


def test_the_report_fits_80_columns_in_ascii_too(cli, finished):
    text, plain = (cli("report", finished.id, "--all", *flag)[1] for flag in ([], ["--ascii"]))
    assert max(map(len, text.splitlines())) <= 80
    assert "█" in text
    assert plain.isascii()
    assert "?" not in plain
    assert list(map(len, plain.splitlines())) == list(map(len, text.splitlines()))


def test_a_shown_preset_runs_as_a_file(cli, finished, tmp_path):
    (tmp_path / "mine.toml").write_text(cli("show", PRESET)[1])
    assert labtui_json("run", tmp_path / "mine.toml", *SMALL)["tables"] == finished.result.tables


def test_each_value_is_a_condition_and_compare_shows_what_differs(cli, finished):
    conditions = ["--site", "conv2", "--gain", "0.1,0.5", "--lesion", "conv1:gain=0.1+z:noise=2"]
    document = labtui_json("lesion", *conditions, "--contrast", "0.8", "--cut", "own", *SMALL)
    assert [(row["lesion"], row["site"], row["cut"]) for row in document["tables"]["summary"]] == [
        (None, None, "own"),
        ("conv2:gain=0.1", "conv2", "own"),
        ("conv2:gain=0.5", "conv2", "own"),
        ("conv1:gain=0.1+z:noise=2", "conv1+z", "own"),
    ]
    differing = json.loads(cli("compare", finished.id, "last", "--json")[1])["tables"]["settings"]
    assert {"setting": "settings.cut", "A": "median", "B": "own"} in differing
    assert not any(row["setting"].startswith("recipe") for row in differing)
    assert "conv2:gain=0.5" in cli("compare", finished.id, "last")[1]
    assert "conv2:gain=0.1… blindsight" in cli("runs")[1]

    networks = pd.DataFrame(document["tables"]["networks"]).fillna({"lesion": "intact"})
    d_prime = networks.pivot(index="network", columns="lesion", values="d_prime")
    paired = stats.ttest_rel(d_prime["conv2:gain=0.5"], d_prime["intact"]).confidence_interval()
    change = document["tables"]["changes"][1]
    assert [change["d_prime_low"], change["d_prime_high"]] == pytest.approx(paired)


def test_a_report_that_scrolls_off_a_terminal_ends_with_its_answer(cli, finished, monkeypatch):
    assert "Again" not in cli("report", "last")[1]
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert "Again: Sensitivity" in cli("report", "last")[1]
    monkeypatch.setenv("LINES", "500")
    assert "Again" not in cli("report", "last")[1]


def test_the_atlas_takes_its_observer_from_a_fit(cli, finished, metad):
    assert "is no fit" in cli("atlas", "--like", finished.id)[2]
    metad(pd.concat(as_trials(TABLE, Task=task) for task in "ab"), "--by", "Task")
    assert "several conditions" in cli("atlas", "--like", "last")[2]
    metad(as_trials(TABLE))
    assert cli("atlas", "--like", "last", "--trials", 100, *SMALL)[0] == 0
    settings = list_runs()[0][0][0].preset.settings
    assert (settings.like, settings.observer_trials) == ((1.38, 1.488), 100)


def test_a_copied_run_opens_alone_and_a_broken_one_hides_no_other(cli, finished, home, tmp_path):
    copy = shutil.copytree(finished.path, tmp_path / "[red]copy")
    shutil.rmtree(home / "cohorts")
    assert json.loads(cli("report", copy, "--json")[1])["path"] == str(copy)
    (home / "runs" / "broken").mkdir()
    code, output, errors = cli("runs")
    assert (code, finished.id in output, "runs/broken/" in errors) == (0, True, True)


def test_export_writes_tables_and_overwrites_nothing(cli, finished, tmp_path):
    assert cli("export", "last", tmp_path / "out")[0] == 0
    rows = list(csv.DictReader((tmp_path / "out" / "summary.csv").read_text().splitlines()))
    assert [float(row["meta_d"]) for row in rows] == list(finished.tables["summary"]["meta_d"])
    assert cli("export", "last", tmp_path / "out")[0] == 2


def test_clean_removes_only_what_it_is_told(cli, finished, home, tmp_path):
    cohort = Cohort(load_preset(PRESET, overrides=TINY).recipe, 0, "cpu")
    before = sorted(home.rglob("*"))
    assert "4 networks, mnist-5k, seed 0" in cli("clean")[1]
    assert cli("clean", "--run", "failed")[0] == 0
    assert cli("clean", "--run", "last", "--cohort", "nothing")[0] == 2
    assert cli("clean", "--run", shutil.copytree(finished.path, tmp_path / "mine"))[0] == 2
    with cohort.in_use():
        assert "in use" in cli("clean", "--run", "last", "--cohort", "all")[2]
    assert sorted(home.rglob("*")) == before

    cli("clean", "--cohort", cohort.key[:6])
    assert (cohort.folder.exists(), finished.path.exists()) == (False, True)
    cli("clean", "--run", "finished")
    assert (finished.path.exists(), (home / "scratch").exists()) == (False, True)


def test_doctor_checks_the_stacked_path():
    findings = labtui_json("doctor", "--device", "cpu")
    assert findings["healthy"]
    assert 0 <= findings["checks"][0]["difference"] < 1e-3
    assert "not here yet" in findings["data"]["mnist"]


def test_with_no_terminal_it_prints_help():
    done = labtui(input="")
    assert (done.returncode, "Commands:" in done.stdout, "ssh -t" in done.stderr) == (0, True, True)
