"""The one trainer: networks of a cohort, alone on a CPU or stacked on a GPU."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Protocol

import torch

from labtui_engine.arrays import Arrays, DamagedFileError, load_arrays, save_arrays
from labtui_engine.training.cohort import Cohort
from labtui_engine.training.graph import out_of_memory
from labtui_engine.training.lessons import lessons
from labtui_engine.training.precision import set_gpu_precision
from labtui_engine.training.stack import BLOCK, Stack

LONG_TRAINING = 20.0
"""Seconds after which a training saves a checkpoint every epoch."""


class Reporter(Protocol):
    def learned(
        self, network: int, span: tuple[int, int], steps: int, curves: dict[str, float]
    ) -> None:
        """The network has taken `span` of its `steps`, and `curves` are the means over them."""

    def note(self, text: str) -> None: ...


def train(
    cohort: Cohort, networks: Sequence[int], reporter: Reporter, dtype: torch.dtype = torch.float32
) -> Iterator[tuple[int, Arrays]]:
    """Train `networks` as one stack, or as narrower ones if memory runs out."""
    set_gpu_precision("tf32")
    waiting, width = list(networks), len(networks)
    if width > 1 and (own := cohort.recipe.own) and own.unstackable:
        reporter.note(
            f"{own.name} cannot be stacked, so it trains one at a time: {own.unstackable}"
        )
        width = 1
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
    networks = list(checkpoints)
    stages = list(zip(*(lessons(cohort, network) for network in networks), strict=True))
    for stage, following in pairwise(stages):  # these take seconds, and go unreported
        for place, weights in Stack(stage, dtype).learn(reporter.note):
            state = {name: torch.tensor(array) for name, array in weights.items()}
            following[place].objective.network.load_state_dict(state, strict=False)

    stack, started = Stack(stages[-1], dtype, graphed=not cohort.recipe.own), time.monotonic()
    stack.restore(list(checkpoints.values()))
    saved = stack.done

    def report(first: int, curves: Arrays) -> None:
        nonlocal saved
        due = time.monotonic() - started > LONG_TRAINING
        due &= stack.done + BLOCK - saved > stack.epoch
        for place, (network, steps) in enumerate(zip(networks, stack.lengths, strict=True)):
            if first < steps:
                span = (first, min(stack.done, steps))
                means = {n: float(c[: span[1] - first, place].mean()) for n, c in curves.items()}
                reporter.learned(network, span, steps, means)
            if due and stack.done < steps:
                save_arrays(cohort.checkpoint_path(network), stack.checkpoint(place))
                saved = stack.done

    for place, weights in stack.learn(reporter.note, report):
        yield networks[place], weights
