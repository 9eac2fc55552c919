"""The noisy images that one network sees, made on its device."""

from collections.abc import Iterator
from functools import cache, cached_property

import numpy as np
import torch
from torch import Tensor

from labtui_engine.seeds import Seeds
from labtui_engine.spec.recipe import DataName, Recipe
from labtui_engine.stimuli.digits import load_digits

Batch = tuple[Tensor, Tensor]
"""Images in [-1, 1], and their classes: 0 for S1 and 1 for S2."""


def generator(seed: int, device: torch.device) -> torch.Generator:
    return torch.Generator(device).manual_seed(seed)


def degrade(
    pixels: Tensor, contrast: Tensor | float, noise: Tensor | float, draws: torch.Generator
) -> Tensor:
    """Dim 8-bit images towards black, map them to [-1, 1], add Gaussian noise, and clip."""
    images = torch.randn(pixels.shape, generator=draws, device=pixels.device).mul_(noise)
    return images.add_(pixels.float().mul_(contrast * (2 / 255))).sub_(1).clamp_(-1, 1)


class DigitPair:
    """A two-class task on an ordered pair of digits that the network draws for itself."""

    def __init__(self, recipe: Recipe, seeds: Seeds, device: torch.device) -> None:
        self.stimuli, self.training = recipe.stimuli, recipe.training
        self.seeds, self.device = seeds, device
        self.digits = seeds.rng("digits").choice(10, size=2, replace=False)
        labels = load_digits(self.stimuli.data).train.labels
        self._members = np.flatnonzero(np.isin(labels, self.digits))
        self.steps_per_epoch = len(self._members) // self.training.batch_size
        self.steps = self.steps_per_epoch * self.training.epochs

    def training_block(self, block: int, steps: int) -> Batch:
        """The batches of `steps` steps from step `block * steps`, along the first axis.

        Past the last step it starts over, so that a network can idle in a stack.
        """
        pixels, labels = _on_device(self.stimuli.data, "train", self.device)
        rows = torch.arange(block * steps, (block + 1) * steps, device=self.device) % self.steps
        chosen = self._order[rows]
        draws = generator(self.seeds.of("training", block), self.device)
        contrast, noise = (
            torch.empty(*chosen.shape, 1, 1, 1, device=self.device).uniform_(*ends, generator=draws)
            for ends in (self.stimuli.contrast, self.stimuli.noise)
        )
        images = degrade(pixels[chosen], contrast, noise, draws)
        return images, (labels[chosen] == int(self.digits[1])).float()

    def test_batches(
        self, contrast: float, noise: float, trials: int, size: int, stream: str
    ) -> Iterator[Batch]:
        """Passes over the held-out images. One `stream` always gives the same draws."""
        pixels, labels = _on_device(self.stimuli.data, "test", self.device)
        held_out = load_digits(self.stimuli.data).test.labels
        rng = self.seeds.rng("test images", stream)
        classes = [rng.permutation(np.flatnonzero(held_out == digit)) for digit in self.digits]
        # Interleaved, so that any number of trials has the classes in their own proportions.
        places = np.concatenate([np.arange(len(each)) / len(each) for each in classes])
        chosen = np.resize(np.concatenate(classes)[places.argsort(kind="stable")], trials)
        draws = generator(self.seeds.of("test noise", stream), self.device)
        for some in torch.as_tensor(chosen, device=self.device).split(size):
            yield degrade(pixels[some], contrast, noise, draws), labels[some] == int(self.digits[1])

    @cached_property
    def _order(self) -> Tensor:
        """The images of every step: shuffled each epoch, less the last short batch."""
        used = self.steps_per_epoch * self.training.batch_size
        rng = self.seeds.rng("order")
        order = [rng.permutation(self._members)[:used] for _ in range(self.training.epochs)]
        return torch.as_tensor(np.reshape(order, (self.steps, -1)), device=self.device)


@cache
def _on_device(data: DataName, split: str, device: torch.device) -> tuple[Tensor, Tensor]:
    images, labels = getattr(load_digits(data), split)
    return torch.tensor(images, device=device), torch.tensor(labels, device=device)
