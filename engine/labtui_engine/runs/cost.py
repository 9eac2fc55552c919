"""What runs will cost, counting the networks that are already cached."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from labtui_engine import paths
from labtui_engine.devices import choose_gpus, default_workers
from labtui_engine.files import write_text
from labtui_engine.runs.request import Request
from labtui_engine.spec.recipe import Model, Recipe
from labtui_engine.stimuli.data import extent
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
    flops: float


def estimate(request: Request) -> Cost:
    return estimates([request])[0]


def estimates(requests: Iterable[Request]) -> list[Cost]:
    """For runs in turn: a network that an earlier one trains counts as cached."""
    planned: set[Path] = set()
    costs = []
    for _, _, preset, options, _ in requests:
        gpus = choose_gpus(options.device)
        device = "cuda" if gpus else "cpu"
        cached, to_train, training, testing = 0, 0, 0.0, 0.0
        for _, recipe, settings, networks in preset.arms():
            cohort = Cohort(recipe, options.seed, device)
            missing = {file for file in map(cohort.path, range(networks)) if not file.exists()}
            missing -= planned
            planned |= missing
            cached, to_train = cached + networks - len(missing), to_train + len(missing)
            training += len(missing) * training_flops(recipe)
            testing += networks * settings.passes(networks) * _encoder_flops(recipe)

        rate = _ASSUMED_RATES.get(device)
        with suppress(OSError, ValueError):
            rate = float((paths.scratch() / f"rate-{device}").read_text())
        workers = min(len(gpus) or options.workers or default_workers(), preset.networks)
        work = training + testing / _TESTING_ADVANTAGE
        seconds = _START_UP + work / rate / workers if rate else None
        costs.append(Cost(device, cached, to_train, seconds, training + testing))
    return costs


def record_rate(device: str, flops_per_second: float) -> None:
    write_text(paths.scratch() / f"rate-{device}", str(flops_per_second))


def training_flops(recipe: Recipe) -> float:
    classes, colours, images = extent(recipe.stimuli.data)
    share = 2 / classes if recipe.stimuli.classes == "pair" else 1
    forward, width = _encoder_flops(recipe), recipe.model.channels
    if recipe.training.objective == "reconstruction":
        convolutions = 16 * width * (width * (4**2 + 8**2) + colours * 16**2)
        forward += 2 * (convolutions + 128 * 256 + 256 * 16 * width)
    return 3 * share * images * recipe.training.epochs * forward


def _encoder_flops(recipe: Recipe) -> float:
    model, colours = recipe.model, extent(recipe.stimuli.data).colours
    if model.kind == "resnet":
        return _resnet_flops(model, colours)
    convolutions = 9 * model.channels * (colours * 16**2 + model.channels * (8**2 + 4**2))
    return 2 * (convolutions + 16 * model.channels * 256 + 256 * 128 + 128 * model.latent)


def _resnet_flops(model: Model, colours: int) -> float:
    """Of the 3 x 3 convolutions."""
    inputs, side = model.channels, 32
    products = colours * inputs * side**2
    for outputs, stride in ((model.channels, 2), (2 * model.channels, 2), (model.latent, 1)):
        for block in range(model.blocks):
            side //= stride if block == model.blocks - 1 else 1
            products += (inputs + outputs) * outputs * side**2
            inputs = outputs
    return 2 * 9 * products
