"""What a run will cost, counting the networks that are already cached."""

from contextlib import suppress
from typing import NamedTuple

from labtui_engine import paths
from labtui_engine.devices import choose_gpus, default_workers
from labtui_engine.files import write_text
from labtui_engine.runs.request import Request
from labtui_engine.spec.recipe import Recipe
from labtui_engine.stimuli.digits import TRAINING_IMAGES_PER_CLASS
from labtui_engine.training.cohort import Cohort

_ASSUMED_RATES = {"cpu": 17e9}  # FLOP/s of a worker, until this machine has trained something
_START_UP = 3.0
_TESTING_ADVANTAGE = 2  # forward passes alone run nearer to the processor's peak


class Cost(NamedTuple):
    device: str
    cached: int
    to_train: int
    seconds: float | None
    """Unknown before a GPU's first training."""


def estimate(request: Request) -> Cost:
    preset, options = request.preset, request.options
    gpus = choose_gpus(options.device)
    device = "cuda" if gpus else "cpu"
    cohort = Cohort(preset.recipe, options.seed, device)
    cached = sum(cohort.path(network).exists() for network in range(preset.networks))
    to_train = preset.networks - cached

    rate = _ASSUMED_RATES.get(device)
    with suppress(OSError, ValueError):
        rate = float((paths.scratch() / f"rate-{device}").read_text())
    workers = min(len(gpus) or options.workers or default_workers(), preset.networks)
    testing = preset.networks * preset.settings.passes() * _forward_flops(preset.recipe)
    work = to_train * training_flops(preset.recipe) + testing / _TESTING_ADVANTAGE
    return Cost(device, cached, to_train, _START_UP + work / rate / workers if rate else None)


def record_rate(device: str, flops_per_second: float) -> None:
    write_text(paths.scratch() / f"rate-{device}", str(flops_per_second))


def training_flops(recipe: Recipe) -> float:
    images = 2 * TRAINING_IMAGES_PER_CLASS[recipe.stimuli.data] * recipe.training.epochs
    return 3 * images * _forward_flops(recipe)


def _forward_flops(recipe: Recipe) -> float:
    width = recipe.model.channels
    convolutions = 9 * width * (16**2 + width * (8**2 + 4**2))
    return 2 * (convolutions + 16 * width * 256 + 256 * 128 + 128 * recipe.model.latent)
