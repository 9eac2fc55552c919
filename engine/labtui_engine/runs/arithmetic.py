"""About how many operations and stored values a recipe takes, counted without torch."""

from typing import NamedTuple, cast

from labtui_engine.spec.patterns import PatternRecipe
from labtui_engine.spec.recipe import ImageRecipe, Model, Recipe
from labtui_engine.spec.wagering import Decks, Detection, Strings, WagerRecipe, Watcher
from labtui_engine.stimuli.data import extent

# For each pixel of an image: the whole network, and one convolution near its top.
_DEEP = {"resnet50": (210e3, 4.7e3), "vgg19": (750e3, 25e3)}


class Size(NamedTuple):
    forward_flops: float = 0
    """For one image."""
    training_flops: float = 0
    """For one network that does not stop early."""
    weights: int = 0
    """That are stored for one network."""
    shared_flops: float = 0
    shared_values: int = 0
    """These two are once for a cohort: the frozen layers' features."""


def size(recipe: Recipe) -> Size:
    match recipe:
        case ImageRecipe():
            return _on_images(recipe)
        case PatternRecipe():
            return _deep(recipe) if recipe.model.is_pretrained else _cnn(recipe)
        case WagerRecipe():
            flops = 6 * recipe.training.epochs * _wager_products(recipe)
            return Size(training_flops=flops, weights=12_000)
    return Size()


def _on_images(recipe: ImageRecipe) -> Size:
    (classes, colours, images), width = extent(recipe.data), recipe.model.channels
    count = _resnet if recipe.model.kind == "resnet" else _small_encoder
    forward, weights = _own(recipe) or count(recipe.model, colours)
    trained = forward
    if recipe.training.objective == "reconstruction":
        convolutions = 16 * width * (width * (4**2 + 8**2) + colours * 16**2)
        trained += 2 * (convolutions + 128 * 256 + 256 * 16 * width)
        weights *= 2
    share = 2 / classes if recipe.stimuli.classes == "pair" else 1
    return Size(forward, 3 * share * images * recipe.training.epochs * trained, weights)


def _own(recipe: Recipe) -> tuple[float, int] | None:
    return (recipe.own.flops, recipe.own.weights) if recipe.own else None


def _small_encoder(model: Model, colours: int) -> tuple[float, int]:
    width = model.channels
    convolutions = 9 * width * (colours * 16**2 + width * (8**2 + 4**2))
    dense = 16 * width * 256 + 128 * (256 + model.latent)
    return 2 * (convolutions + dense), 18 * width**2 + dense


def _resnet(model: Model, colours: int) -> tuple[float, int]:
    """Of the 3 x 3 convolutions."""
    inputs, side = model.channels, 32
    products = colours * inputs * side**2
    for outputs, stride in ((model.channels, 2), (2 * model.channels, 2), (model.latent, 1)):
        for block in range(model.blocks):
            side //= stride if block == model.blocks - 1 else 1
            products += (inputs + outputs) * outputs * side**2
            inputs = outputs
    return 2 * 9 * products, 18 * model.blocks * (5 * model.channels**2 + model.latent**2)


def _cnn(recipe: PatternRecipe) -> Size:
    stimuli, width = recipe.stimuli, recipe.model.channels
    first, second = stimuli.side - 2, (stimuli.side - 2) // 2 - 2
    convolutions = 9 * width * (stimuli.colours * first**2 + 2 * width * second**2)
    dense = 2 * width * (second // 2) ** 2 * recipe.model.latent
    forward, weights = _own(recipe) or (2 * (convolutions + dense), 18 * width**2 + dense)
    return Size(forward, 3 * stimuli.images * recipe.training.epochs * forward, weights)


def _deep(recipe: PatternRecipe) -> Size:
    stimuli, unfrozen, pixels = recipe.stimuli, recipe.model.unfrozen, recipe.stimuli.side**2
    whole, top = _DEEP[recipe.model.architecture]
    images = stimuli.images + stimuli.validation_images
    return Size(
        forward_flops=whole * pixels,
        training_flops=3 * stimuli.images * recipe.training.epochs * top * unfrozen * pixels,
        weights=1_500_000 * unfrozen,
        shared_flops=images * whole * pixels,
        shared_values=5 * pixels * images,
    )


def _wager_products(recipe: WagerRecipe) -> float:
    """In an epoch's forward passes."""
    task, model = recipe.stimuli, recipe.model
    if isinstance(task, Decks) and isinstance(model, Watcher):
        return task.cards * model.hidden * 2 * (len(task.win_chances) + model.second_order)
    if isinstance(task, Strings):
        return task.random_strings * 2 * 48 * model.hidden
    return 4 * cast(Detection, task).units ** 2 * model.hidden
