"""Checks the stacked path, on a GPU if there is one, against networks trained alone on the CPU."""

import json
import sys
from collections.abc import Callable
from typing import cast

import torch

from labtui_engine.arrays import Arrays
from labtui_engine.probing.lesions import LesionedNetwork
from labtui_engine.probing.observer import Observer
from labtui_engine.results import Row
from labtui_engine.spec.lesion import parse_condition
from labtui_engine.spec.library import load_preset
from labtui_engine.spec.recipe import ImageRecipe
from labtui_engine.stimuli.display import Display
from labtui_engine.training.cohort import Cohort
from labtui_engine.training.graph import replayed
from labtui_engine.training.learner import Learner
from labtui_engine.training.lessons import lessons
from labtui_engine.training.precision import set_gpu_precision
from labtui_engine.training.stack import block_inputs

_STEPS = 8  # past the capture of the graph, and before rounding makes trainings drift apart
_LESION = "conv1:gain=0.01+fc1:ablate=0.25"


def check(device: str, note: Callable[[str], None]) -> list[Row]:
    set_gpu_precision("ieee")
    recipe = cast(ImageRecipe, load_preset("webb-blindsight").recipe)
    cohort: Cohort = Cohort(recipe, 0, "cpu")

    def train(networks: list[int], device: str) -> tuple[torch.Tensor, Arrays]:
        stage = [lessons(cohort, network)[0] for network in networks]  # drawn on the CPU
        objectives = [lesson.objective.to(device) for lesson in stage]
        learner = Learner(objectives, recipe.training, [_STEPS] * len(stage))
        step = replayed(learner.step, torch.device(device), note)
        inputs = (part[:_STEPS].to(device).float() for part in block_inputs(stage, 0))
        batches = zip(*inputs, strict=True)
        return torch.stack([step(*batch)[0] for batch in batches]).cpu(), learner.weights(0)

    (first, weights), (second, _) = train([0], "cpu"), train([1], "cpu")
    training = (train([0, 1], device)[0] - torch.cat([first, second], dim=1)).abs().max()
    rows = [_row(f"losses of {_STEPS} stacked steps on {device}", training, 1e-2)]
    if device == "cpu":
        return rows

    images = next(lessons(cohort, 0)[0].source.batches(Display(0.7, 4.0), 200, 200, "check")).images
    logits = []
    for place in ("cpu", device):
        observer, shown = Observer(Cohort(recipe, 0, place), 0, weights), images.to(place)
        logits.append(LesionedNetwork(observer, [parse_condition(_LESION)], shown, "")(shown).cpu())
    return [*rows, _row(f"lesioned logits on {device}", (logits[0] - logits[1]).abs().max(), 1e-5)]


def _row(name: str, difference: torch.Tensor, tolerance: float) -> Row:
    return {
        "check": name,
        "difference": float(difference) if difference.isfinite() else None,
        "tolerance": tolerance,
        "passed": bool(difference <= tolerance),
    }


if __name__ == "__main__":
    notes: list[str] = []
    if sys.argv[1] != "cpu":
        torch.cuda.set_device(sys.argv[1])
    print(json.dumps({"checks": check(sys.argv[1], notes.append), "notes": notes}))
