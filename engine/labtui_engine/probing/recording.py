"""Showing stimuli to an intact network, and recording its last layer with its answers."""

from typing import NamedTuple

import numpy as np
import torch
from scipy.special import expit

from labtui_engine.arrays import Array
from labtui_engine.probing.observer import Observer
from labtui_engine.stimuli.display import Display
from labtui_engine.training.objective import decision
from labtui_engine.training.precision import set_gpu_precision


class Recording(NamedTuple):
    stimulus: Array
    decision: Array
    evidence: Array
    """The logit for S2; undefined among many classes."""
    confidence_logit: Array
    z: Array

    @property
    def is_correct(self) -> Array:
        return np.asarray(self.decision == self.stimulus)

    @property
    def confidence(self) -> Array:
        return np.asarray(expit(self.confidence_logit.astype(float)))

    @property
    def opted_out(self) -> Array:
        """Whether an agent prefers opting out to either answer."""
        return np.asarray(1 - self.confidence > self.confidence * expit(np.abs(self.evidence)))

    def only(self, trials: Array) -> "Recording":
        return Recording(*(part[trials] for part in self))


@torch.inference_mode()
def record(observer: Observer, display: Display, trials: int, stream: str) -> Recording:
    set_gpu_precision("ieee")
    observer.reseed(stream)
    stimuli, layers = [], []
    for batch in observer.source.batches(display, trials, observer.batch, stream):
        stimuli.append(batch.classes)
        layers.append(observer.network.encoder(batch.images))
    z = torch.cat(layers)
    logits = observer.logits(z)
    evidence = logits[:, 0] if logits.shape[1] == 2 else torch.full((trials,), torch.nan)
    parts = (torch.cat(stimuli).short(), decision(logits).short(), evidence, logits[:, -1], z)
    return Recording(*(part.cpu().numpy() for part in parts))
