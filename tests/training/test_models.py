"""Each kind of network against a slow, obvious version of its recipe."""

import copy
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from torch import nn
from torch.distributions import Normal, kl_divergence
from torch.nn import functional
from torch.utils.flop_counter import FlopCounterMode

from labtui_engine.runs.arithmetic import size
from labtui_engine.runs.self_check import KINDS, check_kind, small_recipe
from labtui_engine.spec.library import load_preset
from labtui_engine.stimuli.data import extent
from labtui_engine.training import trainer
from labtui_engine.training.cohort import TRAINING_VERSION, Cohort
from labtui_engine.training.lessons import _on_images
from labtui_engine.training.optimisers import Optimiser
from tests.training.tools import assert_same, lesson, stack, trained

NEW = [kind for kind in KINDS if kind != "pair"]


def first_steps(kind):
    recipe = small_recipe(kind)
    source, objective = lesson(recipe)
    objective.double()
    inputs = (part.double() for part in objective.inputs(source.training_block(0, 25)))
    return objective, list(zip(*inputs, strict=True))


def classifier(recipe):
    """Without its data, which may not be here."""
    classes = extent(recipe.data).classes
    return _on_images(recipe, classes if recipe.stimuli.classes == "all" else 2).network


def assert_same_gradients(objective, found, expected):
    weights = [each for each in objective.parameters() if each.requires_grad]
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(*(torch.autograd.grad(loss, weights) for loss in (found, expected)))


@pytest.mark.parametrize("kind", NEW)
def test_a_stack_learns_what_its_members_would_alone(kind):
    cohort = Cohort(small_recipe(kind), 0, "cpu")
    together, (alone, losses) = trained(cohort, [0, 1])[0], trained(cohort, [1])
    assert_same(together[1], alone[1], 1e-7)
    # If this fails, stored cohorts are stale: raise TRAINING_VERSION and add a line.
    fingerprints = {1: {"ten": 2.7469, "agent": -55.203, "autoencoder": 885.67, "resnet": 1.4928}}
    fingerprints[1] |= {"cnn": 0.67945}
    assert losses[1] == pytest.approx([fingerprints[TRAINING_VERSION][kind]], rel=1e-4)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("width", [1, 2])
def test_a_step_neither_mixes_devices_nor_reads_back(kind, width):
    """The meta device holds no values, so either would raise."""
    learner, batches = stack(kind, width, "meta")
    losses, outputs = learner.step(*batches[0])
    assert (losses.device.type, losses.shape, len(outputs)) == ("meta", (width,), width)


def test_the_ten_class_loss():
    objective, [(images, classes), *_] = first_steps("ten")
    logits, confidence = objective.network(images).split(10, dim=1)
    correct = (logits.argmax(1) == classes).double()
    expected = functional.cross_entropy(logits, classes.long())
    expected += functional.binary_cross_entropy(confidence[:, 0].sigmoid(), correct)
    assert_same_gradients(objective, objective(images, classes)[0], expected)


def test_the_agents_rewards_and_loss():
    objective, batches = first_steps("agent")
    objective.network.critic.bias.data += 1  # so that the smooth L1 loss has both of its parts
    accuracy = 0.5
    for step, (images, classes, luck) in enumerate(batches[:4]):
        luck = luck * 0 + 0.999 if step == 1 else luck  # every trial opts out
        logits, values = objective.network(images)
        expected, answers = 0, []
        for policy, value, stimulus, u in zip(
            logits.softmax(1), values, classes, luck, strict=True
        ):
            action = 0 if u < policy[0] else 1 if u < policy[0] + policy[1] else 2
            answers += [float(action == stimulus)] * (action != 2)
            reward = value.new_tensor(min(0.75, accuracy) if action == 2 else answers[-1])
            expected += functional.smooth_l1_loss(value, reward)
            expected -= policy[action].log() * (reward - value)
        assert_same_gradients(objective, objective(images, classes, luck)[0], expected)
        assert bool(answers) == (step != 1)
        accuracy = np.mean(answers) if answers else accuracy
        if step == 2:
            objective.accuracy.fill_(accuracy := 0.9)


