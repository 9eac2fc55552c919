"""What a release stored must open in every later one. Never rewrite these fixtures."""

import shutil
from pathlib import Path

import pytest

import labtui_engine
from tests.helpers import events

FORMAT_1 = Path(__file__).with_name("format_1")


def test_a_run_of_format_1_opens_whole(cli):
    run = labtui_engine.load_run(FORMAT_1 / "run")
    assert (len(run.result.claims), len(run.trials), len(events(run, "learned"))) == (3, 200, 2)
    code, report, _ = cli("report", run.path, "--all")
    assert code == 0
    assert all(view.title in report for view in run.result.views)


def test_a_cohort_of_format_1_is_found_and_answers_as_it_did(home):
    shutil.copytree(FORMAT_1 / "cohorts", home / "cohorts")
    then = labtui_engine.load_run(FORMAT_1 / "run")
    now = labtui_engine.run(then.path / "preset.toml", device="cpu")
    assert events(now, "learned") == []
    assert list(now.trials["evidence"]) == pytest.approx(list(then.trials["evidence"]), abs=1e-4)


@pytest.mark.parametrize(("name", "part"), [("sweep", "parts/2"), ("wagers", "")])
def test_so_do_a_sweep_and_the_other_papers_cohorts(home, cli, name, part):
    stored = FORMAT_1.with_name("format_1_other_papers")
    assert cli("report", stored / name, "--all")[0] == 0
    assert len(labtui_engine.load_run(stored / name).trials) == {"sweep": 240, "wagers": 32}[name]

    shutil.copytree(stored / "cohorts", home / "cohorts")
    then = labtui_engine.load_run(stored / name / part)
    now = labtui_engine.run(then.path / "preset.toml", device="cpu")
    assert events(now, "learned") == []
    assert list(now.trials["confidence"]) == pytest.approx(
        list(then.trials["confidence"]), abs=1e-4
    )


def test_a_newer_format_asks_for_an_upgrade(finished):
    finished.write("run.json", finished.about.model_copy(update={"format": 99}))
    with pytest.raises(labtui_engine.InputError, match="newer labtui"):
        labtui_engine.load_run(finished.id).document()
