"""Networks that go through one stage of their training side by side, step by step."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from labtui_engine.arrays import Array, Arrays
from labtui_engine.models.own import seed_global_streams
from labtui_engine.spec.patterns import Schedule
from labtui_engine.training.graph import replayed
from labtui_engine.training.learner import Learner
from labtui_engine.training.lessons import Lesson

BLOCK = 25
"""Steps whose stimuli are drawn together, and that make one point of a curve."""
VALIDATION = "validation"
"""Stored with the weights: the loss and accuracy before the first epoch, and after each."""


def block_inputs(stage: Sequence[Lesson], block: int) -> list[Tensor]:
    """What the objective takes, with the axes (step, network, ...)."""
    each = (objective.inputs(source.training_block(block, BLOCK)) for source, objective in stage)
    return [
        torch.stack(parts, dim=1) if len(parts) > 1 else parts[0][:, None]
        for parts in zip(*each, strict=True)
    ]


class Stack:
    def __init__(
        self,
        stage: Sequence[Lesson],
        dtype: torch.dtype,
        graphed: bool = True,
        device: torch.device | None = None,
    ) -> None:
        """A CUDA graph would freeze whatever a user's own model decides in Python.

        It learns where its stimuli are drawn, unless it is given another `device`.
        """
        self._graphed = graphed
        self._stage, self._dtype, sources = stage, dtype, [lesson.source for lesson in stage]
        self._device, training = device or sources[0].device, sources[0].training
        objectives = [lesson.objective.to(self._device, dtype) for lesson in stage]
        self.done, self.lengths = 0, [source.steps for source in sources]
        self.epoch = min(source.steps_per_epoch for source in sources)
        self.learner, self._objective = Learner(objectives, training, self.lengths), objectives[0]
        self._patience = training.patience if isinstance(training, Schedule) else None
        self._history: list[list[Array]] = [[] for _ in stage]

    def learn(
        self, note: Callable[[str], None], report: Callable[[int, Arrays], None] | None = None
    ) -> Iterator[tuple[int, Arrays]]:
        """Each network's place and weights, at its last step. It then idles in the stack.

        `report` gets each block's first step, and its curves with the axes (step, network).
        """
        step = (
            replayed(self.learner.step, self._device, note) if self._graphed else self.learner.step
        )
        if not self.done:
            yield from self._finished()
        while self.done < max(self.lengths):
            inputs = self._moved(block_inputs(self._stage, self.done // BLOCK))
            first, outputs = self.done, []
            if not self._graphed:
                seed_global_streams(self._stage[0].source.seeds.of("own draws", first))
            while self.done < min(first + BLOCK, max(self.lengths)):
                outputs.append(step(*(part[self.done - first] for part in inputs)))
                self.done += 1
                yield from self._finished()
            if report:
                report(first, self._curves(outputs, inputs[1]))

    def checkpoint(self, place: int) -> Arrays:
        return self.learner.checkpoint(place) | self._validated(place)

    def restore(self, checkpoints: Sequence[Arrays]) -> None:
        """They all stand at one step, or are empty."""
        for place, checkpoint in enumerate(checkpoints):
            if checkpoint:
                self.learner.restore(place, checkpoint)
                self.done = int(checkpoint["steps"])
                self._history[place] = list(checkpoint.get(VALIDATION, ()))

    def _moved(self, parts: Sequence[Tensor]) -> list[Tensor]:
        return [part.to(self._device, self._dtype) for part in parts]

    def _finished(self) -> list[tuple[int, Arrays]]:
        if self.done % self.epoch == 0 and (examples := self._stage[0].source.validation()):
            self._validate(*examples)
        places = [place for place, length in enumerate(self.lengths) if length == self.done]
        return [(place, self.learner.weights(place) | self._validated(place)) for place in places]

    def _validate(self, images: Tensor, classes: Tensor) -> None:
        totals = torch.zeros(len(self.lengths), 2, device=self._device, dtype=self._dtype)
        for shown, right in map(
            self._moved, zip(images.split(100), classes.split(100), strict=True)
        ):
            loss, outputs = self.learner.test(shown, right)
            correct = self._objective.curves(outputs, right)["accuracy"]
            totals += torch.stack([loss * len(shown), correct.sum(1)], 1)
        for place, scores in enumerate(totals.cpu().numpy() / len(images)):
            if self.done <= self.lengths[place]:
                self._history[place].append(scores)
                losses = [loss for loss, _ in self._history[place][1:]]
                if losses and len(losses) - 1 - np.argmin(losses) == self._patience:
                    self.lengths[place] = self.done

    def _validated(self, place: int) -> Arrays:
        return {VALIDATION: np.array(self._history[place])} if self._history[place] else {}

    def _curves(self, outputs: list[tuple[Tensor, ...]], targets: Tensor) -> Arrays:
        """Means over each batch. The one wait for the device."""
        losses, logits = map(torch.stack, zip(*outputs, strict=True))
        trials = self._objective.curves(logits, targets[: len(logits)])
        means = {"loss": losses} | {name: each.mean(-1) for name, each in trials.items()}
        return {name: each.cpu().numpy() for name, each in means.items()}
