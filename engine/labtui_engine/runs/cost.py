"""What runs will cost, counting the networks that are already cached."""

from collections.abc import Iterable
from contextlib import suppress
from math import isnan, nan
from pathlib import Path
from typing import Any, NamedTuple

from labtui_engine import paths
from labtui_engine.files import write_text
from labtui_engine.runs.arithmetic import size
from labtui_engine.runs.request import Request
from labtui_engine.training.cohort import Cohort

_ASSUMED_RATES = {"cpu": 17e9}  # FLOP/s of a worker, until this machine has trained such networks
_START_UP = 3.0
_BYTES_A_TRIAL = 20  # in the run, and among the cohort's cached answers
_TESTING_ADVANTAGE = 2  # forward passes alone run nearer to the processor's peak


class Cost(NamedTuple):
    device: str
    cached: int
    to_train: int
    seconds: float | None
    """Unknown before a GPU's first training."""
    flops: float
    bytes: int


def estimate(request: Request) -> Cost:
    return estimates([request])[0]


def estimates(requests: Iterable[Request]) -> list[Cost]:
    """For runs in turn: a network that an earlier one trains counts as cached."""
    planned: set[Path] = set()
    costs = []
    for preset, options in ((request.preset, request.options) for request in requests):
        device, workers = options.place(preset.recipe)
        workers = min(workers, preset.networks)
        cached, to_train, flops, seconds, disk = 0, 0, 0.0, _START_UP, 0
        for _, recipe, settings, networks in preset.arms() if preset.recipe.sites else ():
            cohort = Cohort(recipe, options.seed, device)
            missing = {file for file in map(cohort.path, range(networks)) if not file.exists()}
            missing -= planned
            planned |= missing
            cached, to_train = cached + networks - len(missing), to_train + len(missing)
            each, is_new = size(recipe), len(missing) == networks
            training = len(missing) * each.training_flops + each.shared_flops * is_new
            testing = networks * settings.passes(networks) * each.forward_flops
            flops += training + testing
            disk += 4 * (len(missing) * each.weights + each.shared_values * is_new)
            disk += _BYTES_A_TRIAL * networks * settings.stored_trials(networks)
            seconds += (training + testing / _TESTING_ADVANTAGE) / (_rate(cohort) or nan) / workers
        costs.append(
            Cost(device, cached, to_train, None if isnan(seconds) else seconds, flops, disk)
        )
    return costs


def record_pace(cohort: Cohort[Any], seconds: float) -> None:
    """`seconds` are what one worker took for one network."""
    if flops := size(cohort.recipe).training_flops:
        write_text(_rate_file(cohort), str(flops / seconds))


def _rate(cohort: Cohort[Any]) -> float | None:
    with suppress(OSError, ValueError):
        return float(_rate_file(cohort).read_text())
    return _ASSUMED_RATES.get(cohort.device)


def _rate_file(cohort: Cohort[Any]) -> Path:
    """Each kind of network comes more or less near to the processor's peak."""
    return paths.scratch() / f"rate-{cohort.device}-{cohort.recipe.kind}"
