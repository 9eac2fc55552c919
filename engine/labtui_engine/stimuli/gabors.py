"""The two Gabor patches of Webb et al. (2023), tilted right and left by 5 degrees."""

import numpy as np

from labtui_engine.arrays import Array
from labtui_engine.stimuli.images import SIDE, DataSet, Split

COPIES = 1600
"""Of each patch, so that an epoch is 100 batches of 32."""


def load_gabors() -> DataSet:
    patches, labels = np.stack([_patch(5), _patch(-5)])[:, None], np.arange(2, dtype=np.uint8)
    return DataSet(Split(patches.repeat(COPIES, 0), labels.repeat(COPIES)), Split(patches, labels))


def _patch(degrees: float) -> Array:
    """Drawn at 96 pixels and shrunk, which lowers its amplitude from 0.5 to 0.44."""
    from PIL import Image

    down, across = np.mgrid[-48:48, -48:48]
    tilt = np.radians(degrees)
    stripes = np.cos(2 * np.pi * 0.1 * (across * np.cos(tilt) + down * np.sin(tilt)))
    envelope = np.exp(-(across**2 + down**2) / (2 * 12**2))
    large = Image.fromarray((127.5 * (1 + envelope * stripes)).round().astype(np.uint8))
    return np.asarray(large.resize((SIDE, SIDE), Image.Resampling.BICUBIC))
