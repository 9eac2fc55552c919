from functools import partial
from typing import Annotated

from typer import Option

from labtui.cli import options as o
from labtui.cli.running import Builder, starting
from labtui_engine.errors import InputError
from labtui_presets import DEFAULT_PRESET


@starting
def atlas(
    preset: o.PresetName = DEFAULT_PRESET,
    like: Annotated[
        str | None,
        Option(metavar="D,META_D|RUN", help="Rank lesions by nearness to these, or to a fit."),
    ] = None,
    intact: Annotated[
        float | None, Option(metavar="D_PRIME", help="First set the stimuli to give this d'.")
    ] = None,
    observer_trials: Annotated[
        int | None, Option(metavar="N", help="Trials behind --like; 400 by default.")
    ] = None,
    contrast: Annotated[
        float | None, Option(metavar="C", help="By default the middle one of the preset's.")
    ] = None,
    trials: o.Trials = None,
    cut: o.Cut = None,
) -> Builder:
    """Lesion every site in every way, and map what changes."""
    from labtui_engine.runs.lesion_request import atlas_request

    observed, behind = (None, None) if like is None else _observed(like)
    settings = {
        "like": observed,
        "observer_trials": behind if observer_trials is None else observer_trials,
        "intact": intact,
        "contrast": contrast,
        "trials": trials,
        "cut": cut,
    }
    return partial(atlas_request, preset, settings)


def _observed(like: str) -> tuple[list[float], int | None]:
    """d' and meta-d', and the trials behind them if that is known."""
    from labtui_engine.runs.catalogue import load_run
    from labtui_engine.runs.lesion_request import typical_observer

    advice = f"--like is {like!r}; give d' and meta-d', as in 1.2,0.1, or a run of `labtui metad`"
    if "," in like:
        if len(observed := o.numbers("--like", like)) != 2:
            raise InputError(advice)
        return observed, None
    try:
        run = load_run(like, skipping=("run", "lesion", "atlas", "sweep", "replicate"))
    except InputError:
        raise InputError(advice) from None
    return typical_observer(run)
