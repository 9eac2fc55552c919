import json
from collections import Counter

import pytest

import labtui_engine
from labtui_engine.runs import launch
from labtui_engine.runs.cost import estimates
from labtui_engine.runs.request import replication_requests
from labtui_engine.spec.sources import built_in
from tests.helpers import TINY, TINY_FLAGS, events, labtui, until

KEPT = ("webb-blindsight", "webb-decoding", "webb-late-lesion", "webb-pe1-cifar", "webb-tms-pfc")
SKIPPED = [name for name in built_in() if name.startswith("webb") and name not in KEPT]


def test_it_shares_cohorts_passes_a_failure_and_keeps_every_result(cli, tmp_path):
    unreachable = ["--set", "accuracy=0.999", "--networks", 2, "--device", "cpu"]
    done = labtui(
        "replicate", "webb", "--skip", ",".join(SKIPPED), *TINY_FLAGS, *unreachable, "--json"
    )
    assert done.returncode == 1
    assert done.stderr.index("In all, 6 networks to train") < done.stderr.index("decoding failed")
    document, run = json.loads(done.stdout), labtui_engine.load_run("last")
    waiting = {c["id"]: c["reason"] for c in document["claims"] if c["verdict"] == "not run"}
    assert "accuracy 0.999 is out of reach" in waiting["webb.decode.z"]
    assert "no CIFAR-10" in waiting["webb.pe1.cifar"]
    assert (len(waiting), len(document["claims"])) == (4, 10)
    assert [row["presets"] for row in document["tables"]["tally"]] == [
        "modified",
        "shallow, modified",
    ]
    spans = Counter((event["network"], *event["span"]) for event in events(run, "learned"))
    assert set(spans.values()) == {2}  # two cohorts, for the four presets that had data

    alone = labtui_engine.run("webb-tms-pfc", networks=2, overrides=TINY, device="cpu")
    assert labtui_engine.load_run(f"{run.id}/webb-tms-pfc").result == alone.result
    assert "did you mean 'webb-tms-pfc'" in cli("report", f"{run.id}/webb-tms")[2]
    assert "webb.lesion.z" in cli("report", run.id)[1]
    assert cli("metad", f"{run.id}/webb-tms-pfc")[0] == 0
    assert cli("compare", run.id, alone.id)[0] == 0
    assert cli("export", run.id, tmp_path / "out")[0] == 0
    assert (tmp_path / "out" / "scoreboard.csv").exists()
    assert "z:" in (tmp_path / "out" / "webb-tms-pfc" / "figures" / "noise.svg").read_text()


def test_it_resumes_after_the_presets_that_it_finished():
    skipped = [*SKIPPED, "decoding", "cifar"]
    slow = TINY | {"epochs": 10}
    requests = replication_requests("webb", skipped, slow, networks=2, device="cpu")
    run = launch.start_replication("webb", requests)
    first, *_, last = run.parts
    until(lambda: first.status.status == "finished")
    assert launch.stop(run).status == "stopped"
    assert (last.status.status, events(run, "note")) == ("stopped", [])
    written = first.status.time
    assert launch.resume(run)
    assert launch.wait(run).status == "finished"
    assert first.status.time == written
    assert "not run" not in {claim.verdict for claim in run.result.claims}

    assert not launch.resume(run)
    last.write_status("failed", error="a worker was killed")
    assert launch.resume(run)
    assert (launch.wait(run).status, last.status.status) == ("finished", "finished")


@pytest.mark.parametrize(
    ("paper", "scale", "networks"),
    [("webb", "quick", 160), ("webb", "paper", 1900), ("shekhar", "paper", 100)],
)
def test_the_presets_share_their_cohorts(paper, scale, networks):
    costs = estimates(replication_requests(paper, scale=scale, device="cpu"))
    assert sum(cost.to_train for cost in costs) == networks


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["web"], "did you mean 'webb'"),
        (["--skip", "cifra"], "no preset has 'cifra'"),
        (["webb", "--skip", "webb"], "leaves no preset"),
        (["--set", "architecture=resnet"], "did you mean 'resnet50'"),
        (["--set", "epoch=1"], "no preset has the key 'epoch'"),
        (
            ["--set", "latent=7"],
            "webb-ideal-dissociation: recipe: the ideal observer reads a plane",
        ),
    ],
)
def test_bad_input_starts_nothing(cli, home, arguments, message):
    code, _, errors = cli("replicate", *arguments)
    assert (code, message in errors, (home / "runs").exists()) == (2, True, False), errors


def test_a_dry_run_only_shows_the_cost(cli, home):
    code, shown, _ = cli("replicate", "--scale", "paper", "--dry-run", "--device", "cpu")
    assert (code, "PFLOP" in shown, (home / "runs").exists()) == (0, True, False)
