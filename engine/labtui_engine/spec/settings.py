"""What each protocol can be told. Settings act at test time, so they never retrain a cohort."""

from itertools import product
from typing import Annotated, Any, ClassVar, Literal, Self, get_args

from pydantic import Field, field_validator, model_validator

from labtui_engine.errors import InputError
from labtui_engine.spec.base import Spec
from labtui_engine.spec.lesion import SEVERITIES, Condition, Lesion, label, parse_condition
from labtui_engine.spec.patterns import PatternRecipe
from labtui_engine.spec.recipe import Contrast, ImageRecipe, NoiseSD, Objective, Recipe

Cut = Literal["median", "own"]
FEWEST_TRIALS = 20
SEARCH = 8
"""About how many passes a calibration takes."""
Accuracy = Annotated[float, Field(gt=0, lt=1)]
Trials = Annotated[int, Field(ge=FEWEST_TRIALS, le=1_000_000)]


def dotted(*parts: str) -> tuple[str, ...]:
    """Every name with one word of each part."""
    return tuple(map(".".join, product(*map(str.split, parts))))


class Settings(Spec):
    quantities: ClassVar[tuple[str, ...]] = ()
    """What the protocol measures for claims."""
    cohort_quantities: ClassVar[tuple[str, ...] | None] = None
    """The same for each further cohort, after its name. None if it tests only one."""
    recipes: ClassVar[tuple[type[Recipe], ...]] = (ImageRecipe,)
    objectives: ClassVar[tuple[Objective, ...]] = get_args(Objective)
    """With `recipes`, the networks that it can test."""
    fewest_units: ClassVar[int] = 1

    def needs_pair(self) -> bool:
        """Whether the networks must have learned just two classes."""
        return True

    def check_recipe(self, recipe: Recipe) -> None:
        if type(recipe) not in self.recipes:
            raise InputError("this protocol cannot test such networks; extend another preset")
        if isinstance(recipe, ImageRecipe):
            if recipe.training.objective not in self.objectives:
                needed = " or ".join(self.objectives)
                raise InputError(f"this protocol needs the objective {needed}")
            if self.needs_pair() and recipe.stimuli.classes != "pair":
                raise InputError("this protocol needs two classes; set classes=pair")
            if recipe.model.latent < self.fewest_units:
                raise InputError(f"this protocol needs a latent of {self.fewest_units} or more")
        for lesion in (lesion for condition in self.conditions() for lesion in condition):
            if lesion.site not in recipe.sites + (recipe.own.inner_sites if recipe.own else ()):
                sites = ", ".join(recipe.sites)
                raise InputError(f"no site {lesion.site!r} in this model; choose from {sites}")

    def check_cohorts(self, further: list[Any]) -> None:
        if further and self.cohort_quantities is None:
            raise InputError("this protocol tests one cohort; remove the table of cohorts")

    def conditions(self) -> list[Condition]:
        """The lesions that the settings name."""
        return []

    def stored_trials(self, networks: int) -> int:
        """Rows that each of so many networks adds to the run's trials."""
        return 0

    def passes(self, networks: int) -> int:
        """About how many images go through each of them."""
        return self.stored_trials(networks)


class Sampled(Settings):
    trials: Trials
    """Trials for each network and condition."""
    pooled_trials: int = Field(0, ge=0, le=1_000_000)
    """Few networks get more trials each, so that a condition has this many in all."""

    def trials_each(self, networks: int) -> int:
        return max(self.trials, -(-self.pooled_trials // networks))


class Probe(Settings):
    recipes: ClassVar = (ImageRecipe, PatternRecipe)

    noise: NoiseSD
    """SD of the pixel noise at test; for a drawn pattern, the noise of its recipe."""
    trials: int = Field(ge=FEWEST_TRIALS, le=1_000_000)
    """Trials for each network and lesion, spread evenly over the contrasts."""
    cut: Cut = "median"
    """Decide at the median of each condition's evidence, or at the network's own cut."""
    ratings: int = Field(4, ge=2, le=20)
    """Confidence is cut at quantiles into this many ratings."""

    def needs_pair(self) -> bool:
        return False

    def check_recipe(self, recipe: Recipe) -> None:
        super().check_recipe(recipe)
        if isinstance(recipe, PatternRecipe):
            recipe.stimuli.check_shown(self.faintest, self.noise)

    @property
    def faintest(self) -> float:
        raise NotImplementedError


class Lesioning(Settings):
    lesions: tuple[str, ...] = Field(min_length=1, max_length=200)
    """Conditions to set beside the intact network. Claims are about the first."""

    @field_validator("lesions")
    @classmethod
    def _canonical(cls, lesions: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(str(label(parse_condition(text))) for text in lesions))

    def conditions(self) -> list[Condition]:
        return [parse_condition(text) for text in self.lesions]


class LesionSettings(Lesioning, Probe):
    measures: ClassVar = ("d_prime", "meta_d", "m_ratio", "confidence", "roc_area")
    quantities: ClassVar = dotted("intact lesioned change retained", " ".join(measures))

    contrasts: tuple[Contrast, ...] = Field(min_length=1, max_length=100)
    """Contrasts of the test images."""

    @field_validator("contrasts")
    @classmethod
    def _rising(cls, contrasts: tuple[float, ...]) -> tuple[float, ...]:
        return tuple(sorted(set(contrasts)))

    @model_validator(mode="after")
    def _enough_trials(self) -> Self:
        if self.trials < (fewest := FEWEST_TRIALS * len(self.contrasts)):
            raise ValueError(f"{self.trials} trials is too few for the contrasts; use {fewest}")
        return self

    @property
    def faintest(self) -> float:
        return self.contrasts[0]

    @property
    def claimed(self) -> str:
        """The lesion that claims are about."""
        return self.lesions[0]

    def stored_trials(self, networks: int) -> int:
        return self.trials * (len(self.lesions) + 1)


class AtlasSettings(Probe):
    trials: int = Field(ge=FEWEST_TRIALS, le=50_000)
    """Trials for each network and lesion."""
    contrast: Contrast
    """Contrast of the test images."""
    intact: float | None = Field(None, gt=0)
    """In place of a contrast, the d' that the intact networks should have."""
    like: (
        tuple[Annotated[float, Field(ge=0, le=5)], Annotated[float, Field(ge=-5, le=5)]] | None
    ) = None
    """An observer's d' and meta-d', to rank the lesions by."""
    observer_trials: int = Field(400, ge=FEWEST_TRIALS, le=10**7)
    """Trials behind that observer's values."""

    @property
    def faintest(self) -> float:
        return self.contrast

    def grid(self, sites: tuple[str, ...]) -> list[Lesion]:
        return [
            parse_condition(f"{site}:{kind}={severity}")[0]
            for kind, severities in SEVERITIES.items()
            for severity in severities
            for site in sites
        ]

    def passes(self, networks: int) -> int:
        return self.trials * 25  # lesions late in the network cost little
