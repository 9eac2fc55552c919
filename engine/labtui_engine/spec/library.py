"""Resolving a preset at a scale, with what it extends and with overrides."""

from collections.abc import Mapping
from functools import cache, reduce
from pathlib import Path
from typing import Any, NamedTuple, get_args

import tomli_w

from labtui_engine.errors import InputError, unknown
from labtui_engine.spec.architectures import for_architecture
from labtui_engine.spec.documents import flattened, listed, merged, nested
from labtui_engine.spec.overrides import apply_overrides
from labtui_engine.spec.preset import Preset, Scale, parse_preset
from labtui_engine.spec.recipe import DATA_SETS
from labtui_engine.spec.sources import built_in, find, own_presets, read_document, read_source

Document = dict[str, Any]
_PATHS = ("recipe.stimuli.data", "recipe.model.weights")


class Entry(NamedTuple):
    """A preset, as lists show it."""

    name: str
    title: str
    summary: str = ""
    citation: str = ""
    claims: tuple[str, ...] = ()
    figures: tuple[str, ...] = ()
    error: str | None = None


def entry(name: str) -> Entry:
    try:
        # Validating takes longer than listing, and the tests hold the built-in ones to it.
        document = load_document(name) if name in built_in() else load_preset(name).model_dump()
    except InputError as error:
        return Entry(name, f"cannot be run: {error}", error=str(error))
    words = (document[key] for key in ("title", "summary", "citation"))
    claims, figures = (
        tuple(claim.get(key, "") for claim in document["claims"]) for key in ("id", "figure")
    )
    return Entry(name, *words)._replace(claims=claims, figures=figures)


def preset_names() -> list[str]:
    return [*built_in(), *own_presets()]


def load_preset(
    reference: str, scale: str = "quick", overrides: Mapping[str, Any] | None = None
) -> Preset:
    document = load_document(reference, scale, overrides)
    return parse_preset(apply_overrides(document, overrides or {}))


def load_document(
    reference: str, scale: str = "quick", overrides: Mapping[str, Any] | None = None
) -> Document:
    """A preset at one scale, with what it extends filled in, but not yet validated.

    Of the `overrides`, only a choice of architecture is applied.
    """
    return for_architecture(_at_scale(find(reference), scale), overrides or {})


def whole_source(reference: str) -> str:
    """TOML that needs no other file."""
    path = find(reference)
    if not any(key.endswith("extends") for key in flattened(read_document(path))):
        return read_source(path)
    paper, quick = (_at_scale(path, scale) for scale in ("paper", "quick"))
    document, before = paper, flattened(paper)
    for key, value in flattened(quick).items():
        if before.get(key) != value:
            document = merged(document, nested(f"scales.quick.{key}", value))
    return tomli_w.dumps(document)


def _at_scale(path: Path, scale: str, extending: tuple[Path, ...] = ()) -> Document:
    if path in (*built_in().values(), *built_in("cohorts").values()):
        return _shipped(path, scale)
    if path.resolve() in extending:
        circle = " -> ".join(each.name for each in (*extending, path))
        raise InputError(f"{path.name} extends itself ({circle}); extend a built-in preset")
    return _resolved(path, scale, (*extending, path.resolve()))


@cache
def _shipped(path: Path, scale: str) -> Document:
    return _resolved(path, scale, ())


def _resolved(path: Path, scale: str, extending: tuple[Path, ...]) -> Document:
    def base(name: object) -> Document:
        return _at_scale(find(str(name), beside=path), scale, extending)

    def variation(cohort: Any) -> Any:
        """A cohort that extends a preset takes its whole recipe, and so shares its networks."""
        if not isinstance(cohort, dict) or "extends" not in cohort:
            return cohort
        recipe = base(cohort.pop("extends")).get("recipe", {})
        return merged({"inherits": False, "recipe": recipe}, cohort)

    document = _with_paths(_scaled(read_document(path), scale), path.parent)
    if isinstance(cohorts := document.get("cohorts"), dict):
        document["cohorts"] = {name: variation(each) for name, each in cohorts.items()}
    names, more = listed(document.pop("extends", [])), listed(document.pop("more_lesions", []))
    bases = [base(name) for name in names]
    if not extending:  # a built-in preset makes only its own claims
        bases = [each | {"claims": []} for each in bases]
    document = reduce(_extended, [*bases, document])
    if not more:
        return document
    if not isinstance(lesions := flattened(document).get("settings.lesions"), list):
        raise InputError("more_lesions needs a lesion study; extend one, such as webb-blindsight")
    return merged(document, nested("settings.lesions", [*lesions, *more]))


def _scaled(document: Document, scale: str) -> Document:
    scales = document.pop("scales", {})
    if not isinstance(scales, dict) or not all(isinstance(s, dict) for s in scales.values()):
        raise InputError("scales must hold tables; write [scales.quick] above its keys")
    for name in [scale, *scales]:
        if name not in get_args(Scale):
            raise unknown("scale", name, get_args(Scale))
    return merged(document, scales.get(scale, {}))


def _with_paths(document: Document, folder: Path) -> Document:
    """A path in a preset is from the preset's own folder, if there is something there."""
    for key, value in flattened(document).items():
        is_path = key.endswith(_PATHS) and isinstance(value, str) and value not in ("", *DATA_SETS)
        if is_path and (folder / value).exists():
            document = merged(document, nested(key, str((folder / value).absolute())))
    return document


def _extended(base: Document, changes: Document) -> Document:
    """Tables are merged and lists replaced, except that departures and claims add up."""
    document = merged(base, changes)
    if isinstance(added := changes.get("departures"), list):
        departures = map(str, [*listed(base.get("departures", [])), *added])
        document["departures"] = list(dict.fromkeys(departures))
    if "title" in changes:  # the summary of another study would mislead
        document["summary"] = changes.get("summary", "")
    if document.get("protocol") != base.get("protocol"):
        document["claims"] = changes.get("claims", [])
    elif (added := changes.get("claims")) and isinstance(added, list):
        replaced = [_id(claim) for claim in added]
        kept = (claim for claim in listed(base.get("claims", [])) if _id(claim) not in replaced)
        document["claims"] = [*kept, *added]
    return document


def _id(claim: Any) -> Any:
    return claim.get("id") if isinstance(claim, dict) else None
