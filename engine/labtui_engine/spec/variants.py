"""Telling a verdict on a paper's own method from one on a variant of it."""

from functools import cache

from labtui_engine.spec.architectures import ARCHITECTURES, KEY
from labtui_engine.spec.claims import Claim
from labtui_engine.spec.documents import flattened
from labtui_engine.spec.library import load_document, load_preset
from labtui_engine.spec.preset import Preset
from labtui_engine.spec.settings import LesionSettings
from labtui_engine.spec.sources import built_in


def variant(preset: Preset, scale: str) -> str | None:
    """The preset's own word, and whether it judges claims otherwise than the built-in one."""
    ours = _methods(preset)
    for name, architecture in {_published()[claim] for claim in ours if claim in _published()}:
        document = load_document(name)
        choice = {"architecture": architecture} if _has_choice(document) else {}
        theirs = _methods(load_preset(name, scale, choice))
        if any(theirs.get(claim, method) != method for claim, method in ours.items()):
            return f"{preset.variant}, modified" if preset.variant else "modified"
    return preset.variant


def stated_claims(preset: Preset, of_run: str | None) -> list[tuple[Claim, str | None]]:
    """Each claim to be judged, with its variant. One that no paper makes is the user's `own`."""
    prefixes = {name: f"{name}." for name in preset.cohorts} | {preset.cohort: ""}
    stated: list[tuple[Claim, str | None]] = []
    for claim in preset.claims:
        word = of_run if claim.id in _published() else "own"
        if preset.variants:
            for name, prefix in prefixes.items():
                stated.append((claim.about(name, prefix), f"{name}, {word}" if word else name))
        else:
            stated.append((claim, word))
    return stated


@cache
def _published() -> dict[str, tuple[str, str]]:
    """By claim, its built-in preset and architecture."""
    return {
        claim["id"]: (name, architecture)
        for name in built_in()
        for architecture in ARCHITECTURES[: None if _has_choice(load_document(name)) else 1]
        for claim in load_document(name, overrides={"architecture": architecture})["claims"]
    }


def _has_choice(document: dict[str, object]) -> bool:
    return KEY in flattened(document)


def _methods(preset: Preset) -> dict[str, object]:
    """By claim, all that decides its verdict but the number of networks."""
    arms = []
    for name, recipe, settings, _ in preset.arms():
        if type(settings) is LesionSettings:  # whose further lesions leave the first as it is
            settings = settings.model_copy(update={"lesions": settings.lesions[:1]})
        arms.append((name * preset.variants, recipe.model_dump(), settings.model_dump()))
    return {c.id: (arms, c.checks, c.given, c.lesion, preset.variant) for c in preset.claims}
