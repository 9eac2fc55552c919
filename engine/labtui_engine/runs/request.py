"""What a user asks to have run, checked before any work starts."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from labtui_engine.errors import InputError, unknown
from labtui_engine.runs.named_model import NamedModel
from labtui_engine.runs.options import Options
from labtui_engine.spec.base import validate
from labtui_engine.spec.library import load_document
from labtui_engine.spec.overrides import apply_overrides, is_key
from labtui_engine.spec.preset import Preset, parse_preset
from labtui_engine.spec.sources import built_in, own_presets, paper_of
from labtui_engine.spec.variants import variant


class Request(NamedTuple):
    command: str
    name: str
    preset: Preset
    options: Options
    variant: str | None
    model: NamedModel | None = None
    point: dict[str, Any] = {}
    """In a sweep, the values of its keys."""


def study_request(
    reference: str,
    networks: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    model: NamedModel | None = None,
    **options: Any,
) -> Request:
    checked, size = validate(Options, options), {} if networks is None else {"networks": networks}
    document = load_document(reference, checked.scale, overrides)
    document = apply_overrides(document, {**(overrides or {}), **size})
    return checked_request("run", reference, document, checked, model, overrides or {})


def checked_request(
    command: str,
    reference: str,
    document: dict[str, Any],
    options: Options,
    model: NamedModel | None,
    overrides: Mapping[str, Any],
) -> Request:
    options.check()
    preset = parse_preset(model.put_in(document, overrides) if model else document)
    if not model and (own := preset.own):
        raise own.not_named()
    name = reference if reference in own_presets() else Path(reference).name
    return Request(command, name, preset, options, variant(preset, options.scale), model)


def replication_requests(
    paper: str | None = None,
    skip: Sequence[str] = (),
    overrides: Mapping[str, Any] | None = None,
    **run: Any,
) -> list[Request]:
    """Every preset of a paper, or of all. An override applies to those that have its key."""
    papers = dict.fromkeys(map(paper_of, built_in()))
    if paper is not None and paper not in papers:
        raise unknown("paper", paper, papers)
    names = [name for name in built_in() if paper in (None, paper_of(name))]
    for word in skip:
        if not word or not any(word in name for name in names):
            raise InputError(f"no preset has {word!r} in its name; `labtui presets` lists them")
    if not (names := [name for name in names if not any(word in name for word in skip)]):
        raise InputError("--skip leaves no preset; skip fewer")

    changes = {
        name: {key: v for key, v in (overrides or {}).items() if is_key(key, load_document(name))}
        for name in names
    }
    for key in overrides or {}:
        if not any(key in each for each in changes.values()):
            raise InputError(f"no preset has the key {key!r}; `labtui show PRESET` lists its keys")
    requests = []
    for name in names:
        try:
            requests.append(study_request(name, overrides=changes[name], **run))
        except InputError as error:
            raise InputError(f"{name}: {error}" if changes[name] else str(error)) from None
    if not (requests := [request for request in requests if request.preset.claims]):
        raise InputError("these presets make no claim about that architecture; choose another")
    return requests
