"""The images of a data set, dimmed and in noise."""

from collections.abc import Iterator
from functools import cache

import numpy as np
import torch
from torch import Tensor

from labtui_engine.arrays import Array
from labtui_engine.errors import InputError
from labtui_engine.seeds import Seeds
from labtui_engine.spec.recipe import ImageRecipe
from labtui_engine.stimuli.data import extent, load_data
from labtui_engine.stimuli.display import Batch, Display, Level, generator
from labtui_engine.stimuli.images import SIDE
from labtui_engine.stimuli.source import Source

_SHIFT = 4


def present(
    display: Display,
    pixels: Tensor,
    classes: Tensor,
    draws: torch.Generator,
    distractors: Tensor | None = None,
) -> Batch:
    """Dim 8-bit images towards black, map them to [-1, 1], add Gaussian noise, and clip."""

    def level(value: Level) -> Tensor | float:
        if not isinstance(value, tuple):
            return value
        each = torch.empty(*classes.shape, 1, 1, 1, device=pixels.device)
        return each.uniform_(*value, generator=draws)

    contrast = level(display.contrast)
    if display.s2_contrast is not None:
        contrast = torch.where(classes[..., None, None, None] == 1, display.s2_contrast, contrast)
    noise = contrast * display.noise_ratio if display.noise_ratio else level(display.noise)
    signal = pixels.float().mul_(contrast * (2 / 255))
    if distractors is not None and display.distractor:
        other = distractors.float().mul_(display.distractor * (2 / 255))
        signal = signal + other if display.blend == "sum" else signal.maximum(other)
    images = torch.randn(pixels.shape, generator=draws, device=pixels.device).mul_(noise)
    return Batch(images.add_(signal).sub_(1).clamp_(-1, 1), classes, signal, draws)


def augment(pixels: Tensor, draws: torch.Generator) -> Tensor:
    """A random crop of each image, padded with black, and mirrored half of the time."""
    padded = torch.nn.functional.pad(pixels.flatten(0, -4), [_SHIFT] * 4)
    count, device = len(padded), pixels.device
    starts = torch.randint(2 * _SHIFT + 1, (2, count, 1), generator=draws, device=device)
    rows, columns = starts + torch.arange(SIDE, device=device)
    mirrored = torch.rand(count, 1, generator=draws, device=device) < 0.5
    columns = torch.where(mirrored, columns.flip(1), columns)
    image = torch.arange(count, device=device)[:, None, None]
    cropped = padded[image, :, rows[:, :, None], columns[:, None]]
    return cropped.movedim(-1, 1).reshape(pixels.shape)


class ImageSource(Source):
    """Even a network that learns every class has a pair, for lesion checks."""

    def __init__(self, recipe: ImageRecipe, seeds: Seeds, device: torch.device) -> None:
        self.stimuli = recipe.stimuli
        everything = np.arange(extent(self.stimuli.data).classes)
        drawn = seeds.rng("digits").choice(len(everything), size=2, replace=False)
        self.pair = np.array(self.stimuli.pair or drawn)
        if self.pair.max() >= len(everything):
            raise InputError(f"no class {self.pair.max()}; choose from 0 to {everything[-1]}")
        self.classes = self.pair
        if self.stimuli.classes == "all" and len(everything) > 2:
            self.classes = everything

        labels = load_data(self.stimuli.data).train.labels
        members = np.flatnonzero(np.isin(labels, self.classes))
        if len(members) < recipe.training.batch_size:
            raise InputError(f"{len(members)} images fill no batch; lower the batch_size")
        super().__init__(members, recipe.training, seeds, device)

    def _examples(self, chosen: Tensor, draws: torch.Generator) -> Batch:
        pixels, labels = _on_device(self.stimuli.data, "train", self.device)
        shown = augment(pixels[chosen], draws) if self.stimuli.augment else pixels[chosen]
        classes = _places(labels[chosen], self.classes)
        return present(Display.as_trained(self.stimuli), shown, classes, draws)

    def batches(
        self,
        display: Display,
        trials: int,
        size: int,
        stream: str,
        split: str = "test",
        classes: Array | None = None,
    ) -> Iterator[Batch]:
        """Passes over a split's images."""
        classes = self.classes if classes is None else classes
        pixels, labels = _on_device(self.stimuli.data, split, self.device)
        known = getattr(load_data(self.stimuli.data), split).labels
        rng = self.seeds.rng("test images", stream)
        members = [rng.permutation(np.flatnonzero(known == label)) for label in classes]
        # Interleaved, so that any number of trials has the classes in their own proportions.
        places = np.concatenate([np.arange(len(each)) / len(each) for each in members])
        chosen = [np.resize(np.concatenate(members)[places.argsort(kind="stable")], trials)]
        if display.distractor is not None:
            s1, s2 = (rng.choice(each, trials) for each in members)
            chosen.append(np.where(known[chosen[0]] == classes[0], s2, s1))

        draws = generator(self.seeds.of("test noise", stream), self.device)
        for some, *others in torch.as_tensor(np.array(chosen), device=self.device).split(size, 1):
            distractors = pixels[others[0]] if others else None
            yield present(display, pixels[some], _places(labels[some], classes), draws, distractors)

    def grey(self, images: Tensor) -> Tensor:
        return images.mean(1)


def _places(labels: Tensor, classes: Array) -> Tensor:
    """Where each label stands among `classes`, which are a pair or all in order."""
    return (labels == int(classes[1])).long() if len(classes) == 2 else labels.long()


@cache
def _on_device(data: str, split: str, device: torch.device) -> tuple[Tensor, Tensor]:
    images, labels = getattr(load_data(data), split)
    return torch.tensor(images, device=device), torch.tensor(labels, device=device)
