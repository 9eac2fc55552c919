from typing import Annotated

from typer import Argument

from labtui.cli import options as o
from labtui.cli import output

Side = Annotated[str, Argument(help="A run: an id, a unique prefix, a folder, or `last`.")]


def compare(first: Side, second: Side, as_json: o.Json = False, _ascii: o.Ascii = False) -> None:
    """Set two runs side by side, with the settings that differ."""
    from labtui_engine.runs import compare as comparison
    from labtui_engine.runs.folder import load_run

    runs = [load_run(first), load_run(second)]
    result = comparison.compare(*runs)
    if as_json:
        head = {"run": None, "path": None, "status": "finished", "runs": [run.id for run in runs]}
        output.show_json(head | result.model_dump(mode="json", exclude={"views"}))
    else:
        output.show_result(result)
