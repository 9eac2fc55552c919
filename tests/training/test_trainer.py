from contextlib import nullcontext
from unittest.mock import Mock

import numpy as np
import pytest
import torch

from labtui_engine.spec.library import load_preset
from labtui_engine.stimuli.image_source import ImageSource
from labtui_engine.training import lessons, trainer
from labtui_engine.training.cohort import TRAINING_VERSION, Cohort
from labtui_engine.training.graph import GraphedStep
from labtui_engine.training.learner import Learner
from tests.helpers import PRESET
from tests.plain import plain_copy, plain_step
from tests.training.tools import assert_same, lesson, trained


def narrow_cohort(**overrides):
    return Cohort(load_preset(PRESET, overrides={"channels": 4} | overrides).recipe, 0, "cpu")


def test_it_learns_what_the_plain_loop_learns(recipe):
    cohort = Cohort(recipe, 0, "cpu")
    source, objective = lesson(recipe)
    start = objective.network.double()
    assert sum(weight.numel() for weight in start.encoder.parameters()) == 196_900
    plain = plain_copy(start.state_dict())
    optimiser = torch.optim.Adam(plain.parameters(), lr=5e-4)
    batches = zip(*source.training_block(0, 25)[:2], strict=True)
    losses = [plain_step(plain, optimiser, x.double(), y.double()).item() for x, y in batches]

    weights, curves = trained(cohort, [0])
    assert curves[0] == pytest.approx([np.mean(losses)], abs=1e-9)
    found, expected = (
        {name: each for name, each in net.state_dict().items() if "num_batches" not in name}
        for net in (plain_copy(weights[0]), plain)
    )
    assert_same(found, expected, 1e-8)


def test_a_stack_learns_what_its_members_would_alone(monkeypatch):
    class Uneven(ImageSource):
        """As on full MNIST, where some pairs of digits have more images than others."""

        def __init__(self, *arguments):
            super().__init__(*arguments)
            self.steps_per_epoch -= 4 * self.seeds.network
            self.steps = self.steps_per_epoch * self.training.epochs

    monkeypatch.setattr(lessons, "ImageSource", Uneven)
    cohort = narrow_cohort(epochs=2)
    weights, losses = trained(cohort, [4, 0, 2])
    assert [len(losses[network]) for network in (4, 0, 2)] == [1, 2, 2]
    for network in weights:
        alone, losses_alone = trained(cohort, [network])
        assert_same(weights[network], alone[network], 1e-9)
        assert losses[network] == pytest.approx(losses_alone[network], abs=1e-9)


@pytest.mark.parametrize("networks", [[0], [0, 1]])
def test_a_long_training_resumes_from_its_last_epoch(monkeypatch, networks):
    cohort = narrow_cohort(epochs=4)
    whole, _ = trained(cohort, networks, torch.float32)
    monkeypatch.setattr(trainer, "LONG_TRAINING", 0)
    dying = Mock()
    dying.learned.side_effect = [None] * 2 * len(networks) + [KeyboardInterrupt]
    with pytest.raises(KeyboardInterrupt):
        list(trainer.train(cohort, networks, dying))

    resumed, losses = trained(cohort, networks, torch.float32)
    for network in networks:
        assert len(losses[network]) == 2
        assert_same(resumed[network], whole[network], 0)


def test_running_out_of_memory_narrows_the_stack(monkeypatch):
    cohort, reporter, step = narrow_cohort(epochs=1), Mock(), Learner.step
    expected, _ = trained(cohort, range(5))

    def cramped(self, images, classes):
        if len(images) > 2:
            raise torch.OutOfMemoryError
        return step(self, images, classes)

    monkeypatch.setattr(Learner, "step", cramped)
    weights = dict(trainer.train(cohort, range(5), reporter, torch.float64))
    reporter.note.assert_called_once_with("out of GPU memory; going on with 2 networks at a time")
    for network in range(5):
        assert_same(weights[network], expected[network], 1e-9)


def test_a_failed_capture_is_logged_and_every_batch_still_runs(monkeypatch):
    for name in ("Stream", "current_stream", "CUDAGraph"):
        monkeypatch.setattr(torch.cuda, name, Mock())
    monkeypatch.setattr(torch.cuda, "stream", nullcontext)
    monkeypatch.setattr(torch.cuda, "graph", Mock(side_effect=RuntimeError("not capturable")))
    notes = []
    step = GraphedStep(lambda batch: (batch + 1,), notes.append)
    assert [int(step(torch.tensor(at))[0]) for at in range(6)] == [1, 2, 3, 4, 5, 6]
    assert notes == ["CUDA graph capture failed, so steps run eagerly: not capturable"]


def test_training_has_not_changed_without_its_version():
    """If this fails, stored cohorts are stale: raise TRAINING_VERSION and add a line."""
    fingerprints = {1: [1.40497, 1.40447, 0.3021, 0.07798]}
    weights, losses = trained(narrow_cohort(epochs=2), [0])
    found = [*losses[0], weights[0]["heads.weight"].sum(), weights[0]["encoder.z.bias"].sum()]
    assert found == pytest.approx(fingerprints[TRAINING_VERSION], abs=2e-4)
