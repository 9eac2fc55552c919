"""A real Slurm of one node, on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

import labtui_engine
from labtui_engine.runs import launch
from labtui_engine.runs.queue import queued_jobs
from labtui_engine.runs.request import study_request
from labtui_engine.spec.cluster import Slurm
from tests.helpers import PRESET, TINY, events, until

pytestmark = pytest.mark.xdist_group("slurm")
SLOW = TINY | {"epochs": 30}


def slurm(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout


@pytest.fixture(scope="module")
def cluster():
    pytest.importorskip("submitit", reason="needs the extra `slurm`")
    if os.geteuid() or not all(map(shutil.which, ("slurmctld", "slurmd", "sbatch", "munged"))):
        pytest.skip("needs root, and Debian's slurm-wlm and munge")
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        ports = [str(each.getsockname()[1]) for each in (a, b)]
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("SLURM_CONF", f"{folder}/slurm.conf")
        script = Path(__file__).parents[1] / "slurm.sh"
        with subprocess.Popen([script, folder, *ports]) as daemons:
            try:
                until(lambda: Path(folder, "slurmd.pid").exists() or daemons.poll(), 30)
                until(lambda: "idle" in slurm("sinfo"), 30)
                yield
            finally:
                daemons.terminate()


def start(overrides):
    asked = {"partition": "main", "time": "0:10:00"}
    return launch.start(study_request(PRESET, 4, overrides, workers=2, slurm=asked))


@pytest.mark.usefixtures("cluster")
def test_it_gives_the_local_numbers_after_a_kill_and_a_preemption(home, monkeypatch, tmp_path):
    run = start(SLOW)
    until(lambda: {event["network"] for event in events(run, "learned")} >= {0, 1})
    killed, preempted = sorted(queued_jobs(run))
    assert killed.split("_")[0] == preempted.split("_")[0]  # one array
    slurm("scancel", "--signal=KILL", "--full", killed)
    slurm("scontrol", "requeue", preempted)
    until(lambda: "PENDING" in slurm("squeue", "--job", preempted, "--format=%T"))
    slurm("scontrol", "update", f"jobid={preempted}", "StartTime=now+3")  # or it waits 2 minutes

    assert launch.wait(run).status == "finished", run.status
    ended = [event["text"] for event in events(run, "note") if "ended early" in event["text"]]
    assert [text.split()[2] for text in ended] == [killed]
    until(lambda: queued_jobs(run) == [], 20)
    assert not list(run.path.rglob("*.pkl"))
    assert run.result.device == "cpu on Slurm"

    shutil.copytree(home / "scratch", tmp_path / "local" / "scratch")
    monkeypatch.setenv("LABTUI_HOME", str(tmp_path / "local"))
    local = labtui_engine.run(PRESET, networks=4, overrides=SLOW, device="cpu")
    assert (run.result.tables, run.result.claims) == (local.result.tables, local.result.claims)
    assert run.trials.equals(local.trials)


@pytest.mark.usefixtures("cluster")
def test_stop_cancels_the_jobs_which_got_the_users_own_options(monkeypatch):
    monkeypatch.setenv("SBATCH_ACCOUNT", "vision")
    monkeypatch.setenv("SBATCH_JOB_NAME", "another")
    run = start(TINY | {"epochs": 1000})
    until(lambda: events(run, "learned") or not run.status.active)
    assert slurm("squeue", "-h", "-j", ",".join(queued_jobs(run)), "-o%a").split() == ["vision"] * 2
    assert launch.stop(run).status == "stopped"
    until(lambda: queued_jobs(run) == [], 20)


@pytest.mark.usefixtures("cluster")
def test_what_slurm_refuses_is_bad_input(cli):
    code, _, errors = cli("run", PRESET, "--slurm", "--partition", "none")
    assert (code, "invalid partition" in errors.lower()) == (2, True), errors


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--gpus", 2], "add --slurm"),
        (["--slurm", "--time", "1h"], "give minutes"),
        (["--slurm", "--partition", "a\n#SBATCH"], "partition"),
        (["--slurm", "--device", "cuda"], "--gpus chooses the device"),
        (["--slurm"], "sbatch is not on the PATH"),
    ],
)
def test_bad_options_start_nothing(cli, home, monkeypatch, options, message):
    monkeypatch.setenv("PATH", "")
    code, _, errors = cli("run", PRESET, *options)
    assert (code, message in errors, (home / "runs").exists()) == (2, True, False), errors


@pytest.mark.parametrize("command", ["stop", "resume"])
def test_a_lost_runs_jobs_are_named_if_slurm_does_not_answer(cli, finished, monkeypatch, command):
    finished.write("run.json", finished.about.model_copy(update={"slurm": Slurm()}))
    finished.write_status("running")
    assert finished.status.status == "lost"
    tools = finished.path.parents[1] / "bin"
    tools.mkdir()
    for name in ("sbatch", "scancel"):
        (tools / name).symlink_to(shutil.which("false"))
    monkeypatch.setenv("PATH", str(tools))
    code, _, errors = cli(command, finished.id)
    assert (code, f"scancel --name labtui-{finished.id}" in errors) == (1, True), errors
    assert finished.status.status == "lost"
    finished.write_status("stopped")  # or the clean-up would ask Slurm too
