import json
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import psutil
import pytest

from labtui_engine.runs.events import EventReader

SHARED = Path(__file__).parents[2] / "shared"
LABTUI = (sys.executable, "-m", "labtui")
PRESET = "webb-blindsight"
# Networks that train in a moment, for tests of everything but the science.
TINY = {"epochs": 2, "channels": 4, "trials": 500}
TINY_FLAGS = [word for key, value in TINY.items() for word in ("--set", f"{key}={value}")]


def shared(name):
    if not (SHARED / name).exists():
        pytest.skip(f"needs {name}, which is not part of the repository")
    return SHARED / name


def labtui(*arguments, **options):
    command = [*LABTUI, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=400, **options)


def labtui_json(*arguments):
    done = labtui(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout, parse_constant=pytest.fail)


def until(condition, patience=120):
    deadline = time.monotonic() + patience
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return outcome


def events(run, kind):
    return [event for event in EventReader(run.path / "events").read() if event["kind"] == kind]


def processes(run):
    """The run's coordinator and workers."""
    return [
        process
        for process in psutil.process_iter(["cmdline"])
        if process.info["cmdline"] and process.info["cmdline"][-2:] == [COORDINATOR, str(run.path)]
    ]


COORDINATOR = "labtui_engine.runs.coordinator"

# 100 trials with d' 1.3800, c 0 and meta-d' 1.4884.
TABLE = [[14, 10, 8, 6, 6, 3, 2, 1], [1, 2, 4, 5, 7, 8, 10, 13]]


def as_trials(table, subject="1", **columns):
    """A count table in the Confidence Database's columns."""
    k = len(table[0]) // 2
    return pd.DataFrame(
        {"Subj_idx": subject, "Stimulus": stimulus, "Response": int(cell >= k)}
        | {"Confidence": cell - k + 1 if cell >= k else k - cell}
        | columns
        for stimulus, counts in enumerate(table)
        for cell, count in enumerate(counts)
        for _ in range(count)
    )
