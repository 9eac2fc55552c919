import subprocess
import time
from statistics import median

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
    """From the start of a run's training stage to its end."""
    began = {e["name"]: e["time"] for e in EventReader(run.path / "events").read() if "name" in e}
    return began["testing"] - began["training"]


def command_seconds(*command, repeats=1):
    return seconds(lambda: subprocess.run(command, check=True, capture_output=True), repeats)
