"""`labtui replicate` from a cold cache, with timers that split each preset's time.

It takes half an hour or more on two cores.
"""

import json
import multiprocessing
import os
import sys
import time
from collections import Counter
from contextlib import contextmanager
from functools import wraps
from pathlib import Path

import labtui_engine
from tests.benchmarks.timing import watched

SEED = os.environ.get("SEED", "0")
ARGUMENTS = os.environ.get("PAPER", "").split()
MODULE = "tests.benchmarks.replicate"


def measure():
    os.environ["PYTHONPATH"] = os.pathsep.join(sys.path)
    arguments = ["replicate", *ARGUMENTS, "--seed", SEED, "--device", "cpu"]
    taken, peak = watched(sys.executable, "-m", MODULE, *arguments)
    yield f"{' '.join(arguments)}: {taken / 60:.1f} min, {peak / 1e9:.2f} GB"

    run = labtui_engine.load_run("last")
    for part in run.parts:
        if (file := part.path / "shares.json").exists():
            shares = json.loads(file.read_text())
            yield f"{part.path.name}: {', '.join(f'{k} {v:.1f} s' for k, v in shares.items())}"
    yield from map(str, run.result.tables["tally"])


class Timers:
    """Seconds by name, summed over this process and those that it forks."""

    def __init__(self):
        self._totals = {}

    @contextmanager
    def _timing(self, name):
        started = time.perf_counter()
        yield
        with (total := self._totals[name]).get_lock():
            total.value += time.perf_counter() - started

    def wrap(self, name, owner, attribute, generator=False):
        self._totals.setdefault(name, multiprocessing.Value("d"))
        function = getattr(owner, attribute)

        def call(*arguments, **options):
            with self._timing(name):
                return function(*arguments, **options)

        def generate(*arguments, **options):
            items = function(*arguments, **options)
            while True:
                with self._timing(name):
                    item = next(items, None)
                if item is None:
                    return
                yield item

        setattr(owner, attribute, wraps(function)(generate if generator else call))

    def read(self):
        return Counter({name: total.value for name, total in self._totals.items()})


def split(spent):
    """Wall time. That of training and probing is shared with stimuli as the workers' time is."""
    in_training = spent["training"] * spent["learning stimuli"] / (spent["trainers"] or 1)
    in_probing = spent["probing"] * spent["test stimuli"] / (spent["testers"] or 1)
    shares = {
        "start-up": spent["start-up"],
        "stimuli": in_training + in_probing,
        "training": spent["training"] - in_training,
        "probing": spent["probing"] - in_probing,
        "writing": spent["writing"],
    }
    return shares | {"fitting": spent["all"] - sum(shares.values())}


def coordinate(folder):
    from pyarrow.parquet import ParquetWriter

    from labtui_engine.runs import conclusion, coordinator, lab, parts, study
    from labtui_engine.stimuli.image_source import ImageSource
    from labtui_engine.stimuli.pattern_source import PatternSource

    timers = Timers()
    for name, owner, attribute in [
        ("all", parts, "conduct"),
        ("start-up", study, "load_materials"),
        ("start-up", study, "find_protocol"),
        ("start-up", study, "LocalExecutor"),
        ("training", lab.CohortLab, "train"),
        ("probing", lab.CohortLab, "_each"),
        ("trainers", lab, "_train_shard"),
        ("testers", lab, "_test_shard"),
        ("learning stimuli", PatternSource, "validation"),
        ("learning stimuli", PatternSource, "training_block"),
        ("learning stimuli", ImageSource, "training_block"),
        ("writing", ParquetWriter, "write_table"),
        ("writing", conclusion, "_write_result"),
    ]:
        timers.wrap(name, owner, attribute)
    for source in (ImageSource, PatternSource):
        timers.wrap("test stimuli", source, "batches", generator=True)
    conduct = parts.conduct

    def conduct_and_split(part, events):
        before = timers.read()
        conduct(part, events)
        (part.path / "shares.json").write_text(json.dumps(split(timers.read() - before)))

    parts.conduct = conduct_and_split
    coordinator.coordinate(labtui_engine.load_run(folder))


def command():
    """The real one, but for the module that its coordinator starts from."""
    from labtui.cli.app import main
    from labtui_engine.runs import launch

    spawn = launch.spawn
    launch.spawn = lambda _, *arguments, **options: spawn(MODULE, *arguments, **options)
    main()


if __name__ == "__main__":
    command() if sys.argv[1] == "replicate" else coordinate(Path(sys.argv[1]))
