"""A trained network, ready to be shown stimuli."""

import numpy as np
import torch

from labtui_engine.arrays import Arrays, checksum, load_arrays
from labtui_engine.errors import LabError
from labtui_engine.models.network import Network
from labtui_engine.stimuli.source import DigitPair
from labtui_engine.training.cohort import Cohort


class Observer:
    def __init__(self, cohort: Cohort, index: int, weights: Arrays | None = None) -> None:
        """The weights come from the cohort, unless they are given."""
        self.cohort, self.index = cohort, index
        self.seeds, self.device = cohort.seeds(index), torch.device(cohort.device)
        self.source = DigitPair(cohort.recipe, self.seeds, self.device)
        weights = weights or load_arrays(cohort.path(index))
        if not all(np.isfinite(array).all() for array in weights.values()):
            raise LabError(f"network {index} diverged in training; lower the learning rate")
        self.fingerprint = checksum(weights)
        self.network = Network(cohort.recipe.model)
        self.network.load_state_dict({name: torch.tensor(a) for name, a in weights.items()})
        self.network.to(self.device).freeze()
