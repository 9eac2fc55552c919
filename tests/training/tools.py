from unittest.mock import Mock

import numpy as np
import torch

from labtui_engine.spec.library import load_preset
from labtui_engine.training import trainer
from labtui_engine.training.cohort import Cohort
from labtui_engine.training.learner import Learner
from labtui_engine.training.lessons import lessons
from labtui_engine.training.stack import block_inputs

# A preset for each kind of network, cut down to one block of steps.
KINDS = {
    "pair": ("webb-blindsight", {}),
    "ten": ("webb-pe1-mnist", {"batch_size": 160, "channels": 2}),
    "agent": ("webb-pe1-rl", {"batch_size": 128, "channels": 2}),
    "autoencoder": ("webb-ideal-pe1", {}),
    "cnn": ("shekhar-energy-colour", {"images": 100, "validation_images": 30, "batch_size": 4}),
    "resnet": (
        "webb-pe2-cifar",
        {"data": "mnist-5k", "batch_size": 32, "channels": 2, "latent": 6},
    ),
}


def small_recipe(kind, **changes):
    preset, overrides = KINDS[kind]
    return load_preset(preset, overrides={"channels": 4, "epochs": 1} | overrides | changes).recipe


def lesson(recipe, network=0):
    """The source and objective of a network's last stage."""
    return lessons(Cohort(recipe, 0, "cpu"), network)[-1]


def stack(kind, width, device):
    """A learner in float64, and its first batches."""
    recipe = small_recipe(kind)
    stage = [lesson(recipe, network) for network in range(width)]
    objectives = [each.objective.to(device, torch.float64) for each in stage]
    inputs = (x.to(device, torch.float64) for x in block_inputs(stage, 0))
    return Learner(objectives, recipe.training, [12] * width), list(zip(*inputs, strict=True))


def trained(cohort, networks, dtype=torch.float64):
    """Weights and losses, by network."""
    reporter = Mock()
    weights = dict(trainer.train(cohort, networks, reporter, dtype))
    losses = {network: [] for network in networks}
    for (network, *_, curves), _ in reporter.learned.call_args_list:
        losses[network].append(curves["loss"])
    return weights, losses


def assert_same(found, expected, tolerance):
    assert found.keys() == expected.keys()
    for name in expected:
        np.testing.assert_allclose(found[name], expected[name], 0, tolerance, err_msg=name)
