"""A preset at one scale: what to train, how to test it, and what the paper claims."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from labtui_engine.errors import InputError, unknown
from labtui_engine.spec.base import Spec, validate
from labtui_engine.spec.claims import Claim
from labtui_engine.spec.recipe import Recipe
from labtui_engine.spec.settings import AtlasSettings, LesionSettings, Settings

Scale = Literal["quick", "paper"]
MOST_TRIALS = 50_000_000


class Preset(Spec):
    title: str
    summary: str = ""
    citation: str = ""
    departures: tuple[str, ...] = ()
    """Where the preset follows something other than the paper's text, and why."""
    protocol: str
    """The module of `labtui_engine.studies` that tests the cohort."""
    networks: int = Field(ge=1, le=10_000)
    """Networks in the cohort."""
    recipe: Recipe
    settings: Settings
    claims: tuple[Claim, ...] = ()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        sites = self.recipe.model.sites
        for condition in self.settings.conditions():
            for lesion in condition:
                if lesion.site not in sites:
                    raise InputError(
                        f"no site {lesion.site!r} in this model; choose from {', '.join(sites)}"
                    )
        for claim in self.claims:
            for check in claim.checks:
                if check.quantity not in self.settings.quantities:
                    raise unknown("quantity", check.quantity, self.settings.quantities)
        if (trials := self.networks * self.settings.stored_trials()) > MOST_TRIALS:
            raise InputError(
                f"{trials:,} trials is past the limit of {MOST_TRIALS:,} for one run; "
                "use fewer networks, lesions or trials"
            )
        return self


class LesionPreset(Preset):
    settings: LesionSettings


class AtlasPreset(Preset):
    settings: AtlasSettings


PROTOCOLS: dict[str, type[Preset]] = {"lesion": LesionPreset, "atlas": AtlasPreset}


def schema(document: dict[str, Any]) -> type[Preset]:
    """The kind of preset that a document's protocol calls for."""
    protocol = str(document.get("protocol", ""))
    if protocol not in PROTOCOLS:
        raise unknown("protocol", protocol, PROTOCOLS)
    return PROTOCOLS[protocol]


def parse_preset(document: dict[str, Any]) -> Preset:
    return validate(schema(document), document)
