"""The Python interface. The work happens in another process, so scripts need no guard."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from labtui_engine.runs import launch
from labtui_engine.runs.folder import Run
from labtui_engine.runs.lesion_request import lesion_request, lesions_at
from labtui_engine.runs.named_model import NamedModel
from labtui_engine.runs.request import Request, study_request
from labtui_engine.runs.sweeps import expand
from labtui_engine.spec.documents import listed
from labtui_presets import DEFAULT_PRESET

Amounts = float | Sequence[float]


def run(
    preset: str | os.PathLike[str],
    *,
    networks: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    **options: Any,
) -> Run:
    """Run a preset, by name or from a TOML file, and wait for it.

    Args:
        overrides: What `--set` takes, as in {"epochs": 10}.
        **options: `scale`, `seed`, `device` and `workers`; `sweep`, as in {"channels": [8, 16]};
            `model`, as in "net.py:Encoder"; and `slurm`, as in {"partition": "gpu", "gpus": 4}.
    """
    request = partial(study_request, os.fspath(preset))
    return _complete(request, networks=networks, overrides=overrides, **options)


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
    conditions = lesions_at(site, gain=listed(gain), noise=listed(noise), ablate=listed(ablate))
    conditions += listed(lesions)
    given = (conditions, listed(contrasts) or None, trials, cut)
    return _complete(partial(lesion_request, os.fspath(preset), *given), **options)


def _complete(
    request: Callable[..., Request],
    sweep: Mapping[str, Sequence[Any]] | None = None,
    model: str | None = None,
    **options: Any,
) -> Run:
    named = NamedModel(os.fspath(model)) if model else None
    started = launch.start_all(expand(request, sweep, model=named, **options))
    try:
        launch.raise_unless_finished(started, launch.wait(started))
    except KeyboardInterrupt:
        launch.stop(started)
        raise
    return started