def test_the_autoencoders_loss():
    objective, [(images, clean, jitter), *_] = first_steps("autoencoder")
    drawn, mean, log_variance = objective.network(images, jitter)
    torch.testing.assert_close(mean, objective.network.encoder(images))
    divergence = kl_divergence(Normal(mean, log_variance.exp().sqrt()), Normal(0, 1)).sum(1)
    error = functional.mse_loss(drawn, clean, reduction="none").sum((1, 2, 3))
    assert_same_gradients(
        objective, objective(images, clean, jitter)[0], (error + divergence).mean()
    )
    assert (clean.min(), clean[:, 0, 0, 0].max()) == (-1, -1)  # no noise
    assert clean.amax((1, 2, 3)).std() > 0.3  # but each image's contrast


def test_sgd_follows_torchs_with_its_schedule():
    objective, batches = first_steps("resnet")
    weights = [each for each in objective.parameters() if each.requires_grad]
    optimiser = torch.optim.SGD(weights, 0.1, momentum=0.9, weight_decay=1e-4)
    schedule = torch.optim.lr_scheduler.MultiStepLR(optimiser, [12, 18])
    for batch in batches:
        optimiser.zero_grad()
        objective(*batch)[0].backward()
        optimiser.step()
        schedule.step()
    found, _ = trained(Cohort(small_recipe("resnet"), 0, "cpu"), [0])
    assert_same(found[0], objective.network.state_dict(), 1e-8)


def test_the_resnet_is_the_papers_and_folds_without_change():
    network = classifier(load_preset("webb-pe1-cifar", "paper").recipe).double()
    kernels = [weight.shape[-1] for weight in network.parameters() if weight.dim() == 4]
    assert (kernels.count(3), kernels.count(1)) == (55, 4)
    x = images = torch.randn(4, 3, 32, 32, dtype=torch.float64)
    shapes = [(x := stage(x)).shape[1:] for stage in network.encoder]
    assert shapes == [(16, 32, 32), (16, 16, 16), (32, 8, 8), (64, 8, 8), (64,)]

    def plain(block, x, stride):
        size = block.weight.shape[-1]
        x = functional.conv2d(x, block.weight, None, stride, size // 2)
        return nn.BatchNorm2d(x.shape[1], dtype=torch.float64)(x)

    block, x = network.encoder.stack1[-1], torch.randn(4, 16, 32, 32, dtype=torch.float64)
    expected = plain(block.second, plain(block.first, x, 2).relu(), 1) + plain(block.shortcut, x, 2)
    torch.testing.assert_close(block(x), expected.relu())

    frozen = copy.deepcopy(network)
    frozen.freeze()
    torch.testing.assert_close(frozen(images), network.eval()(images))


@pytest.mark.parametrize("kind", ["agent", "resnet"])
def test_state_beside_the_weights_survives_a_checkpoint(kind, monkeypatch):
    cohort = Cohort(small_recipe(kind, epochs=2), 0, "cpu")
    whole, _ = trained(cohort, [0], torch.float32)
    monkeypatch.setattr(trainer, "LONG_TRAINING", 0)
    with pytest.raises(KeyboardInterrupt):
        list(trainer.train(cohort, [0], Mock(**{"learned.side_effect": [None, KeyboardInterrupt]})))
    resumed, losses = trained(cohort, [0], torch.float32)
    assert len(losses[0]) == 1
    assert_same(resumed[0], whole[0], 0)


@pytest.mark.parametrize("name", ["pe1-mnist", "pe1-cifar", "vae"])
def test_the_cost_is_what_torch_counts(name):
    recipe = load_preset(f"webb-{name}", "paper").recipe
    _, colours, images = extent(recipe.data)
    network = classifier(recipe)
    with FlopCounterMode(display=False) as counter:
        network(torch.randn(2, colours, 32, 32), *[torch.randn(2, 2)] * (name == "vae"))
    shown = images * recipe.training.epochs / (5 if name == "vae" else 1)
    assert size(recipe).training_flops == pytest.approx(
        3 * shown * counter.get_total_flops() / 2, 0.02
    )


@pytest.mark.parametrize("kind", KINDS)
def test_the_doctor_passes_a_sound_stack_and_fails_one_that_does_not_learn(kind, monkeypatch):
    assert check_kind(kind, "cpu", pytest.fail)["passed"]
    learn = Optimiser.learn
    monkeypatch.setattr(
        Optimiser,
        "learn",
        lambda self, loss: None if self.weights[0].dim() == 5 else learn(self, loss),
    )
    assert not check_kind(kind, "cpu", pytest.fail)["passed"]
