import subprocess
import time
from contextlib import suppress
from itertools import pairwise
from statistics import median

import psutil

from labtui_engine.runs.events import EventReader


def seconds(action, repeats=1):
    """The median wall time."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    return median(times)


def training_seconds(run):
    """From the start of each of a run's training stages to its end."""
    stages = [event for event in EventReader(run.path / "events").read() if "name" in event]
    return sum(b["time"] - a["time"] for a, b in pairwise(stages) if a["name"] == "training")


def memory(pid):
    """Of a process and all its children, with shared pages counted once."""
    process = psutil.Process(pid)
    return sum(each.memory_full_info().pss for each in [process, *process.children(recursive=True)])


def watched(*command):
    """Its seconds, and its most memory."""
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while True:
        with suppress(psutil.Error):
            peak = max(peak, memory(process.pid))
        with suppress(psutil.TimeoutExpired):
            assert process.wait(0.1) == 0, command
            return time.perf_counter() - started, peak


def command_seconds(*command, repeats=1):
    return seconds(lambda: subprocess.run(command, check=True, capture_output=True), repeats)
