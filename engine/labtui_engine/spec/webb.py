"""The settings of the protocols in `studies.webb`."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from labtui_engine.errors import InputError
from labtui_engine.spec.base import Spec
from labtui_engine.spec.recipe import Contrast, Contrasts, ImageRecipe, NoiseSD, NoiseSDs
from labtui_engine.spec.settings import (
    SEARCH,
    Accuracy,
    LesionSettings,
    Sampled,
    Settings,
    Trials,
    dotted,
)

ByCondition = Annotated[tuple[float, ...], Field(min_length=5, max_length=5)]


class MatchedSettings(Sampled):
    """A low and a high condition of positive evidence, at one accuracy."""

    accuracy: Accuracy
    """What both conditions are calibrated to."""
    noises: NoiseSDs
    """SD of the pixel noise in the low and the high condition."""
    contrasts: Contrasts | None = None
    """If these are given, the search is for the contrast of a superimposed distractor."""
    blend: Literal["maximum", "sum"] = "maximum"
    """How a distractor is superimposed."""
    brightest: float = Field(1, gt=0, le=1)
    """The highest contrast that the search tries."""

    def stored_trials(self, networks: int) -> int:
        return 2 * self.trials_each(networks)

    def passes(self, networks: int) -> int:
        return (SEARCH + 1) * self.stored_trials(networks)


class BiasSettings(MatchedSettings):
    quantities: ClassVar = (
        *dotted("low high change", "accuracy confidence opt_out resolution"),
        *dotted("low high", "contrast"),
        *dotted("miss clean", "accuracy"),
    )
    cohort_quantities: ClassVar = (*quantities, *dotted("extra times", "confidence"))

    def needs_pair(self) -> bool:
        return self.contrasts is not None


class Behaviour(Spec):
    d_prime: ByCondition
    """In five conditions; the contrasts are calibrated to these."""
    meta_d: ByCondition
    """Over both responses."""
    meta_d_s1: ByCondition
    """For S1 responses."""
    meta_d_s2: ByCondition
    """For S2 responses."""


class DissociationSettings(Sampled):
    quantities: ClassVar = (
        *dotted("fitted noiseless", "s1_slope s2_slope first_gap last_gap"),
        *dotted("fitted", "noise rms_error"),
        *dotted("contrast", "1 2 3 4 5"),
        *dotted("largest_miss", "d_prime detection_theory"),
    )

    noise: NoiseSD
    """SD of the pixel noise."""
    contrasts: Annotated[tuple[Contrast, ...], Field(min_length=5, max_length=5)] | None = None
    """Of S2, in place of a search for the human d'. S1 has the middle one."""
    human: Behaviour
    rule: Literal["balance", "congruent"] = "balance"
    """The evidence behind the confidence of the detection-theory observer."""

    def stored_trials(self, networks: int) -> int:
        return 5 * self.trials_each(networks)

    def passes(self, networks: int) -> int:
        return (1 if self.contrasts else SEARCH + 1) * self.stored_trials(networks)


class LatentSettings(Settings):
    cohort_quantities: ClassVar = ("ratio", "angle", "change.angle")
    quantities: ClassVar = ("ratio", "angle", *dotted("bias", "stated round parallel"))
    objectives: ClassVar = ("reconstruction",)

    ratio: float = Field(ge=1, le=100)
    """Of the major to the minor variance, in the idealised latent space."""
    angle: float = Field(ge=0, le=180)
    """Degrees between the major axes there."""


class Grid(Spec):
    steps: int = Field(ge=2, le=100)
    """Contrasts from 0.1 to 1 for each of two superimposed images."""
    noise: NoiseSD
    """SD of the pixel noise."""
    cell_trials: Trials
    """Trials for each network and pair of contrasts."""

    @property
    def passes(self) -> int:
        return self.steps**2 * self.cell_trials


