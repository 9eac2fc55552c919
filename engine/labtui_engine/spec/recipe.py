"""A recipe: all that decides a network's weights.

Cohorts are stored under a hash of the fields that differ from their defaults,
so a new field needs a default, and a default never changes.
"""

from typing import Annotated, ClassVar, Literal

from pydantic import AfterValidator, Field

from labtui_engine.spec.base import Spec

Contrast = Annotated[float, Field(ge=0, le=1)]
NoiseSD = Annotated[float, Field(ge=0, le=100)]
DataName = Literal["mnist", "mnist-5k"]


def _ordered(bounds: tuple[float, float]) -> tuple[float, float]:
    if bounds[0] > bounds[1]:
        raise ValueError(f"{list(bounds)} runs backwards; put the lower end first")
    return bounds


class Stimuli(Spec):
    """Two classes of digit, a pair drawn anew for each network."""

    data: DataName
    """mnist: all 70,000 digits. mnist-5k: the 5,000 that install with labtui."""
    contrast: Annotated[tuple[Contrast, Contrast], AfterValidator(_ordered)]
    """Range of the contrast in training, drawn for each image."""
    noise: Annotated[tuple[NoiseSD, NoiseSD], AfterValidator(_ordered)]
    """Range of the SD of the pixel noise in training, drawn for each image."""


class Model(Spec):
    sites: ClassVar[tuple[str, ...]] = ("conv1", "conv2", "conv3", "fc1", "fc2", "z")

    kind: Literal["small-encoder"]
    """Three convolutions and three linear layers, with a decision and a confidence head."""
    channels: int = Field(32, ge=1, le=512)
    """Channels in each convolution."""
    latent: int = Field(100, ge=1, le=4096)
    """Units in z, the layer that the heads read."""


class Training(Spec):
    objective: Literal["confidence"]
    """Cross-entropy of the decision, plus that of confidence against being right."""
    epochs: int = Field(ge=0, le=1000)
    """Passes over the training images; 0 leaves the networks untrained."""
    batch_size: int = Field(ge=2, le=512)
    """Images in a step."""
    learning_rate: float = Field(gt=0, le=1)
    """Adam's learning rate."""


class Recipe(Spec):
    stimuli: Stimuli
    model: Model
    training: Training
