"""The four stimuli of Shekhar & Rahnev (2024), drawn a batch at a time on the device.

S2 is tilted clockwise, or is bluer. The background is 0, and nothing is clipped or rescaled,
since that would undo a change of energy. Each takes the same random draws whatever its
display, so that a calibration compares like with like.
"""

import math
from collections.abc import Callable

import torch
from torch import Tensor

from labtui_engine.spec.patterns import Patterns
from labtui_engine.stimuli.display import Batch, Display, Level

_PATCHES = 8
_DISC_RADIUS = 13
_LEAST_LEAD = 0.01  # of the dominant grating, in training


class _Trials:
    """A batch in the making. Its values have the axes (trial, patch, row, column)."""

    def __init__(
        self, patterns: Patterns, display: Display, classes: Tensor, draws: torch.Generator
    ) -> None:
        self.patterns, self.display, self.draws = patterns, display, draws
        self.sign = classes.view(-1, 1, 1, 1) * 2.0 - 1
        self.contrast = self.each(display.contrast)
        if display.s2_contrast is not None:
            self.contrast = torch.where(self.sign > 0, display.s2_contrast, self.contrast)

    def each(self, level: Level, patches: int = 1) -> Tensor:
        low, high = level if isinstance(level, tuple) else (level, level)
        drawn = self.sign.new_empty(len(self.sign), patches, 1, 1).uniform_(generator=self.draws)
        return low + (high - low) * drawn

    def normal(self, *shape: int) -> Tensor:
        return self.sign.new_empty(len(self.sign), *shape).normal_(generator=self.draws)

    def grid(self, side: int) -> tuple[Tensor, Tensor]:
        """Down and across from the centre, in pixels of the full size."""
        places = (torch.arange(side, device=self.sign.device) - (side - 1) / 2) / self.patterns.zoom
        return places[:, None], places

    def stripes(self, degrees: Tensor, side: int) -> Tensor:
        """Turned clockwise from horizontal."""
        (down, across), angle = self.grid(side), degrees.deg2rad()
        wave = 2 * math.pi / self.patterns.period
        return (down * (wave * angle.cos()) - across * (wave * angle.sin())).cos_()

    def gabors(self, degrees: Tensor, side: int) -> Tensor:
        down, across = self.grid(side)
        window = (-(down**2 + across**2) / (2 * self.patterns.envelope**2)).exp()
        return self.stripes(degrees, side).mul_(window).mul_(self.contrast)


def draw(patterns: Patterns, display: Display, classes: Tensor, draws: torch.Generator) -> Batch:
    trials = _Trials(patterns, display, classes, draws)
    signal, pixel_noise = _DRAWERS[patterns.data](trials), trials.each(patterns.pixel_noise)
    if patterns.data == "noisy-gabor":
        pixel_noise = pixel_noise.hypot(trials.each(display.noise))
    elif not patterns.pixel_noise:
        return Batch(signal, classes, signal, draws)
    images = trials.normal(*signal.shape[1:]).mul_(pixel_noise * patterns.zoom).add_(signal)
    return Batch(images, classes, signal, draws)


def _noisy_gabor(trials: _Trials) -> Tensor:
    return trials.gabors(90 + trials.sign * trials.each(trials.patterns.tilt), trials.patterns.side)


def _gratings(trials: _Trials) -> Tensor:
    """Mirror images, so that only their contrasts tell which is the dominant one."""
    patterns, weaker = trials.patterns, trials.display.noise
    if isinstance(weaker, tuple):
        tilt = trials.each(patterns.tilt)
        highest = (trials.contrast - _LEAST_LEAD).clamp(*weaker)
        contrast = weaker[0] + trials.each((0, 1)) * (highest - weaker[0])
    else:
        tilt, contrast = trials.each(patterns.tilt[1]), trials.each(weaker)
    dominant, other = (trials.stripes(90 + s * trials.sign * tilt, patterns.side) for s in (1, -1))
    return dominant.mul_(trials.contrast).addcmul_(other, contrast)


def _gabor_array(trials: _Trials) -> Tensor:
    scatter = _centred(trials.normal(_PATCHES, 1, 1)) * trials.each(trials.display.noise)
    tilts = trials.sign * trials.each(trials.patterns.tilt) + scatter
    return _ring(trials.gabors(tilts, trials.patterns.side // 3))


def _colour_array(trials: _Trials) -> Tensor:
    scatter = _centred(trials.each((0, 1), _PATCHES)) * trials.each(trials.display.noise)
    blue = (0.5 + trials.sign * trials.contrast + scatter).clamp(0, 1)
    down, across = trials.grid(trials.patterns.side // 3)
    disc = down**2 + across**2 <= _DISC_RADIUS**2
    return torch.cat([_ring(channel * disc) for channel in (1 - blue, 0 * blue, blue)], 1)


def _centred(deviations: Tensor) -> Tensor:
    """So that the patches' mean is exactly the nominal one, and every trial can be got right."""
    return deviations - deviations.mean(1, keepdim=True)


def _ring(patches: Tensor) -> Tensor:
    """One image of three by three cells, with an empty centre."""
    cells = torch.cat([patches[:, :4], torch.zeros_like(patches[:, :1]), patches[:, 4:]], 1)
    side = 3 * patches.shape[-1]
    return torch.unflatten(cells, 1, (3, 3)).transpose(2, 3).reshape(-1, 1, side, side)


_DRAWERS: dict[str, Callable[[_Trials], Tensor]] = {
    "gabor-array": _gabor_array,
    "gratings": _gratings,
    "noisy-gabor": _noisy_gabor,
    "colour-array": _colour_array,
}
