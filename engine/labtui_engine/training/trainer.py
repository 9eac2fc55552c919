"""The one trainer: networks of a cohort, alone on a CPU or stacked on a GPU."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Protocol

import torch
from torch import Tensor

from labtui_engine.arrays import Arrays, DamagedFileError, load_arrays, save_arrays
from labtui_engine.stimuli.source import Source
from labtui_engine.training.cohort import Cohort
from labtui_engine.training.graph import out_of_memory, replayed
from labtui_engine.training.learner import Learner
from labtui_engine.training.objective import Objective, initial_objective

BLOCK = 25
"""Steps whose stimuli are drawn together, and that make one point of a curve."""
LONG_TRAINING = 20.0
"""Seconds after which a training saves a checkpoint every epoch."""


class Reporter(Protocol):
    def learned(
        self, network: int, span: tuple[int, int], steps: int, curves: dict[str, float]
    ) -> None:
        """The network has taken `span` of its `steps`, and `curves` are the means over them."""

    def note(self, text: str) -> None: ...


def set_gpu_precision(precision: str) -> None:
    """Choose between tf32, which is faster, and ieee, which is true float32."""
    torch.backends.cuda.matmul.fp32_precision = precision
    torch.backends.cudnn.conv.fp32_precision = precision  # type: ignore[attr-defined]


def train(
    cohort: Cohort, networks: Sequence[int], reporter: Reporter, dtype: torch.dtype = torch.float32
) -> Iterator[tuple[int, Arrays]]:
    """Train `networks` as one stack, or as narrower ones if memory runs out."""
    set_gpu_precision("tf32")
    waiting, width = list(networks), len(networks)
    while waiting:
        checkpoints = _level_checkpoints(cohort, waiting[:width])
        try:
            for network, weights in _train_stack(cohort, checkpoints, reporter, dtype):
                waiting.remove(network)
                yield network, weights
        except RuntimeError as error:
            if len(checkpoints) == 1 or not out_of_memory(error):
                raise
            width = len(checkpoints) // 2
            reporter.note(f"out of GPU memory; going on with {width} networks at a time")
        torch.cuda.empty_cache()


def _level_checkpoints(cohort: Cohort, networks: Sequence[int]) -> dict[int, Arrays]:
    """The largest group of networks that stand at one step, with their checkpoints, if any."""
    groups: dict[int, dict[int, Arrays]] = defaultdict(dict)
    for network in networks:
        checkpoint: Arrays = {}
        with suppress(FileNotFoundError, DamagedFileError):
            checkpoint = load_arrays(cohort.checkpoint_path(network))
        groups[int(checkpoint.get("steps", 0))][network] = checkpoint
    return max(groups.values(), key=len)


def _train_stack(
    cohort: Cohort, checkpoints: dict[int, Arrays], reporter: Reporter, dtype: torch.dtype
) -> Iterator[tuple[int, Arrays]]:
    recipe, device, networks = cohort.recipe, torch.device(cohort.device), list(checkpoints)
    sources = [Source(recipe, cohort.seeds(network), device) for network in networks]
    objectives = [initial_objective(recipe, source).to(device, dtype) for source in sources]
    learner = Learner(objectives, recipe.training, [source.steps for source in sources])
    done = saved = int(checkpoints[networks[0]].get("steps", 0))
    for place, checkpoint in enumerate(checkpoints.values()):
        if checkpoint:
            learner.restore(place, checkpoint)
    step = replayed(learner.step, device, reporter.note)

    # A network that finishes early is copied out at its last step, and idles in the stack.
    def finished() -> list[tuple[int, Arrays]]:
        places = [place for place, source in enumerate(sources) if source.steps == done]
        return [(networks[place], learner.weights(place)) for place in places]

    yield from finished()
    last, started = max(source.steps for source in sources), time.monotonic()
    epoch = min(source.steps_per_epoch for source in sources)
    while done < last:
        inputs = [part.to(dtype) for part in block_inputs(objectives[0], sources, done // BLOCK)]
        first, outputs = done, []
        for at in range(min(BLOCK, last - done)):
            outputs.append(step(*(part[at] for part in inputs)))
            done += 1
            yield from finished()

        curves = _curves(objectives[0], outputs, inputs[1])
        due = time.monotonic() - started > LONG_TRAINING and done + BLOCK - saved > epoch
        for place, (network, source) in enumerate(zip(networks, sources, strict=True)):
            if first < source.steps:
                span = (first, min(done, source.steps))
                means = {n: float(c[: span[1] - first, place].mean()) for n, c in curves.items()}
                reporter.learned(network, span, source.steps, means)
            if due and done < source.steps:
                save_arrays(cohort.checkpoint_path(network), learner.checkpoint(place))
                saved = done


def block_inputs(objective: Objective, sources: Sequence[Source], block: int) -> list[Tensor]:
    """What the objective takes, with the axes (step, network, ...)."""
    each = (objective.inputs(source.training_block(block, BLOCK)) for source in sources)
    return [torch.stack(parts, dim=1) for parts in zip(*each, strict=True)]


def _curves(objective: Objective, outputs: list[tuple[Tensor, ...]], targets: Tensor) -> Arrays:
    """Means over each batch, with the axes (step, network). The one wait for the device."""
    losses, logits = map(torch.stack, zip(*outputs, strict=True))
    trials = objective.curves(logits, targets[: len(logits)])
    means = {"loss": losses} | {name: each.mean(-1) for name, each in trials.items()}
    return {name: each.cpu().numpy() for name, each in means.items()}
