import numpy as np
import pytest
import torch

import labtui_engine
from labtui_engine.runs.self_check import KINDS, check
from labtui_engine.training.graph import GraphedStep
from tests.helpers import PRESET, events
from tests.training.tools import stack

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


def test_training_and_lesions_agree_with_the_cpu():
    assert [row for row in check("cuda", pytest.fail) if not row["passed"]] == []


@pytest.mark.parametrize("kind", KINDS)
def test_the_graph_learns_what_eager_steps_learn(kind):
    (eager, batches), (graphed, _) = (stack(kind, 4, "cuda") for _ in range(2))
    step = GraphedStep(graphed.step, pytest.fail)
    for batch in batches[:12]:
        torch.testing.assert_close(step(*batch), eager.step(*batch))
    for name, weights in eager.weights(3).items():
        np.testing.assert_allclose(graphed.weights(3)[name], weights, atol=1e-8)


@pytest.mark.parametrize("kind", KINDS)
def test_a_step_never_waits_for_the_device(kind):
    learner, (first, second, *_) = stack(kind, 4, "cuda")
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
