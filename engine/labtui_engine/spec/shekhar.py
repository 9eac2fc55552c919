"""The settings of the protocols in `studies.shekhar`."""

from typing import Annotated, ClassVar

from pydantic import AfterValidator, Field

from labtui_engine.spec.patterns import PatternRecipe
from labtui_engine.spec.recipe import Contrast, NoiseSD, Recipe
from labtui_engine.spec.settings import SEARCH, Accuracy, Sampled, Settings, Trials, dotted

LEVELS = ("low", "middle", "high")


def _rising(values: tuple[float, ...]) -> tuple[float, ...]:
    if list(values) != sorted(set(values)):
        raise ValueError(f"{list(values)} should rise")
    return values


def _levels(count: int) -> object:
    return Field(min_length=count, max_length=count)


Rising = AfterValidator(_rising)
Normal = tuple[float, Annotated[float, Field(ge=0)]]


class PatternSettings(Sampled):
    recipes: ClassVar = (PatternRecipe,)

    most_noise: float | None = Field(None, gt=0, le=100)
    """The highest noise that a search tries. Without it, the contrast itself."""


class MatchedEnergy(PatternSettings):
    contrasts: Annotated[tuple[Contrast, ...], _levels(3), Rising]
    """At low, middle and high energy. Each one's noise is then searched for."""
    accuracy: Accuracy
    """What all three levels are calibrated to."""


class EnergySettings(MatchedEnergy):
    quantities: ClassVar = (
        *dotted(
            "low middle high mean change least_step",
            "accuracy confidence separation spread resolution overconfidence scaled scaled_excess",
        ),
        *dotted("low middle high", "noise"),
        *dotted("miss range validation frozen tuning", "accuracy"),
        *("range.separation_per_spread", "sham.share", "networks"),
    )

    def stored_trials(self, networks: int) -> int:
        return 3 * self.trials_each(networks)

    def passes(self, networks: int) -> int:
        return (3 * (SEARCH + 2) + 1) * self.trials_each(networks)


class FeatureSettings(MatchedEnergy):
    quantities: ClassVar = (
        *dotted("contrast variability", "change", "accuracy confidence separation spread"),
        "networks",
    )

    noises: Annotated[tuple[NoiseSD, ...], _levels(3), Rising] | None = None
    """In place of those that match the accuracy."""
    held: tuple[Contrast, NoiseSD] | None = None
    """The contrast while the noise varies, and the reverse. Otherwise the middle ones."""

    def stored_trials(self, networks: int) -> int:
        return 6 * self.trials_each(networks)

    def passes(self, networks: int) -> int:
        return (6 + (0 if self.noises else 3 * SEARCH)) * self.trials_each(networks)


class CrossoverSettings(PatternSettings):
    quantities: ClassVar = ("s1_slope", "s2_slope", "crossover", "change.d_prime", "networks")

    contrasts: Annotated[tuple[Contrast, ...], _levels(5), Rising]
    """Of S2. S1 always has the middle one."""
    d_prime: float = Field(gt=0, le=5)
    """The noise is calibrated to give this in the middle condition."""
    ratings: int = Field(4, ge=2, le=20)
    """Confidence is cut into this many, at quantiles over all five conditions."""

    def stored_trials(self, networks: int) -> int:
        return 5 * self.trials_each(networks)

    def passes(self, networks: int) -> int:
        return (SEARCH + 5) * self.trials_each(networks)


class BaseRateSettings(Settings):
    quantities: ClassVar = (*dotted("low high change", "d_prime bias_index"), "p.bias_index")
    recipes: ClassVar = (Recipe,)

    trials: Trials
    """For each observer, energy and base rate."""
    separation: Normal
    """Its mean and SD over observers at low energy, where the noise has an SD of 1."""
    criterion: Normal
    """Its mean and SD over observers."""
    shift: Normal
    """How far the criterion moves away from the more frequent stimulus: the mean and SD."""
    signal_gain: float = Field(gt=0, le=100)
    """High energy multiplies the separation by this."""
    noise_gain: float = Field(gt=0, le=100)
    """And the SD of the noise by this."""
