from rich.console import Console

from labtui.views.figures import _figures
from labtui.views.report import report
from labtui_engine.results import Result


def assert_complete(preset, findings):
    """They hold what the settings promise, and can be drawn in a terminal and as figures."""
    further = preset.settings.cohort_quantities or ()
    promised = {*preset.settings.quantities, *(f"{c}.{q}" for c in preset.cohorts for q in further)}
    assert promised <= findings.quantities.keys()
    result = Result(title="", data="", seed=0, tables=findings.rows(), views=findings.views)
    console = Console(width=80)
    with console.capture() as drawn:
        console.print(report(result, everything=True))
    assert max(map(len, drawn.get().splitlines())) <= 80
    assert list(_figures(result))
