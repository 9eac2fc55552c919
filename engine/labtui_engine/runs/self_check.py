"""Checks the stacked path, on a GPU if there is one, against networks trained alone on the CPU."""

import json
import sys
from collections.abc import Callable
from typing import Any, cast

import numpy as np
import torch

from labtui_engine.arrays import Array, Arrays
from labtui_engine.probing.lesions import LesionedNetwork
from labtui_engine.probing.observer import Observer
from labtui_engine.results import Row
from labtui_engine.spec.lesion import parse_condition
from labtui_engine.spec.library import load_preset
from labtui_engine.spec.patterns import PatternRecipe
from labtui_engine.spec.recipe import ImageRecipe
from labtui_engine.stimuli.display import Display
from labtui_engine.training.cohort import Cohort
from labtui_engine.training.lessons import lessons
from labtui_engine.training.precision import set_gpu_precision
from labtui_engine.training.stack import VALIDATION, Stack

KINDS: dict[str, tuple[str, dict[str, Any]]] = {
    "pair": ("webb-blindsight", {}),
    "ten": ("webb-pe1-mnist", {"batch_size": 160, "channels": 2}),
    "agent": ("webb-pe1-rl", {"batch_size": 128, "channels": 2}),
    "autoencoder": ("webb-ideal-pe1", {}),
    "cnn": ("shekhar-energy-colour", {"images": 100, "validation_images": 30, "batch_size": 4}),
    "resnet": (
        "webb-pe2-cifar",
        {"data": "mnist-5k", "batch_size": 32, "channels": 2, "latent": 6},
    ),
}
"""A preset for each kind of network, cut down to one block of steps."""
_STEPS = 8  # past the capture of the graph, and before rounding makes trainings drift apart
_LESION = "conv1:gain=0.01+fc1:ablate=0.25"
Note = Callable[[str], None]


def small_recipe(kind: str, **changes: Any) -> ImageRecipe | PatternRecipe:
    preset, overrides = KINDS[kind]
    recipe = load_preset(
        preset, overrides={"channels": 4, "epochs": 1} | overrides | changes
    ).recipe
    return cast(ImageRecipe | PatternRecipe, recipe)


def check(device: str, note: Note) -> list[Row]:
    set_gpu_precision("ieee")
    cohort: Cohort = Cohort(small_recipe("pair", channels=32), 0, "cpu")
    difference, weights = _stacked_less_alone(cohort, device, torch.float32, note)
    rows = [_row(f"losses of {_STEPS} stacked steps on {device}", difference, 1e-2)]
    if device == "cpu":  # where no network is ever stacked
        return rows

    images = next(lessons(cohort, 0)[0].source.batches(Display(0.7, 4.0), 200, 200, "check")).images
    logits = []
    for place in ("cpu", device):
        observer, shown = Observer(Cohort(cohort.recipe, 0, place), 0, weights), images.to(place)
        logits.append(LesionedNetwork(observer, [parse_condition(_LESION)], shown, "")(shown).cpu())
    rows.append(_row(f"lesioned logits on {device}", (logits[0] - logits[1]).numpy(), 1e-5))
    return rows + [check_kind(kind, device, note) for kind in KINDS]


def check_kind(kind: str, device: str, note: Note) -> Row:
    """In float64, so that no decision or action falls the other way."""
    cohort: Cohort = Cohort(small_recipe(kind), 0, "cpu")
    difference, _ = _stacked_less_alone(cohort, device, torch.float64, note)
    return _row(f"{kind}, in float64 on {device}", difference, 1e-6)


def _stacked_less_alone(
    cohort: Cohort, device: str, dtype: torch.dtype, note: Note
) -> tuple[Array, Arrays]:
    """The differences in two networks' losses and validation, and the first one's weights."""

    def train(networks: list[int], device: str) -> tuple[Array, Arrays]:
        stage = [lessons(cohort, network)[0] for network in networks]  # drawn on the CPU
        losses: list[Array] = []
        stack = Stack(stage, dtype, device=torch.device(device))
        stack.lengths = [_STEPS] * len(stage)
        weights = dict(stack.learn(note, lambda _, curves: losses.append(curves["loss"])))
        validated = np.array([np.ravel(weights[at].get(VALIDATION, [])) for at in sorted(weights)])
        return np.vstack([losses[0], validated.T]), weights[0]

    (first, weights), (second, _) = train([0], "cpu"), train([1], "cpu")
    return train([0, 1], device)[0] - np.hstack([first, second]), weights


def _row(name: str, differences: Array, tolerance: float) -> Row:
    largest = float(np.abs(differences).max())
    return {
        "check": name,
        "difference": largest if np.isfinite(largest) else None,
        "tolerance": tolerance,
        "passed": largest <= tolerance,
    }


if __name__ == "__main__":
    notes: list[str] = []
    if sys.argv[1] != "cpu":
        torch.cuda.set_device(sys.argv[1])
    print(json.dumps({"checks": check(sys.argv[1], notes.append), "notes": notes}))
