"""Cohort training beside the plain loop. Neither side is charged for imports or loading data."""

from statistics import median

import torch

import labtui_engine
from labtui_engine.stimuli.data import load_data
from tests.benchmarks.timing import seconds, training_seconds
from tests.plain import plain_training


def plain_seconds(epochs, device):
    """For one network."""
    pixels, labels = map(torch.tensor, load_data("mnist-5k").train)
    images, classes = (pixels[labels < 2] / 255).to(device), labels[labels < 2].float().to(device)
    plain_training(images, classes, 1)
    return seconds(lambda: plain_training(images, classes, epochs))


def cohort_seconds(networks, epochs, device, seed):
    overrides = {"epochs": epochs, "trials": 100}
    run = labtui_engine.run(
        "webb-blindsight", networks=networks, overrides=overrides, device=device, seed=seed
    )
    return training_seconds(run)


def measure():
    pairs = [(plain_seconds(24, "cpu"), cohort_seconds(4, 24, "cpu", s) / 4) for s in (1, 2, 3)]
    plain, ours = map(median, zip(*pairs, strict=True))
    ratios = ", ".join(f"{a / b:.2f}" for a, b in pairs)
    yield f"networks of 600 steps a minute: plain {60 / plain:.1f}, labtui {60 / ours:.1f}"
    yield f"ratio {plain / ours:.2f} (three alternations: {ratios})"
