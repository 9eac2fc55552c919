"""The hand-written updates against autograd, and the batch against a plain loop."""

from unittest.mock import Mock

import numpy as np
import pytest
import torch

from labtui_engine.models.wagering import Layer, TwoLayers, delta
from labtui_engine.spec.library import load_preset
from labtui_engine.training import wagering
from labtui_engine.training.cohort import TRAINING_VERSION, Cohort
from tests import plain_wagering
from tests.training.tools import assert_same

EPOCHS = {"blindsight": 4, "grammar": 4, "iowa": 20}


def cohort(task, variant=0):
    preset = load_preset(f"pasquali-{task}", overrides={"epochs": EPOCHS[task]})
    return Cohort(preset.arms()[variant].recipe, 0, "cpu")


def trained(cohort, networks, dtype=np.float32, reporter=None):
    return dict(wagering.train(cohort, networks, reporter or Mock(), dtype))


@pytest.mark.parametrize("momentum", [0, 0.5])
def test_the_updates_are_those_of_autograd(momentum):
    rng = np.random.default_rng(0)
    shapes = {"first.hidden": (6, 4), "first.output": (4, 6), "wager": (6, 2)}
    state = {name: rng.uniform(-1, 1, (1, *shape)) for name, shape in shapes.items()}
    state["wager.biases"] = rng.uniform(-1, 1, (1, 1, 2))
    copies = {name: torch.tensor(each, requires_grad=True) for name, each in state.items()}
    lower, upper, weights, biases = copies.values()
    first, wager = TwoLayers(state, "first", 0.9, momentum), Layer(state, "wager", 0.4, momentum)
    groups = [{"params": [lower, upper], "lr": 0.9}, {"params": [weights, biases], "lr": 0.4}]
    optimiser = torch.optim.SGD(groups, momentum=momentum)
    for x, target, wanted in zip(*(rng.random((30, 1, 1, n)) for n in (6, 6, 2)), strict=True):
        hidden = first.hidden(x)
        outputs = first.output(hidden)
        wagers = wager(x - outputs)
        first.learn(x, hidden, outputs, target)
        wager.learn(x - outputs, delta(wanted - wagers, wagers))

        x, target, wanted = map(torch.tensor, (x, target, wanted))
        outputs = ((x @ lower).sigmoid() @ upper).sigmoid()
        wagers = ((x - outputs.detach()) @ weights + biases).sigmoid()
        optimiser.zero_grad()
        ((outputs - target).square().sum() / 2 + (wagers - wanted).square().sum() / 2).backward()
        optimiser.step()
    assert_same(state, {name: each.detach().numpy() for name, each in copies.items()}, 1e-12)


@pytest.mark.parametrize("task", EPOCHS)
@pytest.mark.parametrize("variant", [0, 1])
def test_the_batch_learns_what_a_plain_loop_learns(task, variant):
    some = cohort(task, variant)
    for network, weights in trained(some, [3, 0], np.float64).items():
        plain = getattr(plain_wagering, task)(some.recipe, some.seeds(network))
        assert_same({name: weights[name] for name in plain}, plain, 1e-8)


@pytest.mark.parametrize("task", EPOCHS)
def test_a_network_is_exactly_the_same_in_any_batch(task):
    reporter = Mock()
    together, alone = trained(cohort(task), range(5)), trained(cohort(task), [3], reporter=reporter)
    assert_same(together[3], alone[3], 0)
    spans = [call.args[1] for call in reporter.learned.call_args_list]
    assert [start for start, _ in spans] == [0, *(stop for _, stop in spans[:-1])]
    assert spans[-1][1] == reporter.learned.call_args.args[2]
    # If this fails, stored cohorts are stale: raise TRAINING_VERSION and add a line.
    fingerprints = {1: {"blindsight": 23.217, "grammar": 47.965, "iowa": 78.626}}
    found = abs(alone[3]["second.output" if task == "iowa" else "wager"]).sum()
    assert found == pytest.approx(fingerprints[TRAINING_VERSION][task], rel=1e-3)
