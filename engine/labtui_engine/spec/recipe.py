"""A recipe: all that decides a network's weights.

Cohorts are stored under a hash of the fields that differ from their defaults,
so a new field needs a default, and a default never changes.
"""

from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from labtui_engine.errors import unknown
from labtui_engine.paths import typed_path
from labtui_engine.spec.base import Spec
from labtui_engine.spec.own import OwnModel

Contrast = Annotated[float, Field(ge=0, le=1)]
NoiseSD = Annotated[float, Field(ge=0, le=100)]
Objective = Literal["confidence", "decision", "reward", "reconstruction"]
DATA_SETS = ("mnist", "mnist-5k", "gabor", "cifar10")


def ordered(bounds: tuple[float, float]) -> tuple[float, float]:
    if bounds[0] > bounds[1]:
        raise ValueError(f"{list(bounds)} runs backwards; put the lower end first")
    return bounds


Contrasts = Annotated[tuple[Contrast, Contrast], AfterValidator(ordered)]
NoiseSDs = Annotated[tuple[NoiseSD, NoiseSD], AfterValidator(ordered)]


class Recipe(Spec):
    """What every kind of recipe has. One with nothing more is for simulated observers."""

    uses_gpu: ClassVar = True

    @property
    def data(self) -> str:
        return "simulated"

    @property
    def kind(self) -> str:
        """Of network, in a word."""
        return "none"

    @property
    def sites(self) -> tuple[str, ...]:
        return ()

    @property
    def own(self) -> OwnModel | None:
        """The user's encoder, if it takes the place of ours."""
        return None

    @property
    def lesion_check(self) -> dict[str, Any]:
        """The stimuli to test lesions on, for a preset that names none."""
        return {}


class Stimuli(Spec):
    data: str
    """mnist, mnist-5k (installed with labtui), gabor, cifar10, or a path to folders of images."""
    contrast: Contrasts
    """Range of the contrast in training, drawn for each image."""
    noise: NoiseSDs
    """Range of the SD of the pixel noise in training, drawn for each image."""
    noise_ratio: float | None = Field(None, gt=0, le=100)
    """In place of that range, the noise is this multiple of the contrast."""
    classes: Literal["pair", "all"] = "pair"
    """Learn a pair of the classes, or all of them."""
    pair: tuple[Annotated[int, Field(ge=0)], Annotated[int, Field(ge=0)]] | None = None
    """S1 and S2, counted from 0. Otherwise each network draws its own."""
    augment: bool = False
    """Shift training images by up to 4 pixels, and mirror half of them."""

    @field_validator("data")
    @classmethod
    def _name_or_path(cls, data: str) -> str:
        if data in DATA_SETS:
            return data
        if "/" not in data and not (data and Path(data).exists()):
            raise unknown("data set or folder", data, DATA_SETS)
        return str(typed_path(data).absolute())

    @field_validator("pair")
    @classmethod
    def _distinct(cls, pair: tuple[int, int] | None) -> tuple[int, int] | None:
        if pair and pair[0] == pair[1]:
            raise ValueError(f"{list(pair)} is one class twice; give two")
        return pair


class Model(Spec):
    kind: Literal["small-encoder", "resnet"]
    """small-encoder: three convolutions and three linear layers. resnet: three stacks."""
    channels: int = Field(32, ge=1, le=512)
    """Channels in each convolution; in a ResNet, in the first stack."""
    latent: int = Field(100, ge=1, le=4096)
    """Units in z, the layer that the heads read."""
    blocks: int = Field(9, ge=1, le=50)
    """Residual blocks in each stack of a ResNet."""
    own: OwnModel | None = None


class Training(Spec):
    objective: Objective
    """decision: only decide. confidence: and predict being right. reward: or opt out. Or a VAE."""
    epochs: int = Field(ge=0, le=1000)
    """Passes over the training images; 0 leaves the networks untrained."""
    batch_size: int = Field(ge=2, le=512)
    """Images in a step."""
    learning_rate: float = Field(gt=0, le=1)
    """With sgd it falls tenfold at half, and again at three quarters, of the training."""
    optimiser: Literal["adam", "sgd", "rmsprop"] = "adam"
    """sgd has a momentum of 0.9, and rmsprop a decay of 0.9."""
    weight_decay: float = Field(0, ge=0, le=1)
    """The L2 penalty on every weight."""


class ImageRecipe(Recipe):
    """Networks that learn from the images of a data set, dimmed and in noise."""

    stimuli: Stimuli
    model: Model
    training: Training

    @property
    def data(self) -> str:
        return self.stimuli.data

    @property
    def kind(self) -> str:
        return "own" if self.own else self.model.kind

    @property
    def own(self) -> OwnModel | None:
        return self.model.own

    @property
    def sites(self) -> tuple[str, ...]:
        if self.own:
            return self.own.sites
        if self.model.kind == "resnet":
            return ("conv1", "stack1", "stack2", "stack3", "z")
        return ("conv1", "conv2", "conv3", "fc1", "fc2", "z")

    @property
    def lesion_check(self) -> dict[str, Any]:
        return {"contrasts": (0.3, 0.5, 0.7), "noise": self.stimuli.noise[1]}

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        objective = self.training.objective
        if objective != "confidence" and self.stimuli.classes == "all":
            raise ValueError(f"the objective {objective} needs two classes; set classes=pair")
        if objective == "reconstruction" and self.own:
            raise ValueError("an autoencoder cannot have your own encoder; choose another preset")
        if objective == "reconstruction" and self.model != self.model.model_copy(
            update={"kind": "small-encoder", "latent": 2}
        ):
            raise ValueError("the ideal observer reads a plane; set kind=small-encoder, latent=2")
        return self
