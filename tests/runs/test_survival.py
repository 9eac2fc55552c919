"""Runs that are killed, stopped or starved, and then resumed."""

import os
import shutil
import signal
import subprocess
import time

import pytest

import labtui_engine
from labtui_engine.runs import launch
from labtui_engine.runs.catalogue import list_runs
from labtui_engine.runs.events import EventLog, EventReader
from labtui_engine.runs.folder import Status
from labtui_engine.runs.request import study_request
from tests.helpers import LABTUI, PRESET, events, labtui, labtui_json, processes, until

pytestmark = pytest.mark.xdist_group("survival")
SETTINGS = {"epochs": 8, "channels": 4, "trials": 10_000}
FLAGS = [PRESET, "--networks=4", "--device=cpu", *(f"--set={k}={v}" for k, v in SETTINGS.items())]


def start():
    return launch.start(study_request(PRESET, 4, SETTINGS, device="cpu", workers=2))


@pytest.fixture(scope="module")
def uninterrupted(common, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LABTUI_HOME", str(tmp_path_factory.mktemp("whole")))
        launch.wait(run := start())
        return run.result.tables


def stages(run):
    return [event["name"] for event in events(run, "stage")]


MOMENTS = {
    "at once": processes,
    "in the first networks": lambda run: events(run, "learned"),
    "between networks": lambda run: len(events(run, "done")) >= 2,
    "while testing": lambda run: "testing" in stages(run),
}


@pytest.mark.parametrize("moment", MOMENTS)
def test_a_killed_run_is_lost_and_resumes_to_the_same_numbers(uninterrupted, home, moment):
    run = start()
    until(lambda: MOMENTS[moment](run))
    min(processes(run), key=lambda process: process.create_time()).kill()
    until(lambda: run.status.status == "lost", 10)
    until(lambda: not processes(run), 10)

    kept = {path: path.stat().st_mtime_ns for path in home.glob("cohorts/*/*.safetensors")}
    assert labtui_json("resume", run.id[:4])["tables"] == uninterrupted
    assert kept == {path: path.stat().st_mtime_ns for path in kept}


def test_a_killed_worker_shows_as_lost(uninterrupted):
    run = start()
    until(lambda: events(run, "learned"))
    next(process for process in processes(run) if process.pid != run.status.pid).kill()
    status = launch.wait(run)
    assert (status.status, "worker was killed" in status.error) == ("lost", True)
    until(lambda: not processes(run), 10)
    assert labtui_json("resume", "last", "--workers", 1)["tables"] == uninterrupted


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_interrupting_the_foreground_stops_the_run(number):
    command = subprocess.Popen([*LABTUI, "run", *FLAGS], stderr=subprocess.PIPE, text=True)
    ((run, _),) = until(lambda: list_runs()[0])
    until(lambda: events(run, "learned"))
    command.send_signal(number)
    assert f"labtui resume {run.id}" in command.communicate()[1]
    assert (command.returncode, run.status.status) == (130, "stopped")
    until(lambda: not processes(run), 5)


def test_detach_stop_resume_and_two_viewers(uninterrupted):
    name = labtui("run", *FLAGS, "--detach").stdout.strip()
    assert labtui_json("stop", name)["status"] == "stopped"
    assert labtui("report", name).returncode == 1
    assert labtui_json("resume", name, "--detach")["status"] in ("starting", "running")
    viewers = [
        subprocess.Popen([*LABTUI, "attach", name], stdout=subprocess.PIPE) for _ in range(2)
    ]
    first, second = (viewer.communicate()[0] for viewer in viewers)
    assert first == second
    assert b"replicated" in first
    assert labtui_engine.load_run(name).result.tables == uninterrupted


def test_a_full_disk_fails_honestly_and_resumes(uninterrupted, home, tmp_path, monkeypatch):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "tmpfs", disk, "-o"]
    if not shutil.which("mount") or subprocess.run([*mount, "size=1500k"]).returncode:
        pytest.skip("needs the right to mount a small file system")
    try:
        (disk / "scratch").symlink_to(home / "scratch")
        monkeypatch.setenv("LABTUI_HOME", str(disk))
        status = launch.wait(run := start())
        assert (status.status, "No space left" in status.error) == ("failed", True)
        subprocess.run([*mount, "remount,size=50m"], check=True)
        assert labtui_json("resume", run.id)["tables"] == uninterrupted
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_crash_shows_its_error_and_the_end_of_its_log(home):
    (home / "cohorts").write_text("in the way")
    done = labtui("run", *FLAGS)
    assert done.returncode == 1
    assert "mkdir" in done.stderr
    assert "failed: NotADirectoryError" in done.stderr.splitlines()[-1]


def test_a_run_on_another_host_lives_by_its_heartbeat(finished):
    finished.write("status.json", Status(status="running", host="elsewhere", time=0))
    (finished.path / "lock").touch()
    assert finished.status.status == "running"
    os.utime(finished.path / "lock", (0, time.time() - 120))
    assert finished.status.status == list_runs()[0][0][1].status == "lost"
    (finished.path / "lock").touch()
    assert list_runs()[0][0][1].status == "running"


def test_torn_event_lines_are_not_read(tmp_path):
    log, reader = EventLog(tmp_path / "events"), EventReader(tmp_path / "events")
    log.note("first")
    with next((tmp_path / "events").iterdir()).open("ab", buffering=0) as file:
        file.write(b'\0\0\0\n{"time": 9, "te')
        assert [event["text"] for event in reader.read()] == ["first"]
        file.write(b'xt": "second"}\n')
        assert [event["text"] for event in reader.read()] == ["second"]
