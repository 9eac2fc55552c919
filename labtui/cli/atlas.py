from functools import partial
from typing import Annotated

from typer import Option

from labtui.cli import options as o
from labtui.cli.running import Builder, starting
from labtui_engine.errors import InputError


@starting
def atlas(
    preset: o.PresetName = "webb-blindsight",
    like: Annotated[
        str | None, Option(metavar="D_PRIME,META_D", help="Rank lesions by nearness to these.")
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

    observed = o.numbers("--like", like)
    if like is not None and len(observed) != 2:
        raise InputError(f"--like is {like!r}; give d' and meta-d', as in --like 1.2,0.1")
    settings = {"like": observed or None, "intact": intact, "observer_trials": observer_trials}
    shown = {"contrast": contrast, "trials": trials, "cut": cut}
    return partial(atlas_request, preset, settings | shown)
