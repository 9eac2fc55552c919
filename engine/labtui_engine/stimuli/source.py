"""One network's task: the stimuli that it learns from and is tested on, made on its device."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from labtui_engine.arrays import Array
from labtui_engine.seeds import Seeds
from labtui_engine.spec.recipe import Training
from labtui_engine.stimuli.display import Batch, Display, generator


class Source(ABC):
    classes: Array
    """Those that the network learns."""
    pair: Array
    """S1 and S2."""

    def __init__(
        self, members: Array, training: Training, seeds: Seeds, device: torch.device
    ) -> None:
        """`members` are the indices of the training images."""
        self._members, self.training = members, training
        self.seeds, self.device = seeds, device
        self.steps_per_epoch = len(members) // training.batch_size
        self.steps = self.steps_per_epoch * training.epochs

    def training_block(self, block: int, steps: int) -> Batch:
        """The batches of `steps` steps from step `block * steps`, along the first axis.

        Past the last step it starts over, so that a network can idle in a stack.
        """
        rows = torch.arange(block * steps, (block + 1) * steps, device=self.device) % self.steps
        draws = generator(self.seeds.of("training", block), self.device)
        return self._examples(self._order[rows], draws)

    def validation(self) -> tuple[Tensor, Tensor] | None:
        """Images and their classes, to test on after each epoch."""
        return None

    @abstractmethod
    def batches(
        self,
        display: Display,
        trials: int,
        size: int,
        stream: str,
        split: str = "test",
        classes: Array | None = None,
    ) -> Iterator[Batch]:
        """One `stream` always gives the same images and noise."""

    @abstractmethod
    def grey(self, images: Tensor) -> Tensor:
        """To look at: one channel, from -1 for black to 1 for white."""

    @abstractmethod
    def _examples(self, chosen: Tensor, draws: torch.Generator) -> Batch:
        """The training images with those indices."""

    @cached_property
    def _order(self) -> Tensor:
        """The images of every step: shuffled each epoch, less the last short batch."""
        used = self.steps_per_epoch * self.training.batch_size
        rng = self.seeds.rng("order")
        order = [rng.permutation(self._members)[:used] for _ in range(self.training.epochs)]
        steps = np.reshape(order, (self.steps, -1)).astype(np.int32)
        return torch.as_tensor(steps, device=self.device)
