"""About how many operations and stored values a recipe takes, counted without torch."""

from typing import cast

from labtui_engine.spec.patterns import PatternRecipe
from labtui_engine.spec.recipe import ImageRecipe, Model, Recipe
from labtui_engine.spec.wagering import Decks, Detection, Strings, WagerRecipe, Watcher
from labtui_engine.stimuli.data import extent

# For each pixel of an image: the whole network, and one convolution near its top.
_DEEP = {"resnet50": (210e3, 4.7e3), "vgg19": (750e3, 25e3)}


def training_flops(recipe: Recipe) -> float:
    """For one network that does not stop early."""
    forward = forward_flops(recipe)
    if isinstance(recipe, PatternRecipe):
        if recipe.model.is_pretrained:
            each = _DEEP[recipe.model.architecture][1]
            forward = each * recipe.model.unfrozen * recipe.stimuli.side**2
        return 3 * recipe.stimuli.images * recipe.training.epochs * forward
    if isinstance(recipe, ImageRecipe):
        classes, colours, images = extent(recipe.data)
        share, width = 2 / classes if recipe.stimuli.classes == "pair" else 1, recipe.model.channels
        if recipe.training.objective == "reconstruction":
            convolutions = 16 * width * (width * (4**2 + 8**2) + colours * 16**2)
            forward += 2 * (convolutions + 128 * 256 + 256 * 16 * width)
        return 3 * share * images * recipe.training.epochs * forward
    if isinstance(recipe, WagerRecipe):
        return 6 * recipe.training.epochs * _wager_products(recipe)
    return 0


def shared_flops(recipe: Recipe) -> float:
    """Once for a cohort: the frozen layers' features."""
    if isinstance(recipe, PatternRecipe) and recipe.model.is_pretrained:
        return (recipe.stimuli.images + recipe.stimuli.validation_images) * forward_flops(recipe)
    return 0


def forward_flops(recipe: Recipe) -> float:
    """For one image."""
    if recipe.own:
        return recipe.own.flops
    if isinstance(recipe, PatternRecipe):
        return _pattern_flops(recipe)
    if isinstance(recipe, ImageRecipe):
        count = _resnet_flops if recipe.model.kind == "resnet" else _small_flops
        return count(recipe.model, extent(recipe.data).colours)
    return 0


def weights(recipe: Recipe) -> int:
    """That are stored for one network."""
    if recipe.own:
        return recipe.own.weights
    if isinstance(recipe, PatternRecipe):
        model, side = recipe.model, ((recipe.stimuli.side - 2) // 2 - 2) // 2
        dense = 2 * model.channels * side**2 * model.latent
        return 1_500_000 * model.unfrozen if model.is_pretrained else 18 * model.channels**2 + dense
    if isinstance(recipe, ImageRecipe):
        width, latent = recipe.model.channels, recipe.model.latent
        if recipe.model.kind == "resnet":
            return 18 * recipe.model.blocks * (5 * width**2 + latent**2)
        halves = 2 if recipe.training.objective == "reconstruction" else 1
        return halves * (18 * width**2 + 16 * width * 256 + 128 * (256 + latent))
    return 12_000


def shared_values(recipe: Recipe) -> int:
    """Once for a cohort: the frozen layers' features."""
    if isinstance(recipe, PatternRecipe) and recipe.model.is_pretrained:
        return (
            5 * recipe.stimuli.side**2 * (recipe.stimuli.images + recipe.stimuli.validation_images)
        )
    return 0


def _wager_products(recipe: WagerRecipe) -> float:
    """In an epoch's forward passes."""
    task, model = recipe.stimuli, recipe.model
    if isinstance(task, Decks) and isinstance(model, Watcher):
        return task.cards * model.hidden * 2 * (len(task.win_chances) + model.second_order)
    if isinstance(task, Strings):
        return task.random_strings * 2 * 48 * model.hidden
    return 4 * cast(Detection, task).units ** 2 * model.hidden


def _pattern_flops(recipe: PatternRecipe) -> float:
    model, side, width = recipe.model, recipe.stimuli.side, recipe.model.channels
    if model.is_pretrained:
        return _DEEP[model.architecture][0] * side**2
    first, second = side - 2, (side - 2) // 2 - 2
    convolutions = 9 * width * (recipe.stimuli.colours * first**2 + 2 * width * second**2)
    return 2 * (convolutions + 2 * width * (second // 2) ** 2 * model.latent)


def _small_flops(model: Model, colours: int) -> float:
    convolutions = 9 * model.channels * (colours * 16**2 + model.channels * (8**2 + 4**2))
    return 2 * (convolutions + 16 * model.channels * 256 + 256 * 128 + 128 * model.latent)


def _resnet_flops(model: Model, colours: int) -> float:
    """Of the 3 x 3 convolutions."""
    inputs, side = model.channels, 32
    products = colours * inputs * side**2
    for outputs, stride in ((model.channels, 2), (2 * model.channels, 2), (model.latent, 1)):
        for block in range(model.blocks):
            side //= stride if block == model.blocks - 1 else 1
            products += (inputs + outputs) * outputs * side**2
            inputs = outputs
    return 2 * 9 * products
