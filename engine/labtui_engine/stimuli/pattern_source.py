"""Drawn patterns: one training set for a whole cohort, and test images for each network."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial

import numpy as np
import torch
from torch import Tensor

from labtui_engine.arrays import Array
from labtui_engine.seeds import Seeds, derive
from labtui_engine.spec.patterns import Patterns
from labtui_engine.spec.recipe import Training
from labtui_engine.stimuli.display import Batch, Display, generator
from labtui_engine.stimuli.patterns import draw
from labtui_engine.stimuli.source import Source

CHUNK = 250
"""Images of the training set that are drawn together."""


class PatternSource(Source):
    def __init__(
        self,
        patterns: Patterns,
        training: Training,
        seeds: Seeds,
        device: torch.device,
        inputs: Callable[[], Tensor] | None = None,
    ) -> None:
        """`inputs` gives what is learned from in place of the training and validation images."""
        super().__init__(np.arange(patterns.images), training, seeds, device)
        self.patterns, self.classes, self.pair = patterns, np.arange(2), np.arange(2)
        self._inputs = inputs or partial(training_set, patterns, seeds.seed, device)

    def validation(self) -> tuple[Tensor, Tensor]:
        inputs, first = self._inputs(), self.patterns.images
        return inputs[first:], _classes(first, len(inputs), self.device)

    def batches(
        self,
        display: Display,
        trials: int,
        size: int,
        stream: str,
        split: str = "test",
        classes: Array | None = None,
    ) -> Iterator[Batch]:
        draws = generator(self.seeds.of("test noise", stream), self.device)
        for some in _classes(0, trials, self.device).split(size):
            yield draw(self.patterns, display, some, draws)

    def grey(self, images: Tensor) -> Tensor:
        """Blue is light and red is dark."""
        return images[:, 0] if self.patterns.colours == 1 else images[:, 2] - images[:, 0]

    def _examples(self, chosen: Tensor, draws: torch.Generator) -> Batch:
        inputs = self._inputs().index_select(0, chosen.flatten()).unflatten(0, chosen.shape)
        return Batch(inputs, chosen.long() % 2, inputs, draws)


@lru_cache(maxsize=1)
def training_set(patterns: Patterns, seed: int, device: torch.device) -> Tensor:
    """With the validation images after it."""
    return gathered(patterns, partial(chunk, patterns, seed, device))


def gathered(patterns: Patterns, part: Callable[[int], Tensor]) -> Tensor:
    """What `part` gives for each chunk, joined without holding it all twice."""
    first = part(0)
    whole = first.new_empty(patterns.images + patterns.validation_images, *first.shape[1:])
    for start in starts(patterns):
        whole[start : start + CHUNK] = part(start) if start else first
    return whole


def starts(patterns: Patterns) -> range:
    return range(0, patterns.images + patterns.validation_images, CHUNK)


def chunk(patterns: Patterns, seed: int, device: torch.device, start: int) -> Tensor:
    classes = _classes(start, min(start + CHUNK, starts(patterns).stop), device)
    draws = generator(derive(seed, "training set", start), device)
    return draw(patterns, Display.as_trained(patterns), classes, draws).images


def _classes(start: int, stop: int, device: torch.device) -> Tensor:
    return torch.arange(start, stop, device=device) % 2
