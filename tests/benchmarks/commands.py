"""Whole commands as a user types them, at the usual size and at ten times the trials."""

import sys
import tempfile

import labtui_engine
from tests.benchmarks.timing import watched
from tests.helpers import LABTUI, PRESET


def timed(line):
    time, memory = watched(*LABTUI, *line.split())
    return f"{line}: {time:.2f} s, {memory / 1e9:.2f} GB"


def measure():
    yield f"importing torch: {watched(sys.executable, '-c', 'import torch')[0]:.2f} s"
    yield from map(timed, ["--help", "presets", f"show {PRESET}", "replicate --dry-run"])
    yield f"cold {timed(f'run {PRESET}')}"
    first = labtui_engine.load_run("last").id
    for trials in (10_000, 100_000):
        with tempfile.TemporaryDirectory() as folder:
            yield timed(f"run {PRESET} --set trials={trials}")
            yield from map(timed, ["report last", f"compare {first} last", f"export last {folder}"])
        yield timed("metad last")
        yield timed(f"lesion --site conv1 --gain 0.1 --trials {trials // 5}")
    yield timed("lesion --site conv1 --noise 1")
    yield from map(timed, ["atlas", "attach last", "resume last", "stop last", "clean", "doctor"])
    yield timed(f"run {PRESET} --sweep settings.noise=1,2,3,4 --set trials=2000")
