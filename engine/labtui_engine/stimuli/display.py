"""How stimuli are shown, and a batch of them."""

from typing import Literal, NamedTuple

import torch
from torch import Tensor

from labtui_engine.spec.patterns import Patterns
from labtui_engine.spec.recipe import Stimuli

Level = float | tuple[float, float]
"""A value, or a range that is drawn from for each image."""


class Display(NamedTuple):
    """How images are shown."""

    contrast: Level
    noise: Level
    noise_ratio: float | None = None
    """In place of `noise`, this multiple of each image's contrast."""
    s2_contrast: float | None = None
    """If S2 has a contrast of its own."""
    distractor: float | None = None
    """The contrast of a superimposed image of the other class."""
    blend: Literal["maximum", "sum"] = "maximum"

    @classmethod
    def as_trained(cls, stimuli: Stimuli | Patterns) -> "Display":
        ratio = stimuli.noise_ratio if isinstance(stimuli, Stimuli) else None
        return cls(stimuli.contrast, stimuli.noise, ratio)


class Batch(NamedTuple):
    images: Tensor
    """In [-1, 1], unless they are drawn patterns."""
    classes: Tensor
    """Of a pair, 0 is S1 and 1 is S2."""
    signal: Tensor
    """The images before the noise. Those of a data set run from 0 for black to 2 for white."""
    draws: torch.Generator
    """For whatever else is random about these trials."""


def generator(seed: int, device: torch.device) -> torch.Generator:
    return torch.Generator(device).manual_seed(seed)
