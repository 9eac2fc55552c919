from typing import Annotated

from typer import Option

from labtui.cli import options as o
from labtui.cli import output


def clean(
    runs: Annotated[
        list[str] | None,
        Option("--run", metavar="RUN", help="A run; or finished, stopped, failed, lost or all."),
    ] = None,
    cohorts: Annotated[
        list[str] | None, Option("--cohort", metavar="KEY", help="A cohort, or all.")
    ] = None,
    scratch: Annotated[bool, Option("--scratch", help="Prepared images and logs.")] = False,
    as_json: o.Json = False,
    _ascii: o.Ascii = False,
) -> None:
    """Show disk use. Removes only what the options name."""
    from rich.filesize import decimal

    from labtui.views.tables import table
    from labtui_engine.runs import storage

    removed = storage.remove(runs or [], cohorts or [], scratch)
    for item in removed:
        output.say(f"removed {item.kind} {item.name} ({decimal(item.bytes)})")
    usage = [item._asdict() for item in storage.usage()]
    if as_json:
        output.show_json({"usage": usage, "removed": [item._asdict() for item in removed]})
        return
    rows = [row | {"size": decimal(row["bytes"])} for row in usage]
    output.show(table(rows, ["kind", "name", "description", "size"]))
    if not removed:
        output.say("nothing was removed; name what to remove with --run, --cohort or --scratch")
