"""Showing test stimuli to a network, intact and lesioned."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from labtui_engine.arrays import Array, DamagedFileError, load_arrays, save_arrays
from labtui_engine.errors import LabError
from labtui_engine.probing.lesions import LesionedNetwork
from labtui_engine.probing.observer import Observer
from labtui_engine.spec.lesion import Condition
from labtui_engine.stimuli.display import Display
from labtui_engine.training.precision import set_gpu_precision

PROBE_VERSION = 1
"""Raise this with any change to what an intact network answers."""


class Responses(NamedTuple):
    stimulus: Array
    """Axes (contrast, trial)."""
    logits: Array
    """float32, with the axes (condition, contrast, trial, head): evidence for S2, confidence."""


def respond(
    observer: Observer,
    conditions: Sequence[Condition],
    contrast: float,
    noise: float,
    trials: int,
    stream: str,
) -> Responses:
    """Every condition's answers to the same images, in true float32.

    A lesion can shrink the logits' range to thousandths, which less precision would tie.
    """
    set_gpu_precision("ieee")
    source, size = observer.source, observer.batch
    batches = source.batches(Display(contrast, noise), trials, size, stream, classes=source.pair)
    network, stimulus, logits = None, [], []
    with torch.inference_mode():
        for images, classes, *_ in batches:
            network = network or LesionedNetwork(observer, conditions, images, stream)
            stimulus.append(classes)
            logits.append(network(images))
    answers = torch.cat(logits, dim=1).cpu().numpy()
    if not np.isfinite(answers).all():
        raise LabError(f"the outputs of network {observer.index} overflow; use milder lesions")
    return Responses(torch.cat(stimulus).cpu().numpy().astype(np.int8)[None], answers[:, None])


def probe(
    observer: Observer,
    conditions: Sequence[Condition],
    contrasts: Sequence[float],
    noise: float,
    trials: int,
) -> Responses:
    """The intact network and then each condition, with `trials` spread over the contrasts."""

    def answers(conditions: Sequence[Condition]) -> Responses:
        each = trials // len(contrasts)
        parts = [respond(observer, conditions, c, noise, each, f"contrast {c}") for c in contrasts]
        stimulus, logits = zip(*parts, strict=True)
        return Responses(np.concatenate(stimulus), np.concatenate(logits, axis=1))

    request = repr((PROBE_VERSION, observer.fingerprint, tuple(contrasts), noise, trials))
    name = f"{observer.index:05}-{hashlib.sha256(request.encode()).hexdigest()[:16]}.safetensors"
    path = observer.cohort.folder / "intact" / name
    try:
        intact = Responses(**load_arrays(path))
    except (FileNotFoundError, DamagedFileError):  # computed with the rest, to share their layers
        stimulus, logits = answers([(), *conditions])
        save_arrays(path, {"stimulus": stimulus, "logits": logits[:1]})
        return Responses(stimulus, logits)
    return Responses(intact.stimulus, np.concatenate([intact.logits, answers(conditions).logits]))
