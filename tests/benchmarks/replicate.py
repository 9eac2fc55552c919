"""A whole paper from a cold cache, which takes most of an hour on two cores."""

import os
from itertools import pairwise

import labtui_engine
from labtui_engine.runs.events import EventReader
from tests.benchmarks.timing import watched
from tests.helpers import LABTUI

SEED = os.environ.get("SEED", "0")
ARGUMENTS = os.environ.get("PAPER", "webb --skip cifar").split()


def measure():
    arguments = ["replicate", *ARGUMENTS, "--seed", SEED, "--device", "cpu"]
    time, peak = watched(*LABTUI, *arguments)
    yield f"{' '.join(arguments)}: {time / 60:.1f} min, {peak / 1e9:.2f} GB in all its processes"

    run, training = labtui_engine.load_run("last"), {}
    stages = [event for event in EventReader(run.path / "events").read() if "part" in event]
    for stage, following in pairwise(stages):
        if stage["name"] == "training":
            name = stage["part"].split()[-1]
            training[name] = training.get(name, 0) + following["time"] - stage["time"]
    for row in run.result.tables["presets"]:
        trained = training.get(row["preset"], 0)
        rest = row["failed"] or f"{row['seconds'] - trained:.0f} s for the rest"
        yield f"{row['preset']}: {trained:.0f} s training, {rest}"
