"""A trained network, ready to be shown stimuli."""

import zlib

import torch

from labtui_engine.arrays import load_arrays
from labtui_engine.errors import LabError
from labtui_engine.models.network import Network
from labtui_engine.stimuli.source import DigitPair
from labtui_engine.training.cohort import Cohort


class Observer:
    def __init__(self, cohort: Cohort, index: int) -> None:
        self.cohort, self.index = cohort, index
        self.seeds, self.device = cohort.seeds(index), torch.device(cohort.device)
        self.source = DigitPair(cohort.recipe, self.seeds, self.device)
        weights = {name: torch.tensor(a) for name, a in load_arrays(cohort.path(index)).items()}
        if not all(tensor.isfinite().all() for tensor in weights.values()):
            raise LabError(f"network {index} diverged in training; lower the learning rate")
        self.fingerprint = zlib.crc32(cohort.path(index).read_bytes())
        self.network = Network(cohort.recipe.model)
        self.network.load_state_dict(weights)
        self.network.to(self.device).freeze()
