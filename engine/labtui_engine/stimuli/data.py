"""Data sets by the name, or path, that a recipe gives."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from labtui_engine.spec.patterns import PatternRecipe
from labtui_engine.spec.recipe import ImageRecipe
from labtui_engine.stimuli import cifar, digits, folders, gabors
from labtui_engine.stimuli.images import SIDE, DataSet


class Extent(NamedTuple):
    classes: int
    colours: int
    training_images: int


_EXTENTS = {
    "mnist": Extent(10, 1, 60_000),
    "mnist-5k": Extent(10, 1, 10 * digits.QUICK_TRAINING_IMAGES),
    "gabor": Extent(2, 1, 2 * gabors.COPIES),
    "cifar10": Extent(10, 3, 50_000),
}


@cache
def load_data(name: str) -> DataSet:
    if name in digits.FILES:
        return digits.load_digits(name)
    if name == "gabor":
        return gabors.load_gabors()
    return cifar.load_cifar() if name == "cifar10" else folders.load_folder(Path(name))


def checksum(name: str) -> str:
    """Names the content of a data set, which `load_data` holds it to."""
    if name in digits.FILES:
        return digits.checksum(name)
    return {"gabor": "drawn", "cifar10": cifar.MD5}.get(name) or folders.checksum(Path(name))


def extent(name: str) -> Extent:
    """A built-in data set need not be here for this."""
    if name in _EXTENTS:
        return _EXTENTS[name]
    images, labels = load_data(name).train
    return Extent(int(labels.max()) + 1, images.shape[1], len(labels))


def model_arguments(recipe: ImageRecipe | PatternRecipe) -> dict[str, int]:
    """What a user's own encoder is offered."""
    sizes = {"channels": recipe.model.channels, "latent": (recipe.own or recipe.model).latent}
    if isinstance(recipe, PatternRecipe):
        return sizes | {"colours": recipe.stimuli.colours, "side": recipe.stimuli.side}
    return sizes | {"colours": extent(recipe.data).colours, "side": SIDE}
