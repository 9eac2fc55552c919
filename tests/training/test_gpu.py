import numpy as np
import pytest
import torch

import labtui_engine
from labtui_engine.models.network import initial_network
from labtui_engine.runs.self_check import check
from labtui_engine.training.graph import GraphedStep
from labtui_engine.training.learner import Learner
from labtui_engine.training.objective import ConfidenceObjective
from tests.helpers import PRESET, events

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


def stack(recipe):
    networks = [initial_network(recipe.model, seed) for seed in range(4)]
    return Learner([ConfidenceObjective(n).to("cuda", torch.float64) for n in networks], 5e-4)


def batches(steps):
    images = torch.randn(steps, 4, 32, 1, 32, 32, device="cuda", dtype=torch.float64)
    return list(zip(images, (images.mean((3, 4, 5)) > 0).double(), strict=True))


def test_training_and_lesions_agree_with_the_cpu():
    assert [row for row in check("cuda", pytest.fail) if not row["passed"]] == []


def test_the_graph_learns_what_eager_steps_learn(recipe):
    eager, graphed = stack(recipe), stack(recipe)
    step = GraphedStep(graphed.step, pytest.fail)
    for batch in batches(12):
        torch.testing.assert_close(step(*batch), eager.step(*batch))
    for name, weights in eager.weights(3).items():
        np.testing.assert_allclose(graphed.weights(3)[name], weights, atol=1e-8)


def test_a_step_never_waits_for_the_device(recipe):
    learner, (first, second) = stack(recipe), batches(2)
    learner.step(*first)
    torch.cuda.set_sync_debug_mode("error")
    try:
        losses, _ = learner.step(*second)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert losses.isfinite().all()


def test_blindsight_replicates():
    run = labtui_engine.run(PRESET, device="cuda", networks=24)
    assert run.result.device.startswith("cuda")
    assert events(run, "note") == []
    assert {claim.verdict for claim in run.result.claims} == {"replicated"}
