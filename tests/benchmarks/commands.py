"""Whole commands, as a user types them."""

import subprocess
import sys
import time
from contextlib import suppress

import psutil

import labtui_engine
from tests.benchmarks.timing import command_seconds, seconds
from tests.helpers import LABTUI


def timed_with_memory(*arguments):
    """Wall time, and the largest resident size of any of the command's processes."""
    started, peak = time.perf_counter(), 0
    command = psutil.Popen([*LABTUI, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    while True:
        with suppress(subprocess.TimeoutExpired):
            _, errors = command.communicate(timeout=0.3)
            assert command.returncode == 0, errors
            return f"{time.perf_counter() - started:.1f} s, largest process {peak / 1e6:.0f} MB"
        with suppress(psutil.Error):
            family = [command, *command.children(recursive=True)]
            peak = max(peak, *(each.memory_info().rss for each in family))


def measure():
    for arguments in (["--help"], ["presets"]):
        yield f"{arguments[0]}: {command_seconds(*LABTUI, *arguments, repeats=5):.2f} s"
    yield f"run webb-blindsight, cold: {timed_with_memory('run', 'webb-blindsight')}"
    yield f"run webb-blindsight, cached: {timed_with_memory('run', 'webb-blindsight')}"
    torch = command_seconds(sys.executable, "-c", "import torch", repeats=3)
    for kind, amount in (("--gain", "0.1"), ("--noise", "1")):
        taken = command_seconds(*LABTUI, "lesion", "--site", "conv1", kind, amount, repeats=3)
        yield f"lesion {kind}: {taken:.1f} s, {taken - torch:.1f} s more than importing torch"
    taken = seconds(lambda: labtui_engine.lesion(site="conv1", gain=0.1), 3)
    yield f"lesion from Python: {taken:.1f} s"
    yield f"atlas: {timed_with_memory('atlas')}"
    yield f"atlas --like: {timed_with_memory('atlas', '--like', '1.2,0.1', '--intact', '2.0')}"
    yield f"report: {command_seconds(*LABTUI, 'report', 'last', repeats=3):.2f} s"
