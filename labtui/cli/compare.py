from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from labtui.cli import options as o
from labtui.cli import output
from labtui_engine.errors import InputError

if TYPE_CHECKING:
    from labtui_engine.runs.folder import Run

Side = Annotated[str, Argument(help="A run, or a file of trials that needs no options.")]


def compare(first: Side, second: Side, as_json: o.Json = False, _ascii: o.Ascii = False) -> None:
    """Set two runs side by side, with the settings that differ."""
    from labtui_engine.runs import compare as comparison
    from labtui_engine.runs.catalogue import load_run

    # Runs first, or `last` would be the fit of the file.
    stored = {name: load_run(name) for name in (first, second) if not Path(name).is_file()}
    runs = [stored.get(name) or _fit(name) for name in (first, second)]
    result = comparison.compare(*runs)
    if as_json:
        head = {"run": None, "path": None, "status": "finished", "runs": [run.id for run in runs]}
        output.show_json(head | result.model_dump(mode="json", exclude={"views"}))
    else:
        output.show_result(result)


def _fit(file: str) -> "Run":
    from labtui_engine.reading.options import ReadOptions
    from labtui_engine.runs.fits import fit_sources
    from labtui_engine.spec.fitting import FitOptions

    try:
        return fit_sources([file], ReadOptions(), FitOptions())
    except InputError as error:
        raise InputError(f"{error}. Do that with `labtui metad`, and compare its run") from None
