import os
import subprocess
import sys
from collections import Counter

import pytest

import labtui_engine
from labtui_engine.runs import launch
from labtui_engine.runs.cost import estimate
from labtui_engine.runs.request import study_request
from labtui_engine.spec.library import load_preset
from labtui_engine.training.cohort import Cohort
from tests.helpers import PRESET, TINY, TINY_FLAGS, events, labtui

OPTIONS = {"overrides": TINY, "device": "cpu"}


def trained(run):
    return {event["network"] for event in events(run, "learned")}


def test_one_worker_gives_the_numbers_of_two(tiny_run):
    alone = labtui_engine.run(PRESET, networks=4, workers=1, **OPTIONS)
    assert trained(alone) == {0, 1, 2, 3}
    assert alone.result == tiny_run.result
    assert alone.trials.equals(tiny_run.trials)


def test_a_warm_cache_gives_the_numbers_of_a_cold_one(finished):
    warm = labtui_engine.run(PRESET, networks=4, **OPTIONS)
    assert trained(warm) == set()
    assert warm.result == finished.result


def test_more_networks_train_only_the_new_ones(finished):
    request = study_request(PRESET, networks=5, **OPTIONS)
    assert estimate(request)[:3] == ("cpu", 4, 1)
    larger = labtui_engine.run(PRESET, networks=5, **OPTIONS)
    assert trained(larger) == {4}
    kept = [row for row in larger.result.tables["networks"] if row["network"] < 4]
    assert kept == finished.result.tables["networks"]


def test_damaged_entries_are_retrained_with_one_line(finished, home):
    cut_short, flipped = sorted(home.glob("cohorts/*/*.safetensors"))[1:3]
    cut_short.write_bytes(cut_short.read_bytes()[:1000])
    flipped.write_bytes(flipped.read_bytes()[:-50] + bytes(50))
    next(home.glob("cohorts/*/intact/*")).write_bytes(b"")
    done = labtui("run", PRESET, "--networks", 4, "--device", "cpu", *TINY_FLAGS)
    notes = [line for line in done.stderr.splitlines() if "damaged" in line and "is in" not in line]
    assert notes == ["retraining damaged cache entry: network 1, 2"]
    assert labtui_engine.load_run("last").result == finished.result


def test_two_runs_train_a_shared_cohort_once(tiny_run):
    runs = [launch.start(study_request(PRESET, networks=4, **OPTIONS)) for _ in range(2)]
    assert [launch.wait(run).status for run in runs] == ["finished"] * 2
    spans = Counter((e["network"], *e["span"]) for run in runs for e in events(run, "learned"))
    assert list(spans.values()) == [1] * 8
    assert runs[0].result == runs[1].result == tiny_run.result


def test_the_key_covers_what_decides_the_weights(recipe):
    longer = load_preset(PRESET, overrides={"epochs": 2}).recipe
    retested = load_preset(PRESET, overrides={"epochs": 1, "trials": 999}).recipe
    others = [Cohort(recipe, 1, "cpu"), Cohort(recipe, 0, "cuda"), Cohort(longer, 0, "cpu")]
    assert Cohort(retested, 0, "cpu").key == Cohort(recipe, 0, "cpu").key
    assert Cohort(recipe, 0, "cpu").key not in {cohort.key for cohort in others}


@pytest.mark.usefixtures("finished")
def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import labtui_engine as lab\n"
        f"run = lab.lesion(site='fc1', noise=1, networks=2, **{OPTIONS})\n"
        "print(len(run.tables['summary']))"
    )
    (tmp_path / "torch.py").write_text("raise SystemExit('the working folder was imported')")
    output = subprocess.check_output([sys.executable, "-P", script], cwd=tmp_path, env=os.environ)
    assert output == b"10\n"
