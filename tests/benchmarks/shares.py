"""Where a preset's time goes: two networks in one process, under the profiler."""

import cProfile
import os
import pstats
import subprocess
import sys
import time

from labtui_engine.runs.processes import WORKER_ENVIRONMENT
from tests.benchmarks.timing import seconds

PRESETS = {
    "webb-blindsight": {},
    "webb-dissociation": {},
    "shekhar-energy-gabor": {"pooled_trials": 0},
    "pasquali-grammar": {"networks": 32},
}


class InProcess:
    device = description = "cpu"
    workers = 1

    def __init__(self, *_):
        pass

    def map(self, task, networks, together=1):
        return [
            task(list(networks[at : at + together])) for at in range(0, len(networks), together)
        ]

    def close(self):
        pass


def profile(name):
    """In a process with the workers' environment."""
    started = time.perf_counter()
    from labtui_engine.runs import launch, study
    from labtui_engine.runs.events import EventLog
    from labtui_engine.runs.request import study_request

    launch._hand_over, study.LocalExecutor = lambda *_: None, InProcess
    run = launch.start(study_request(name, overrides={"networks": 2} | PRESETS[name], seed=7))
    study.find_protocol(run.preset)
    start_up = time.perf_counter() - started
    with cProfile.Profile() as profiler:
        study.conduct(run, EventLog(run.path / "events"))
    stats = pstats.Stats(profiler)

    def spent(*names):
        return sum(row[3] for (*_, function), row in stats.stats.items() if function in names)

    learning, testing = spent("training_block"), spent("batches")
    shares = {
        "start-up": start_up,
        "stimuli": learning + testing,
        "training": spent("_train_shard") - learning,
        "probing": spent("_test_shard") - testing,
        "writing": spent("write_table", "_write_result"),
    }
    shares["fitting"] = start_up + stats.total_tt - sum(shares.values())
    print(f"{name}: {', '.join(f'{share} {each:.2f} s' for share, each in shares.items())}")


def rates():
    import torch

    from labtui_engine.probing.observer import Observer
    from labtui_engine.probing.probe import respond
    from labtui_engine.runs.arithmetic import size
    from labtui_engine.spec.library import load_preset
    from labtui_engine.training.cohort import Cohort

    square = torch.randn(2000, 2000)
    peak = 2 * 2000**3 / seconds(lambda: square @ square, 3)
    observer = Observer(Cohort(load_preset("webb-blindsight").recipe, 7, "cpu"), 0)
    taken = seconds(lambda: respond(observer, [()], 0.5, 4, 10_000, ""), 3)
    rate = 10_000 * size(observer.cohort.recipe).forward_flops / taken
    print(f"a core: {peak / 1e9:.0f} GFLOP/s in a matrix product, {rate / 1e9:.0f} in probing")


def measure():
    environment = os.environ | WORKER_ENVIRONMENT | {"PYTHONSAFEPATH": ""}
    for name in [*PRESETS, ""]:
        command = [sys.executable, "-m", __name__, name]
        yield subprocess.check_output(command, env=environment, text=True).strip()


if __name__ == "__main__":
    profile(sys.argv[1]) if sys.argv[1] else rates()
