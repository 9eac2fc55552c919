"""Finding a preset's file, and resolving it at a scale with overrides."""

import tomllib
from collections.abc import Iterator, Mapping
from functools import cache, reduce
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any, get_args

import tomli_w

from labtui_engine.errors import InputError, unknown
from labtui_engine.spec.architectures import ARCHITECTURES, KEY, for_architecture
from labtui_engine.spec.documents import flattened, merged, nested
from labtui_engine.spec.overrides import apply_overrides
from labtui_engine.spec.preset import Preset, Scale, parse_preset
from labtui_presets import PAPERS

_LARGEST_FILE = 1_000_000
Document = dict[str, Any]


@cache
def built_in(folder: str = "") -> dict[str, Traversable]:
    """The presets that ship with labtui, by name; or the parts in each paper's `folder`."""
    return {
        f"{paper.name}-{file.name.removesuffix('.toml')}": file
        for paper in map(files("labtui_presets").joinpath, PAPERS)
        if (paper / folder).is_dir()
        for file in sorted((paper / folder).iterdir(), key=lambda file: file.name[:-5])
        if file.name.endswith(".toml")
    }


def read_source(reference: str) -> str:
    """The TOML of a built-in preset, or of the file at that path."""
    if reference in built_in():
        return built_in()[reference].read_text(encoding="utf-8")
    path = Path(reference).expanduser()
    if path.suffix != ".toml" and not path.is_file():
        raise unknown("preset", reference, built_in())
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise InputError(f"{path} is past the limit of 1 MB for a preset; check the path")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; check the path") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text, as TOML must be; save it as UTF-8") from None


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
    return for_architecture(_at_scale(reference, scale), overrides or {})


def _at_scale(reference: str, scale: str) -> Document:
    if reference in built_in():
        return _built_in_document(reference, scale)
    try:
        return _resolved(tomllib.loads(read_source(reference)), scale)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{reference} is not valid TOML: {error}; mend that line") from None


def whole_source(reference: str) -> str:
    """TOML that needs no other file."""
    source = read_source(reference)
    if not any(key.endswith("extends") for key in flattened(tomllib.loads(source))):
        return source
    paper, quick = (_at_scale(reference, scale) for scale in ("paper", "quick"))
    document, before = paper, flattened(paper)
    for key, value in flattened(quick).items():
        if before.get(key) != value:
            document = merged(document, nested(f"scales.quick.{key}", value))
    return tomli_w.dumps(document)


def variant(preset: Preset, scale: str) -> str | None:
    """The preset's own word, and whether it judges claims otherwise than the built-in one."""
    claimed = {claim.id for claim in preset.claims}
    for document in _claiming_documents(scale) if claimed else ():
        if claimed & {claim["id"] for claim in document["claims"]}:
            ours, theirs = _methods(preset), _methods(parse_preset(document))
            if any(theirs.get(claim, method) != method for claim, method in ours.items()):
                return f"{preset.variant}, modified" if preset.variant else "modified"
    return preset.variant


def _claiming_documents(scale: str) -> Iterator[Document]:
    """Every built-in preset, with each of its architectures."""
    for name in built_in():
        document = _built_in_document(name, scale)
        for each in ARCHITECTURES if KEY in flattened(document) else ARCHITECTURES[:1]:
            yield for_architecture(document, {KEY: each})


def _methods(preset: Preset) -> dict[str, object]:
    """By claim, all that decides its verdict but the number of networks."""
    arms = [(arm.name * preset.variants, arm.recipe, arm.settings) for arm in preset.arms()]
    return {claim.id: (arms, claim.checks, claim.given, preset.variant) for claim in preset.claims}


@cache
def _built_in_document(name: str, scale: str) -> Document:
    known = built_in() | built_in("cohorts")
    if name not in known:
        raise unknown("built-in preset or cohort", name, known)
    return _resolved(tomllib.loads(known[name].read_text(encoding="utf-8")), scale)


def _resolved(document: Document, scale: str) -> Document:
    scales = document.pop("scales", {})
    if not isinstance(scales, dict) or not all(isinstance(s, dict) for s in scales.values()):
        raise InputError("scales must hold tables; write [scales.quick] above its keys")
    for name in [scale, *scales]:
        if name not in get_args(Scale):
            raise unknown("scale", name, get_args(Scale))
    document = merged(document, scales.get(scale, {}))
    if isinstance(cohorts := document.get("cohorts"), dict):
        document["cohorts"] = {name: _variation(each, scale) for name, each in cohorts.items()}
    names = document.pop("extends", [])
    names = names if isinstance(names, list) else [names]
    return reduce(_extended, [*(_built_in_document(str(name), scale) for name in names), document])


def _extended(base: Document, changes: Document) -> Document:
    """Tables are merged and lists replaced, except that departures add up."""
    document = merged(base, changes)
    if isinstance(added := changes.get("departures"), list):
        document["departures"] = list(dict.fromkeys(map(str, base["departures"] + added)))
    return document


def _variation(cohort: Any, scale: str) -> Any:
    """A cohort that extends another takes its whole recipe, and so shares its networks."""
    if not isinstance(cohort, dict) or "extends" not in cohort:
        return cohort
    base = _built_in_document(str(cohort.pop("extends")), scale)
    return merged({"inherits": False, "recipe": base["recipe"]}, cohort)
