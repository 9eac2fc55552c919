"""Shekhar & Rahnev's networks beside plain loops. Only ours is charged for making its inputs."""

from statistics import median

import torch

import labtui_engine
from labtui_engine.spec.library import load_preset
from labtui_engine.stimuli.pattern_source import training_set
from tests.benchmarks.timing import seconds, training_seconds
from tests.plain import Whole, plain_cnn, plain_epochs

PRESET, NETWORKS = "shekhar-energy-gabor", 4
CASES = {
    "CNN, quick size, 3 epochs": ("quick", {"epochs": 3}),
    "CNN, paper size, 2 epochs of 1,600": (
        "paper",
        {"epochs": 2, "images": 1600, "validation_images": 160},
    ),
    "ResNet-50, fine-tuning for 3 epochs of 1,280": (
        "quick",
        {"architecture": "resnet50", "frozen_epochs": 0, "images": 1280, "validation_images": 128},
    ),
}


def plain_seconds(recipe):
    patterns, model = recipe.stimuli, recipe.model
    images = training_set(patterns, 0, torch.device("cpu"))
    classes, first = torch.arange(len(images)) % 2, patterns.images
    if model.is_pretrained:
        network = Whole(model, torch.nn.Linear(2048, 1))
        network.base.requires_grad_(False).layer4[-1].requires_grad_()
        tuned = [each for each in network.parameters() if each.requires_grad]
        optimiser = torch.optim.RMSprop(tuned, 1e-4, 0.9, 1e-7)
    else:
        network = plain_cnn(1, patterns.side, model.channels)
        optimiser = torch.optim.Adam(network.parameters(), 1e-3)

    def epoch(count):
        return ((images[some], classes[some]) for some in torch.randperm(count).split(32))

    plain_epochs(network, optimiser, [epoch(64)])
    epochs = (epoch(first // 32 * 32) for _ in range(recipe.training.epochs))
    validation = (images[first:], classes[first:])
    return seconds(lambda: plain_epochs(network, optimiser, epochs, validation))


def cohort_seconds(scale, overrides, seed):
    options = {"scale": scale, "seed": seed, "device": "cpu", "networks": NETWORKS}
    run = labtui_engine.lesion(PRESET, site="z", gain=0, trials=60, overrides=overrides, **options)
    return training_seconds(run) / NETWORKS


def measure():
    for name, (scale, overrides) in CASES.items():
        recipe = load_preset(PRESET, scale, overrides).recipe
        pairs = [(plain_seconds(recipe), cohort_seconds(scale, overrides, s)) for s in (1, 2, 3)]
        plain, ours = map(median, zip(*pairs, strict=True))
        ratios = ", ".join(f"{a / b:.2f}" for a, b in pairs)
        yield f"{name}: plain {plain:.1f} s, ours {ours:.1f} s, {plain / ours:.2f} times ({ratios})"