class EvidenceSpaceSettings(Settings):
    quantities: ClassVar = (
        *dotted("r2", "balance congruent ideal ceiling ceiling_with_self"),
        *dotted("gap", "ideal_congruent congruent_balance ceiling_ideal accuracy"),
    )
    cohort_quantities: ClassVar = ()

    grid: Grid

    def check_cohorts(self, further: list[ImageRecipe]) -> None:
        if [recipe.training.objective for recipe in further] != ["reconstruction"]:
            raise InputError("this protocol needs one further cohort, of autoencoders; add it")

    def passes(self, networks: int) -> int:
        return self.grid.passes


class RegimeSettings(Sampled):
    quantities: ClassVar = dotted("comparisons", "higher reliably_lower")
    cohort_quantities: ClassVar = ()

    def check_cohorts(self, further: list[ImageRecipe]) -> None:
        if not further:
            raise InputError("this protocol compares cohorts; add a table of them")

    def stored_trials(self, networks: int) -> int:
        return 4 * self.trials_each(networks)


_PLANE = (
    "variance",
    *dotted("pc1 pc2", "accuracy r2"),
    *("pc2.roc_area", "rectified.r2", "signed.r2"),
)


class GeometrySettings(MatchedSettings):
    quantities: ClassVar = (
        *_PLANE,
        *dotted("change", "accuracy confidence pc1_size pc2 output separation spread"),
        *("miss.accuracy", "contrast.spread"),
    )
    objectives: ClassVar = ("confidence",)

    fewest_units: ClassVar = 2

    d_primes: tuple[float, float, float]
    """Of the first, middle and last conditions of the dissociation."""
    grid: Grid

    def passes(self, networks: int) -> int:
        return super().passes(networks) * 5 // 2 + self.grid.passes


class UnitSettings(Sampled):
    quantities: ClassVar = (*_PLANE, *dotted("share", "both_types ordered"))
    objectives: ClassVar = ("reward",)
    fewest_units: ClassVar = 2

    selectivity: float = Field(0.5, ge=0, le=1)
    """The difference in R2 from which a unit counts as coding one thing."""

    def passes(self, networks: int) -> int:
        return self.trials_each(networks)


class DecodingSettings(Sampled):
    quantities: ClassVar = (
        *dotted("whole z", "choice_gap confidence_gap interaction"),
        *("whole.half_gap_margin", "extra.interaction", "contrast"),
    )
    objectives: ClassVar = ("confidence",)

    accuracy: Accuracy
    """What the contrast is calibrated to."""
    noise: NoiseSD
    """SD of the pixel noise."""
    decoder_steps: int = Field(ge=0, le=1_000_000)
    """Batches of 32 training images that each decoder learns from."""
    confident: Accuracy = 0.75
    """Confidence above this counts as high."""

    def passes(self, networks: int) -> int:
        return (SEARCH + 1) * self.trials_each(networks) + 32 * self.decoder_steps


class Stimulation(LesionSettings):
    lesions: tuple[str, ...] = Field(min_length=1, max_length=200)
    """Conditions to set beside the intact network, mildest first. Claims are about the last."""

    @property
    def claimed(self) -> str:
        return self.lesions[-1]


class EarlyNoiseSettings(Stimulation):
    quantities: ClassVar = (
        *LesionSettings.quantities,
        *("weakest.d_prime", "faintest.confidence", "matched.confidence"),
    )

    contrasts: tuple[Contrast, ...] = Field(min_length=2, max_length=100)
    """Contrasts of the test images."""


class Reference(Spec):
    noises: tuple[NoiseSD, ...] = Field(min_length=6, max_length=6)
    """SDs of the noise that a detection-theory observer's choice and confidence share."""
    d_prime: tuple[float, ...] = Field(min_length=6, max_length=6)
    """What its d' should be."""
    meta_d: tuple[float, ...] = Field(min_length=6, max_length=6)
    """What its meta-d' should be."""


class LateNoiseSettings(Stimulation):
    quantities: ClassVar = (*LesionSettings.quantities, "excess_loss", "largest_miss")

    theory: Reference


class PartialLossSettings(LesionSettings):
    quantities: ClassVar = (*LesionSettings.quantities, *dotted("nearest", "m_ratio d_prime"))

    m_ratio: float
    """Claims are about the lesion whose M-ratio is nearest to this."""
