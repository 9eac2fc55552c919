"""The Python interface. The work happens in another process, so scripts need no guard."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from labtui_engine.runs import launch
from labtui_engine.runs.folder import Run
from labtui_engine.runs.request import (
    DEFAULT_PRESET,
    Request,
    lesion_request,
    lesions_at,
    study_request,
)

Amounts = float | Sequence[float]


def run(
    preset: str | os.PathLike[str],
    *,
    networks: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    **options: Any,
) -> Run:
    """Run a preset, by name or from a TOML file, and wait for it.

    `options` are `scale`, `seed`, `device` and `workers`; `overrides` are what `--set` takes.
    """
    return _complete(study_request(os.fspath(preset), networks, overrides, **options))


def lesion(
    preset: str | os.PathLike[str] = DEFAULT_PRESET,
    *,
    site: str | None = None,
    gain: Amounts = (),
    noise: Amounts = (),
    ablate: Amounts = (),
    lesions: str | Sequence[str] = (),
    contrasts: Amounts = (),
    trials: int | None = None,
    cut: str | None = None,
    **options: Any,
) -> Run:
    """Lesion a preset's cohort, training it first if need be. `options` are those of `run`."""
    conditions = lesions_at(site, gain=_listed(gain), noise=_listed(noise), ablate=_listed(ablate))
    conditions += _listed(lesions)
    return _complete(
        lesion_request(
            os.fspath(preset), conditions, _listed(contrasts) or None, trials, cut, **options
        )
    )


def _listed(value: Any) -> list[Any]:
    return [value] if isinstance(value, str) or not hasattr(value, "__iter__") else list(value)


def _complete(request: Request) -> Run:
    started = launch.start(request)
    try:
        launch.raise_unless_finished(started, launch.wait(started))
    except KeyboardInterrupt:
        launch.stop(started)
        raise
    return started
