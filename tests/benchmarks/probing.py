"""Probing beside a large matrix product, on one core."""

import os
import subprocess
import sys

import torch

import labtui_engine
from labtui_engine.probing.observer import Observer
from labtui_engine.probing.probe import respond
from labtui_engine.runs.arithmetic import size
from labtui_engine.runs.processes import WORKER_ENVIRONMENT
from labtui_engine.spec.library import load_preset
from labtui_engine.training.cohort import Cohort
from tests.benchmarks.timing import seconds
from tests.helpers import PRESET


def measure():
    labtui_engine.run(PRESET, networks=1, device="cpu")
    environment = os.environ | WORKER_ENVIRONMENT | {"PYTHONSAFEPATH": ""}
    yield subprocess.check_output([sys.executable, "-m", __name__], env=environment, text=True)


if __name__ == "__main__":
    square = torch.randn(2000, 2000)
    peak = 2 * 2000**3 / seconds(lambda: square @ square, 3)
    observer = Observer(Cohort(load_preset(PRESET).recipe, 0, "cpu"), 0)
    taken = seconds(lambda: respond(observer, [()], 0.5, 4, 10_000, ""), 3)
    rate = 10_000 * size(observer.cohort.recipe).forward_flops / taken
    print(f"{peak / 1e9:.0f} GFLOP/s in a matrix product, {rate / 1e9:.0f} in probing", end="")
