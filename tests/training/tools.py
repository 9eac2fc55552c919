from unittest.mock import Mock

import numpy as np
import torch

from labtui_engine.runs.self_check import small_recipe
from labtui_engine.training import trainer
from labtui_engine.training.cohort import Cohort
from labtui_engine.training.learner import Learner
from labtui_engine.training.lessons import lessons
from labtui_engine.training.stack import block_inputs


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
