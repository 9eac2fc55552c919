import json

import pytest

import labtui_engine
from labtui_engine.runs.sweeps import parse_sweeps
from tests.helpers import PRESET, TINY, events

SMALL = ["--networks", 2, "--device", "cpu", "--set", "epochs=2", "--set", "trials=500"]
GRID = ["--sweep", "channels=4,2", "--sweep", "settings.noise=1,2.5"]


def test_a_grid_is_its_points_run_alone(cli, tmp_path):
    plan = json.loads(cli("run", PRESET, *SMALL, *GRID, "--dry-run", "--json")[1])
    assert [(each["to_train"], each["cached"]) for each in plan] == [(2, 0), (0, 2)] * 2
    code, output, _ = cli("run", PRESET, *SMALL, *GRID, "--json")
    run, sweep = labtui_engine.load_run("last"), json.loads(output)["tables"]["sweep"]
    assert (code, len(sweep)) == (0, 8)
    assert len({event["key"] for event in events(run, "stage") if "key" in event}) == 2

    overrides = TINY | {"settings.noise": 2.5}
    alone = labtui_engine.run(PRESET, networks=2, overrides=overrides, device="cpu")
    keys = {"channels": 4, "settings.noise": 2.5}
    assert [row for row in sweep if keys.items() <= row.items()] == [
        keys | row for row in alone.result.tables["overall"]
    ]
    assert labtui_engine.load_run(f"{run.id}/2").result == alone.result
    assert run.trials.groupby(["channels", "settings.noise"]).size().tolist() == [2000] * 4
    assert set(run.tables["verdicts"]["variant"]) == {"modified"}
    claims = [c["point"] | {"verdict": c["verdict"]} for c in run.document()["claims"]]
    assert claims == run.tables["verdicts"][list(claims[0])].to_dict("records")

    assert "meta-d' against channels" in cli("report", run.id)[1]
    assert cli("export", run.id, tmp_path / "out")[0] == 0
    assert (tmp_path / "out" / "figures" / "meta-d.pdf").exists()
    assert f"as in {run.id}/1" in cli("metad", run.id)[2]
    compared = json.loads(cli("compare", run.id, alone.id, "--json")[1])["tables"]
    assert {"setting": "recipe.model.channels", "A": "4 | 2", "B": "4"} in compared["settings"]
    assert len({(row["condition"], row["side"]) for row in compared["measures"]}) == 8 + 2
    assert "is a part of run" in cli("clean", "--run", f"{run.id}/1")[2]
    assert "0 networks to train" in cli("run", PRESET, *SMALL, *GRID, "--dry-run")[1]


def test_words_and_seeds_can_be_swept_in_any_study():
    sweep = {"compares": ["graded", "winners"], "seed": range(2)}
    run = labtui_engine.lesion(
        "pasquali-grammar", site="hidden", gain=0, networks=3, overrides={"epochs": 1}, sweep=sweep
    )
    assert [part.about.seed for part in run.parts] == [0, 1, 0, 1]
    chart = run.result.views[1]
    assert (chart.kind, chart.x, chart.series) == ("bars", "compares", ["seed", "lesion", "test"])


def test_a_swept_key_that_is_also_a_measure_keeps_the_two_apart():
    small = {"epochs": 12, "channels": 8, "pooled_trials": 0, "trials": 500}
    run = labtui_engine.run(
        "webb-pe1-rl", networks=2, overrides=small, sweep={"accuracy": [0.55, 0.6]}, device="cpu"
    )
    sweep = run.tables["sweep"]
    assert (list(sweep["accuracy"]), "accuracy_low" in sweep) == ([0.55, 0.55, 0.6, 0.6], False)
    assert sweep["accuracy_shown"].between(sweep["accuracy_shown_low"], 0.7).all()
    assert (run.result.views[1].x, run.result.views[1].y) == ("accuracy", "accuracy_shown")


def test_a_point_that_fails_spares_the_others(cli):
    sweep = ["--sweep", "learning_rate=0.0005", "--sweep", "batch_size=32,512", "--set", "pair=0,1"]
    code, output, errors = cli("run", "webb-decoding", *SMALL, *sweep, "--set", "accuracy=0.999")
    assert (code, "part 1, 2 failed" in errors) == (1, True), errors
    assert "0.0005" in output
    assert "out of reach" in labtui_engine.load_run("last").result.tables["points"][1]["failed"]


def test_values_read_as_people_type_them():
    typed = ["a=1, 2.5", "b=own,median", "c=[0.3,0.5],[0.7]", "d=z:gain=0.5,z:noise=2", "e=7"]
    assert parse_sweeps(typed) == {
        "a": [1, 2.5],
        "b": ["own", "median"],
        "c": [[0.3, 0.5], [0.7]],
        "d": ["z:gain=0.5", "z:noise=2"],
        "e": [7],
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--sweep channels", "write KEY=A,B,C"),
        ("--sweep channels=4,", "write KEY=A,B,C"),
        ("--sweep channel=4,8", "did you mean 'channels'"),
        ("--sweep channels=4,0", "at channels=0"),
        ("--sweep channels=4 --sweep channels=8", "swept twice"),
        ("--sweep channels=4,8 --set channels=2", "both set and swept"),
        ("--sweep networks=4,8 --networks 2", "come to the same"),
        (f"--sweep seed={','.join(map(str, range(201)))}", "limit of 200"),
        ("--sweep seed=1,2,3 --networks 9000 --set trials=100", "limit of 20,000"),
        ("--networks 10001", "10000"),
    ],
)
def test_bad_input_starts_nothing(cli, home, options, message):
    code, _, errors = cli("run", PRESET, *options.split())
    assert (code, message in errors, (home / "runs").exists()) == (2, True, False), errors
