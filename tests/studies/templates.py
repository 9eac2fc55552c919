"""Hand-made observers that discriminate like networks, but whose confidence is what a test says."""

from collections import OrderedDict

import torch
from torch import nn

from labtui_engine.probing.observer import Observer
from labtui_engine.spec.library import load_document, load_preset
from labtui_engine.spec.overrides import is_key
from labtui_engine.stimuli.data import load_data
from labtui_engine.studies.protocol import Lab, find_protocol
from labtui_engine.training.cohort import Cohort
from labtui_engine.training.lessons import lessons

SMALL = {"networks": 4, "trials": 2500, "pooled_trials": 0, "steps": 4, "cell_trials": 150}
SMALL |= {"decoder_steps": 150}


class Stage(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.forward = function


class Template(Observer):
    """Matches each image to its classes' mean images.

    `confidence` takes the evidence and the image's brightness. The evidence is divided by the
    brightness to the power `normalise`. z holds those two, and `clutter` times some pixels.
    """

    def __init__(self, cohort, index, confidence, normalise=0, clutter=0.01):
        self.cohort, self.index, self.fingerprint = cohort, index, "template"
        self.seeds, self.device = cohort.seeds(index), torch.device("cpu")
        self.source, lesson = lessons(cohort, index)[-1]
        images, labels = load_data(cohort.recipe.stimuli.data).train
        means = torch.stack(
            [torch.tensor(images[labels == each]).float().mean(0) for each in self.source.classes]
        ).flatten(1)
        means = nn.functional.normalize(means - means.mean(1, keepdim=True))
        templates = nn.functional.normalize(means.diff(dim=0)) if len(means) == 2 else means
        self._confidence, objective = confidence, cohort.recipe.training.objective

        def features(pixels):
            brightness = pixels.mean(1) + 1
            evidence = pixels @ templates.T * (0.6 / brightness[:, None].abs()) ** normalise
            if objective == "reconstruction":
                return torch.cat([evidence / 2, pixels[:, :64].sum(1, keepdim=True) / 8], 1)
            sure = confidence(evidence.amax(1), brightness)[:, None]
            return torch.cat([evidence, sure, clutter * pixels[:, :20]], 1)

        stages = OrderedDict((site, nn.Identity()) for site in cohort.recipe.sites)
        stages |= {"conv1": nn.Flatten(), "z": Stage(features)}
        self.network = lesson.network
        self.network.encoder = nn.Sequential(stages)
        self.network.heads = Stage(lambda z: z[:, : len(templates) + 1])
        self.network.actor = Stage(lambda z: torch.stack([-z[:, 0] / 2, z[:, 0] / 2, -z[:, 1]], 1))
        if objective == "reconstruction":
            self.ideal = self._fit_ideal()


class TemplateLab(Lab):
    def __init__(self, arm, **traits):
        super().__init__(arm, seed=0)
        cohort = Cohort(arm.recipe, 0, "cpu")
        self.observers = [Template(cohort, index, **traits) for index in range(arm.networks)]

    def test(self, task, stage="", first=None):
        return [task(observer) for observer in self.observers[:first]]


def study(name, overrides=None, **traits):
    """A preset and its findings, with templates in place of its networks."""
    small = {key: value for key, value in SMALL.items() if is_key(key, load_document(name))}
    shares = {f"cohorts.{cohort}.share": 1 for cohort in load_document(name).get("cohorts", {})}
    preset = load_preset(name, "quick", small | shares | (overrides or {}))
    first, *first.others = (TemplateLab(arm, **traits) for arm in preset.arms())
    return preset, find_protocol(preset)(first)
