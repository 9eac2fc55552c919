"""What a user asks to have run, checked before any work starts."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from labtui_engine.errors import InputError, unknown
from labtui_engine.runs.named_model import NamedModel
from labtui_engine.runs.options import Options
from labtui_engine.spec.base import validate
from labtui_engine.spec.documents import flattened, merged
from labtui_engine.spec.library import load_document
from labtui_engine.spec.overrides import apply_overrides, editable, is_key
from labtui_engine.spec.preset import Preset, parse_preset
from labtui_engine.spec.settings import Probe
from labtui_engine.spec.sources import built_in, own_presets, paper_of
from labtui_engine.spec.variants import variant
from labtui_engine.spec.wagering import WagerRecipe

DEFAULT_PRESET = "webb-blindsight"
CHECK_NETWORKS, CHECK_TRIALS = 8, 2000
"""The size of a lesion check, unless told otherwise."""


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
    return _request("run", reference, document, checked, model, overrides or {})


def _request(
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


def lesion_request(
    reference: str,
    lesions: Sequence[str] | None,
    contrasts: Sequence[float] | None = None,
    trials: int | None = None,
    cut: str | None = None,
    **run: Any,
) -> Request:
    """With None for `lesions`, the first site is turned down."""
    if lesions is not None and not lesions:
        raise InputError("no lesion is given; try --site conv1 --gain 0.01")
    given = {"lesions": lesions, "contrasts": contrasts, "trials": trials, "cut": cut}
    return _derived("lesion", "Lesion check", reference, given, **run)


def atlas_request(reference: str, settings: Mapping[str, Any], **run: Any) -> Request:
    if settings.get("contrast") is not None and settings.get("intact") is not None:
        raise InputError("--intact chooses the contrast; leave out one of the two")
    return _derived("atlas", "Lesion atlas", reference, settings, **run)


def _derived(
    protocol: str,
    title: str,
    reference: str,
    settings: Mapping[str, Any],
    networks: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    model: NamedModel | None = None,
    **options: Any,
) -> Request:
    """Another protocol on a preset's cohort: smaller by default, and without its claims."""
    checked = validate(Options, options)
    overrides = dict(overrides or {})
    written = load_document(reference, checked.scale, overrides)
    if "settings.lesions" in flattened(written) and model:
        # They are about to be replaced, and may name the sites of either encoder.
        written = merged(written, {"settings": {"lesions": ["z:gain=1"]}, "claims": []})
    whole = parse_preset(written)
    arms = {arm.name: arm for arm in whole.arms()}
    if (cohort := str(overrides.pop("cohort", whole.cohort))) not in arms:
        raise unknown("cohort", cohort, arms)
    base = arms[cohort]
    if not base.recipe.sites:
        raise InputError(f"{reference} has no networks to lesion; choose another preset")
    if wagers := isinstance(base.recipe, WagerRecipe):
        _check_wagering(protocol, settings)
    document: dict[str, Any] = {
        "recipe": base.recipe.model_dump(mode="json"),
        "settings": base.settings.model_dump(mode="json"),
    }
    document |= {"citation": whole.citation, "cohort": cohort}
    document |= {"title": title, "protocol": "pasquali.lesion" if wagers else protocol}
    # Wagering networks differ widely, and cost little.
    document["networks"] = min(base.networks, 120 if wagers else CHECK_NETWORKS)
    is_own = wagers or isinstance(base.settings, Probe)
    inherited = document["settings"] if is_own else base.recipe.lesion_check
    inherited |= {"trials": CHECK_TRIALS, "lesions": [f"{base.recipe.sites[0]}:gain=0.01"]}
    contrasts = inherited.get("contrasts") or [inherited.get("contrast")]
    inherited |= {"contrasts": contrasts, "contrast": contrasts[len(contrasts) // 2]}
    known = editable(document)
    document["settings"] = {key: v for key, v in inherited.items() if f"settings.{key}" in known}
    document = apply_overrides(document, overrides)
    document["settings"] |= {key: value for key, value in settings.items() if value is not None}
    if networks is not None:
        document["networks"] = networks
    request = _request(protocol, reference, document, checked, model, overrides)
    changed = ", modified" * (request.preset.recipe != base.recipe)
    return request._replace(variant=cohort + changed) if whole.variants else request


def _check_wagering(protocol: str, settings: Mapping[str, Any]) -> None:
    if protocol != "lesion":
        raise InputError("the atlas needs images of some contrast; try `labtui lesion`")
    for key, option in (("contrasts", "contrast"), ("trials", "trials"), ("cut", "cut")):
        if settings[key] is not None:
            raise InputError(f"wagering networks take their task's own tests; leave out --{option}")


def with_settings(request: Request, **settings: Any) -> Request:
    document = apply_overrides(request.preset.model_dump(mode="json"), settings)
    return request._replace(preset=parse_preset(document))


def lesions_at(site: str | None, **severities: Sequence[str | float]) -> list[str]:
    """A condition for each severity of each kind, at one site."""
    if site is None and any(severities.values()):
        raise InputError("a lesion needs a site; add --site, as in --site conv1")
    if site is not None and not any(severities.values()):
        raise InputError(f"nothing is done to {site}; add --gain, --noise or --ablate")
    return [f"{site}:{kind}={each}" for kind, amounts in severities.items() for each in amounts]
