"""The recipes of Shekhar & Rahnev (2024): ordinary classifiers of drawn patterns."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from labtui_engine.errors import InputError
from labtui_engine.paths import typed_path
from labtui_engine.spec.base import Spec
from labtui_engine.spec.own import OwnModel
from labtui_engine.spec.recipe import Contrasts, NoiseSD, NoiseSDs, Recipe, Training, ordered

Architecture = Literal["cnn", "resnet50", "vgg19"]
Pattern = Literal["gabor-array", "gratings", "noisy-gabor", "colour-array"]
Degrees = Annotated[float, Field(ge=0, le=45)]

_SITES = {
    "cnn": ("conv1", "conv2", "z"),
    "resnet50": ("stem", "layer1", "layer2", "layer3", "layer4", "z"),
    "vgg19": ("block1", "block2", "block3", "block4", "block5", "z"),
}
_CONVOLUTIONS = {"resnet50": 48, "vgg19": 16}  # that can be unfrozen
_LESION_CHECKS = {
    "gabor-array": ((0.2, 0.4, 0.8), 10.0),
    "gratings": ((0.42, 0.44, 0.48), 0.4),
    "noisy-gabor": ((0.1, 0.15, 0.25), 0.5),
    "colour-array": ((0.01, 0.02, 0.04), 0.7),
}


def _refuse(part: Spec, keys: tuple[str, ...], user: str) -> None:
    for key in keys:
        if key in part.model_dump(exclude_defaults=True):
            raise ValueError(f"{key} does not apply to {user}; leave it out")


class Patterns(Spec):
    """A pattern's `noise` is whatever makes it harder, and its `contrast` makes it easier."""

    data: Pattern
    """What is drawn."""
    contrast: Contrasts
    """Range in training. For colours, how far their mean lies from purple."""
    noise: NoiseSDs
    """Range of the tilts' SD, the weaker grating's contrast, the pixel SD, or the colours' span."""
    tilt: Annotated[tuple[Degrees, Degrees], AfterValidator(ordered)] = (45, 45)
    """Range of the tilt's size. Gratings are tested at its upper end."""
    pixel_noise: NoiseSD = 0
    """SD of pixel noise that is the same in every condition."""
    period: float = Field(10, ge=2, le=100)
    """Of the stripes, in pixels of the full size."""
    envelope: float = Field(10, ge=1, le=100)
    """SD of a Gabor's window, in those pixels."""
    zoom: float = Field(1, ge=0.3, le=2)
    """Multiplies every length and pixel SD, as resampling would. At 1 a side is 90 or 100."""
    images: int = Field(ge=2, le=50_000)
    """In the training set, which is drawn once, noise included, for all networks."""
    validation_images: int = Field(1000, ge=2, le=10_000)
    """Drawn likewise, and tested after each epoch."""

    @property
    def side(self) -> int:
        return 3 * round(30 * self.zoom) if "array" in self.data else round(100 * self.zoom)

    @property
    def colours(self) -> int:
        return 3 if self.data == "colour-array" else 1

    def check_shown(self, contrast: float, noise: float) -> None:
        if self.data == "gratings" and contrast < noise:
            raise InputError(
                f"the dominant grating's contrast, {contrast:g}, is below the other's, "
                f"{noise:.3g}; raise the contrasts, or lower the noise"
            )

    @model_validator(mode="after")
    def _all_used(self) -> Self:
        unused = {"colour-array": ("tilt", "period", "envelope"), "gratings": ("envelope",)}
        _refuse(self, unused.get(self.data, ()), self.data)
        return self


class Convnet(Spec):
    architecture: Architecture
    """cnn has four layers. resnet50 and vgg19 start from ImageNet, and need the extra `deep`."""
    channels: int = Field(32, ge=1, le=256)
    """Of the CNN's first convolution; its second has twice as many."""
    latent: int = Field(64, ge=1, le=4096)
    """Units in the CNN's hidden layer, z."""
    unfrozen: int = Field(0, ge=0)
    """Convolutions of a deep network that are fine-tuned, counted from its top."""
    white: float = Field(1, gt=0, le=1000)
    """The value that a deep network is shown as white; 0 is mid grey, and nothing is clipped."""
    weights: str | None = None
    """A safetensors file of a deep network's ImageNet weights, in place of a download."""
    own: OwnModel | None = None

    @property
    def is_pretrained(self) -> bool:
        return self.architecture != "cnn"

    @field_validator("weights")
    @classmethod
    def _absolute(cls, weights: str | None) -> str | None:
        return str(typed_path(weights).absolute()) if weights else None

    @model_validator(mode="after")
    def _fits_architecture(self) -> Self:
        unused = (
            ("own", "channels", "latent")
            if self.is_pretrained
            else ("unfrozen", "white", "weights")
        )
        _refuse(self, unused, self.architecture)
        if self.unfrozen > (most := _CONVOLUTIONS.get(self.architecture, 0)):
            raise ValueError(f"unfrozen is {self.unfrozen}; {self.architecture} allows {most}")
        return self


class Schedule(Training):
    objective: Literal["decision"] = "decision"
    """These networks only decide; their confidence is that decision's probability."""
    patience: int | None = Field(None, ge=1)
    """Stop after this many epochs in which the validation loss sets no new low."""
    frozen_epochs: int = Field(0, ge=0, le=1000)
    """Before those epochs, a deep network's head learns alone for this many, with Adam."""
    frozen_rate: float = Field(1e-3, gt=0, le=1)
    """The learning rate of that stage."""


class PatternRecipe(Recipe):
    stimuli: Patterns
    model: Convnet
    training: Schedule

    @property
    def data(self) -> str:
        return self.stimuli.data

    @property
    def kind(self) -> str:
        return "own" if self.own else self.model.architecture

    @property
    def own(self) -> OwnModel | None:
        return self.model.own

    @property
    def sites(self) -> tuple[str, ...]:
        return self.own.sites if self.own else _SITES[self.model.architecture]

    @property
    def lesion_check(self) -> dict[str, Any]:
        return dict(zip(("contrasts", "noise"), _LESION_CHECKS[self.stimuli.data], strict=True))

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        stimuli = self.stimuli
        if not self.model.is_pretrained:
            _refuse(self.training, ("frozen_epochs", "frozen_rate"), self.kind)
        if stimuli.period * stimuli.zoom < 2:
            raise ValueError("stripes need a period of 2 pixels or more; raise period or zoom")
        if self.model.is_pretrained and stimuli.side < 32:
            raise ValueError(f"{stimuli.side} pixels is too few for a deep network; raise zoom")
        if stimuli.images < self.training.batch_size:
            raise ValueError(f"{stimuli.images} images fill no batch; lower the batch_size")
        return self
