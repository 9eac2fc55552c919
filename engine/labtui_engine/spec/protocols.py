"""Each protocol's settings, known without loading the protocol, which needs torch."""

from functools import cache
from typing import Any, ClassVar

from pydantic import create_model

from labtui_engine.errors import unknown
from labtui_engine.spec import pasquali, shekhar, webb
from labtui_engine.spec.patterns import PatternRecipe
from labtui_engine.spec.recipe import ImageRecipe
from labtui_engine.spec.settings import AtlasSettings, LesionSettings, Sampled, Settings
from labtui_engine.spec.sources import built_in, read_document

_CLASSES: dict[str, type[Settings]] = {
    "lesion": LesionSettings,
    "atlas": AtlasSettings,
    "pasquali.blindsight": pasquali.BlindsightSettings,
    "pasquali.grammar": pasquali.GrammarSettings,
    "pasquali.iowa": pasquali.IowaSettings,
    "pasquali.lesion": pasquali.WagerLesionSettings,
    "shekhar.base_rate": shekhar.BaseRateSettings,
    "shekhar.crossover": shekhar.CrossoverSettings,
    "shekhar.energy": shekhar.EnergySettings,
    "shekhar.features": shekhar.FeatureSettings,
    "webb.bias": webb.BiasSettings,
    "webb.decoding": webb.DecodingSettings,
    "webb.dissociation": webb.DissociationSettings,
    "webb.early_noise": webb.EarlyNoiseSettings,
    "webb.evidence_space": webb.EvidenceSpaceSettings,
    "webb.geometry": webb.GeometrySettings,
    "webb.late_noise": webb.LateNoiseSettings,
    "webb.latent": webb.LatentSettings,
    "webb.partial_loss": webb.PartialLossSettings,
    "webb.regimes": webb.RegimeSettings,
    "webb.units": webb.UnitSettings,
}
"""For the protocols whose settings have bounds, help or checks of their own."""


@cache
def settings_of(protocol: str) -> type[Settings]:
    if protocol in _CLASSES:
        return _CLASSES[protocol]
    documents = [read_document(path) for path in built_in().values()]
    if naming := [document for document in documents if document.get("protocol") == protocol]:
        return _declared_by(naming)
    known = [*_CLASSES, *(each["protocol"] for each in documents if "protocol" in each)]
    raise unknown("protocol", protocol, dict.fromkeys(known))


def _declared_by(presets: list[dict[str, Any]]) -> type[Settings]:
    """The keys that these presets set, and the quantities that they check or publish."""
    claims = [claim for preset in presets for claim in preset.get("claims", ())]
    named = [c["quantity"] for claim in claims for c in (*claim["checks"], *claim.get("given", ()))]
    named += [quantity for preset in presets for quantity in preset.get("published", ())]

    class Declared(Sampled):
        quantities: ClassVar = tuple(dict.fromkeys(named))
        recipes: ClassVar = (ImageRecipe, PatternRecipe)

        def stored_trials(self, networks: int) -> int:
            return self.trials_each(networks)

        def __reduce__(self) -> tuple[Any, ...]:
            """For a worker, which cannot import the class by its name."""
            return _rebuilt, (presets[0]["protocol"], self.model_dump())

    keys: dict[str, Any] = {
        key: (_type_of(value), ...)
        for preset in presets
        for key, value in preset.get("settings", {}).items()
        if key not in Sampled.model_fields
    }
    return create_model("Declared", __base__=Declared, **keys)


def _rebuilt(protocol: str, values: dict[str, Any]) -> Settings:
    return settings_of(protocol)(**values)


def _type_of(value: Any) -> Any:
    if isinstance(value, dict):  # a value for each architecture
        return _type_of(next(iter(value.values())))
    if isinstance(value, list):
        kinds = {_type_of(each) for each in value}
        kind = float if kinds == {int, float} else kinds.pop() if len(kinds) == 1 else Any
        return tuple[kind, ...]  # type: ignore[valid-type]
    return type(value)
