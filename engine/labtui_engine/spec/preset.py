"""A preset at one scale: what to train, how to test it, and what the paper claims."""

import math
import re
from functools import cache
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import AfterValidator, Field, create_model, model_validator

from labtui_engine.errors import InputError, unknown
from labtui_engine.spec import architectures, wagering
from labtui_engine.spec.base import Spec, validate
from labtui_engine.spec.claims import Claim
from labtui_engine.spec.documents import flattened, merged
from labtui_engine.spec.lesion import parse_condition
from labtui_engine.spec.own import OwnModel
from labtui_engine.spec.patterns import PatternRecipe
from labtui_engine.spec.protocols import settings_of
from labtui_engine.spec.recipe import ImageRecipe, Recipe
from labtui_engine.spec.settings import LesionSettings, Settings

Scale = Literal["quick", "paper"]
MOST_TRIALS = 50_000_000
_TELLING_KEYS: dict[str, type[Recipe]] = {
    architectures.KEY: PatternRecipe,
    "recipe.model.kind": ImageRecipe,
    "recipe.stimuli.positions": wagering.BlindsightRecipe,
    "recipe.stimuli.sampling": wagering.GrammarRecipe,
    "recipe.stimuli.win_chances": wagering.IowaRecipe,
}
"""A key that only one kind of recipe has."""


def _one_word(name: str) -> str:
    if not re.fullmatch(r"[\w-]+", name):
        raise ValueError(f"{name!r} cannot name a cohort; use letters, digits and hyphens")
    return name


Name = Annotated[str, AfterValidator(_one_word)]


class Variation(Spec):
    """A further cohort, by how it differs from the first."""

    share: float = Field(1, gt=0, le=1)
    """Its size, as a share of `networks`."""
    inherits: bool = True
    """Otherwise its recipe is whole, and takes nothing from the first cohort's."""
    recipe: dict[str, Any] = {}
    settings: dict[str, Any] = {}


class Arm(NamedTuple):
    """One of a preset's cohorts, and how it is tested."""

    name: str
    recipe: Recipe
    settings: Settings
    networks: int


class Preset(Spec):
    title: str
    summary: str = ""
    citation: str = ""
    departures: tuple[str, ...] = ()
    """Where the preset follows something other than the paper's text, and why."""
    notes: tuple[str, ...] = ()
    """Shown above the result."""
    variant: str | None = None
    """A word for a version that is no replication, such as a much smaller model."""
    protocol: str
    """The module of `labtui_engine.studies` that tests the cohort."""
    networks: int = Field(ge=1, le=10_000)
    """Networks in the cohort."""
    fewest_networks: int = 1
    """With fewer, every verdict is inconclusive."""
    cohort: Name = "standard"
    """What tables call it."""
    recipe: Recipe
    settings: Settings
    cohorts: dict[Name, Variation] = Field({}, max_length=20)
    variants: bool = False
    """Each cohort is a variant of the study, and every claim is judged on each."""
    published: dict[str, float] = {}
    """The paper's values of quantities, to show beside ours."""
    claims: tuple[Claim, ...] = ()

    def arms(self) -> list[Arm]:
        arms = [Arm(self.cohort, self.recipe, self.settings, self.networks)]
        for name, variation in self.cohorts.items():
            try:
                inherited = self.recipe.model_dump() if variation.inherits else {}
                recipe = validate(type(self.recipe), merged(inherited, variation.recipe))
                settings = merged(self.settings.model_dump(), variation.settings)
                # Two at least, where the first has two, since one network gives no interval.
                size = max(math.ceil(self.networks * variation.share - 1e-9), min(self.networks, 2))
                arms.append(Arm(name, recipe, validate(type(self.settings), settings), size))
            except InputError as error:
                raise InputError(f"cohort {name}: {error}") from None
        return arms

    @property
    def own(self) -> OwnModel | None:
        """The user's encoder, if any of the cohorts has one."""
        return next((arm.recipe.own for arm in self.arms() if arm.recipe.own), None)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.cohort in self.cohorts:
            raise InputError(f"two cohorts are called {self.cohort}; rename one")
        arms = self.arms()
        self.settings.check_cohorts([arm.recipe for arm in arms[1:]])
        for arm in arms:
            arm.settings.check_recipe(arm.recipe)

        further = self.settings.cohort_quantities or ()
        known = [*self.settings.quantities, *(f"{c}.{q}" for c in self.cohorts for q in further)]
        checked = [check.quantity for c in self.claims for check in (*c.checks, *c.given)]
        known = list(self.settings.quantities) if self.variants else known  # which go for each
        for quantity in [*checked, *self.published]:
            if quantity not in known:
                raise unknown("quantity", quantity, known)

        for claim in (claim for claim in self.claims if claim.lesion):
            lesions = self.settings.conditions()
            if (
                not isinstance(self.settings, LesionSettings)
                or parse_condition(str(claim.lesion)) not in lesions
            ):
                raise InputError(f"{claim.id} is about {claim.lesion}; add that to more_lesions")
            for check in (*claim.checks, *claim.given):
                if check.quantity not in LesionSettings.quantities:
                    raise unknown("quantity", check.quantity, LesionSettings.quantities)

        trials = sum(arm.networks * arm.settings.stored_trials(arm.networks) for arm in arms)
        if trials > MOST_TRIALS:
            raise InputError(
                f"{trials:,} trials is past the limit of {MOST_TRIALS:,} for one run; "
                "use fewer networks, lesions or trials"
            )
        return self


def schema(document: dict[str, Any]) -> type[Preset]:
    """The kind of preset that a document's protocol calls for."""
    settings, keys = settings_of(str(document.get("protocol", ""))), flattened(document)
    told = (kind for key, kind in _TELLING_KEYS.items() if key in keys)
    return _with_parts(next(told, settings.recipes[0]), settings)


@cache
def _with_parts(recipe: type[Recipe], settings: type[Settings]) -> type[Preset]:
    default = ... if recipe.model_fields else recipe()
    return create_model(
        "Preset", __base__=Preset, recipe=(recipe, default), settings=(settings, ...)
    )


def parse_preset(document: dict[str, Any]) -> Preset:
    return validate(schema(document), document)
