"""A lesion check or an atlas: another protocol on a preset's cohort."""

from collections.abc import Mapping, Sequence
from statistics import median
from typing import Any

from labtui_engine.errors import InputError, unknown
from labtui_engine.runs.folder import Run
from labtui_engine.runs.named_model import NamedModel
from labtui_engine.runs.options import Options
from labtui_engine.runs.request import Request, checked_request
from labtui_engine.spec.base import validate
from labtui_engine.spec.documents import flattened, merged
from labtui_engine.spec.library import load_document
from labtui_engine.spec.overrides import apply_overrides, editable
from labtui_engine.spec.preset import Arm, parse_preset
from labtui_engine.spec.settings import Probe
from labtui_engine.spec.wagering import WagerRecipe

CHECK_NETWORKS, CHECK_TRIALS = 8, 2000
"""The size of a lesion check, unless told otherwise."""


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


def typical_observer(run: Run) -> tuple[list[float], int]:
    """The mean d' and meta-d' of a fit of people, and their median number of trials."""
    if run.about.command != "metad":
        raise InputError(f"run {run.id} is no fit; give a run of `labtui metad`")
    group, *others = run.result.tables["overall"]
    if others:
        raise InputError(f"run {run.id} has several conditions; fit one of them, with --where")
    if group["meta_d"] is None:
        raise InputError(f"run {run.id} has no meta-d'; its flags say why")
    trials = median(fit["n_trials"] for fit in run.result.tables["fits"])
    return [round(group[name], 3) for name in ("d_prime", "meta_d")], round(trials)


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
    checked, overrides = validate(Options, options), dict(overrides or {})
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
    if isinstance(base.recipe, WagerRecipe):
        _check_wagering(protocol, settings)

    document = _inherited(base, protocol) | {"title": title, "citation": whole.citation}
    document = apply_overrides(document, overrides)
    document["settings"] |= {key: value for key, value in settings.items() if value is not None}
    if networks is not None:
        document["networks"] = networks
    request = checked_request(protocol, reference, document, checked, model, overrides)
    changed = ", modified" * (request.preset.recipe != base.recipe)
    return request._replace(variant=cohort + changed) if whole.variants else request


def _inherited(base: Arm, protocol: str) -> dict[str, Any]:
    """A preset for that protocol, with the cohort's recipe and what applies of its settings."""
    wagers = isinstance(base.recipe, WagerRecipe)
    document = {
        "protocol": "pasquali.lesion" if wagers else protocol,
        "cohort": base.name,
        # Wagering networks differ widely, and cost little.
        "networks": min(base.networks, 120 if wagers else CHECK_NETWORKS),
        "recipe": base.recipe.model_dump(mode="json"),
    }
    is_own = wagers or isinstance(base.settings, Probe)
    settings = base.settings.model_dump(mode="json") if is_own else base.recipe.lesion_check
    settings |= {"trials": CHECK_TRIALS, "lesions": [f"{base.recipe.sites[0]}:gain=0.01"]}
    contrasts = settings.get("contrasts") or [settings.get("contrast")]
    settings |= {"contrasts": contrasts, "contrast": contrasts[len(contrasts) // 2]}
    known = editable(document)
    return document | {"settings": {k: v for k, v in settings.items() if f"settings.{k}" in known}}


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
