"""The four-layer CNN and its early stopping, against a plain loop."""

from unittest.mock import Mock

import numpy as np
import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

from labtui_engine.runs.arithmetic import size
from labtui_engine.runs.self_check import small_recipe
from labtui_engine.training import trainer
from labtui_engine.training.cohort import Cohort
from tests.plain import plain_cnn, plain_epochs
from tests.training.tools import assert_same, lesson, trained

# So few images are soon learned by heart, and the validation loss turns up.
OVERFITTED = {"data": "noisy-gabor", "images": 40, "epochs": 30, "patience": 3}


def plain_copy(network, patterns):
    weights = list(network.state_dict().values())
    maps = weights[4].unflatten(1, (11, 11, -1))  # ours flattens with the channels last
    weights[4] = maps.permute(0, 3, 1, 2).flatten(1)
    plain = plain_cnn(patterns.colours, patterns.side, 4).double()
    plain.load_state_dict(dict(zip(plain.state_dict(), weights, strict=True)))
    return plain


def test_it_learns_and_stops_as_a_plain_loop_would():
    recipe = small_recipe("cnn", **OVERFITTED)
    source, objective = lesson(recipe)
    plain = plain_copy(objective.network, recipe.stimuli)
    images, classes, *_ = source.training_block(0, 300)
    steps = list(zip(images.double(), classes, strict=True))
    validation = (source.validation()[0].double(), source.validation()[1])
    optimiser, losses, best, waited = torch.optim.Adam(plain.parameters(), 1e-3), [], np.inf, 0
    while waited < 3:
        epoch = steps[10 * len(losses) :][:10]
        losses += plain_epochs(plain, optimiser, [epoch], validation)
        best, waited = (losses[-1], 0) if losses[-1] < best else (best, waited + 1)
    assert 3 < len(losses) < 30

    weights = trained(Cohort(recipe, 0, "cpu"), [0])[0][0]
    history = weights.pop("validation")
    assert history[1:, 0] == pytest.approx(losses, abs=1e-8)
    assert history[-1, 1] == (plain(validation[0]).round() == validation[1]).double().mean()
    objective.network.double().load_state_dict({k: torch.tensor(v) for k, v in weights.items()})
    found = plain_copy(objective.network, recipe.stimuli).state_dict()
    assert_same(found, plain.state_dict(), 1e-8)


def test_in_a_stack_each_stops_at_its_own_epoch():
    cohort = Cohort(small_recipe("cnn", **OVERFITTED), 0, "cpu")
    together, _ = trained(cohort, [0, 1, 2])
    assert len({len(weights["validation"]) for weights in together.values()}) > 1
    for network, weights in together.items():
        assert_same(weights, trained(cohort, [network])[0][network], 1e-8)


def test_its_patience_survives_a_checkpoint(monkeypatch):
    cohort = Cohort(small_recipe("cnn", **OVERFITTED), 0, "cpu")
    whole, blocks = trained(cohort, [0], torch.float32)
    monkeypatch.setattr(trainer, "LONG_TRAINING", 0)
    dying = Mock(**{"learned.side_effect": [None] * (len(blocks[0]) - 1) + [KeyboardInterrupt]})
    with pytest.raises(KeyboardInterrupt):
        list(trainer.train(cohort, [0], dying))
    resumed, losses = trained(cohort, [0], torch.float32)
    assert len(losses[0]) == 1
    assert_same(resumed[0], whole[0], 0)


def test_the_cost_is_what_torch_counts():
    recipe = small_recipe("cnn")
    with FlopCounterMode(display=False) as counter:
        lesson(recipe).objective.network(torch.zeros(1, 3, 45, 45))
    assert size(recipe).forward_flops == pytest.approx(counter.get_total_flops(), 0.01)
