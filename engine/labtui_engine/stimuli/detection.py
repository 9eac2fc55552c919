"""Patterns of faint noise, half of which hold a stimulus at one position."""

import numpy as np

from labtui_engine.arrays import Array
from labtui_engine.seeds import Seeds
from labtui_engine.spec.wagering import Detection


def detection_patterns(task: Detection, seeds: Seeds) -> tuple[Array, Array]:
    """The inputs, with the noise first; and the targets, which are 1 where a stimulus is."""
    rng, units = seeds.rng("patterns"), task.units
    inputs, targets = rng.uniform(0, task.noise, (2 * units, units)), np.zeros((2 * units, units))
    where = units + np.arange(units), rng.choice(units, units, replace=task.positions == "random")
    inputs[where], targets[where] = rng.uniform(0, 1, units), 1
    return inputs, targets
