from functools import partial
from typing import Annotated

from typer import Option

from labtui.cli import options as o
from labtui.cli.running import Builder, starting
from labtui_presets import DEFAULT_PRESET

Several = list[str] | None


@starting
def lesion(
    preset: o.PresetName = DEFAULT_PRESET,
    site: Annotated[
        str | None,
        Option(metavar="NAME", help="As in conv1, fc2 or z. A wrong one lists the network's own."),
    ] = None,
    gain: Annotated[Several, Option(metavar="G,...", help="Multiply the site's output.")] = None,
    noise: Annotated[
        Several, Option(metavar="SD,...", help="Add noise; 2sd is twice the site's own SD.")
    ] = None,
    ablate: Annotated[
        Several, Option(metavar="SHARE,...", help="Silence that share of units or channels.")
    ] = None,
    lesions: Annotated[
        Several, Option("--lesion", metavar="LESION", help="As in conv1:gain=0.1+z:noise=2.")
    ] = None,
    contrast: Annotated[Several, Option(metavar="C,...", help="Contrasts to test at.")] = None,
    trials: o.Trials = None,
    cut: o.Cut = None,
) -> Builder:
    """Lesion a trained cohort. Each value, and each --lesion, is one condition."""
    from labtui_engine.runs.lesion_request import lesion_request, lesions_at

    conditions = lesions_at(site, gain=o.split(gain), noise=o.split(noise), ablate=o.split(ablate))
    contrasts = o.numbers("--contrast", contrast) or None
    return partial(lesion_request, preset, conditions + o.split(lesions), contrasts, trials, cut)
