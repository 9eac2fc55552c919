from functools import partial

from labtui.cli import options as o
from labtui.cli.running import Builder, starting


@starting
def run(preset: o.PresetName) -> Builder:
    """Train a preset's cohort, test it, and judge the paper's claims."""
    from labtui_engine.runs.request import study_request

    return partial(study_request, preset)
