"""From a recipe to what the trainer needs: stimuli, a network with its objective, a schedule."""

from functools import partial
from typing import NamedTuple

import torch
from torch import nn

from labtui_engine.models.encoders import four_layers, image_encoder
from labtui_engine.models.network import Agent, Autoencoder, Classifier, Decider
from labtui_engine.models.own import named_class, own_encoder
from labtui_engine.models.pretrained import Transferred, cut
from labtui_engine.seeds import Seeds
from labtui_engine.spec.patterns import PatternRecipe
from labtui_engine.spec.recipe import ImageRecipe, Recipe
from labtui_engine.stimuli.data import extent, load_data, model_arguments
from labtui_engine.stimuli.image_source import ImageSource
from labtui_engine.stimuli.pattern_source import PatternSource
from labtui_engine.stimuli.source import Source
from labtui_engine.training.cohort import Cohort
from labtui_engine.training.objective import Confidence, Decision, Objective, Reconstruction, Reward
from labtui_engine.training.transfer import features


class Lesson(NamedTuple):
    """One stage of one network's training."""

    source: Source
    objective: Objective


def load_materials(recipe: Recipe) -> None:
    """The data set or pretrained weights, so that workers share them and a lack shows at once."""
    if recipe.own:
        named_class(recipe.own)
    if isinstance(recipe, ImageRecipe):
        load_data(recipe.data)
    elif isinstance(recipe, PatternRecipe) and recipe.model.is_pretrained:
        cut(recipe.model)


def lessons(cohort: Cohort, network: int) -> list[Lesson]:
    """In order. A stage starts from the weights of the one before; the last has the network."""
    recipe, seeds, device = cohort.recipe, cohort.seeds(network), torch.device(cohort.device)
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seeds.of("weights"))
        if isinstance(recipe, PatternRecipe):
            return _on_patterns(recipe, seeds, device)
        source = ImageSource(recipe, seeds, device)
        return [Lesson(source, _on_images(recipe, len(source.classes)))]


def _on_patterns(recipe: PatternRecipe, seeds: Seeds, device: torch.device) -> list[Lesson]:
    model, training = recipe.model, recipe.training
    patterns = partial(PatternSource, recipe.stimuli, seeds=seeds, device=device)
    if not model.is_pretrained:
        encoder = _own_encoder(recipe) or four_layers(model, recipe.stimuli)
        return [Lesson(patterns(training), Decision(Decider(encoder, model.latent)))]

    deep = Transferred(model)
    head = Decider(nn.Sequential(), deep.heads.in_features)
    first = {"epochs": training.frozen_epochs, "learning_rate": training.frozen_rate}
    frozen = training.model_copy(update=first | {"optimiser": "adam"})
    cohort = Cohort(recipe, seeds.seed, device.type)
    pooled, maps = partial(features, cohort, "pooled"), partial(features, cohort, "maps")
    return [
        Lesson(patterns(frozen, inputs=pooled), Decision(head, deep.dropout)),
        Lesson(patterns(training, inputs=maps), Decision(deep, deep.dropout)),
    ]


def _own_encoder(recipe: ImageRecipe | PatternRecipe) -> nn.Sequential | None:
    return own_encoder(recipe.own, model_arguments(recipe)) if recipe.own else None


def _on_images(recipe: ImageRecipe, classes: int) -> Objective:
    model, colours = recipe.model, extent(recipe.data).colours
    encoder = _own_encoder(recipe) or image_encoder(model, colours)
    match recipe.training.objective:
        case "confidence":
            return Confidence(Classifier(encoder, model, classes))
        case "decision":
            return Decision(Decider(encoder, model.latent))
        case "reward":
            return Reward(Agent(encoder, model))
        case "reconstruction":
            return Reconstruction(Autoencoder(encoder, model, colours))
