"""Commands on runs that exist."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from labtui.cli import options as o
from labtui.cli import output

_INSTANT = ("metad",)
"""A fit is over at once, so it is never the `last` run to watch, stop or resume."""


def runs(
    everything: Annotated[bool, Option("--all", help="Not only the newest 20.")] = False,
    as_json: o.Json = False,
    _ascii: o.Ascii = False,
) -> None:
    """List runs, newest first."""
    from labtui.views.runs import RUN_COLUMNS, run_row
    from labtui.views.tables import grid
    from labtui_engine.runs.catalogue import list_runs

    found, problems = list_runs()
    for problem in problems:
        output.say(problem)
    if as_json:
        output.show_json(
            [
                run.about.model_dump(exclude={"argv"})
                | status.model_dump(include={"status", "error", "host", "pid"})
                | {"path": str(run.path)}
                for run, status in found
            ]
        )
    elif found:
        shown = found if everything else found[:20]
        output.show(grid(RUN_COLUMNS, [run_row(*each) for each in shown]))
        if len(shown) < len(found):
            output.say(f"--all shows {len(found) - len(shown)} more")
    else:
        output.say("no runs yet; try `labtui run webb-blindsight`")


def report(
    run: o.RunName,
    everything: Annotated[bool, Option("--all", help="Add details, such as each network.")] = False,
    as_json: o.Json = False,
    _ascii: o.Ascii = False,
) -> None:
    """Print a run's result."""
    from labtui.cli.follow import conclude
    from labtui_engine.runs.catalogue import load_run

    found = load_run(run)
    conclude(found, found.status, as_json, everything)


def attach(run: o.RunName, as_json: o.Json = False, _ascii: o.Ascii = False) -> None:
    """Watch a run to its end. Ctrl-C leaves it running."""
    from labtui.cli.follow import follow
    from labtui_engine.runs.catalogue import load_run

    follow(load_run(run, _INSTANT).whole, as_json, owner=False)


def stop(run: o.RunName, as_json: o.Json = False) -> None:
    """Stop a run, keeping the networks that it has finished."""
    from labtui_engine.runs import launch
    from labtui_engine.runs.catalogue import load_run

    found = load_run(run, _INSTANT).whole
    status = launch.stop(found)
    state = status.status
    if state == "stopped" and status.error:
        output.say(status.error)
    advice = f"; go on with `labtui resume {found.id}`" * (state != "finished")
    output.say(f"run {found.id} is {state}{advice}")
    if as_json:
        output.show_json(found.document())


def resume(
    run: o.RunName,
    device: o.Device = None,
    workers: o.Workers = None,
    model: o.Model = None,
    detach: o.Detach = False,
    as_json: o.Json = False,
    _ascii: o.Ascii = False,
) -> None:
    """Go on with a run that stopped, failed or was lost."""
    from labtui.cli.follow import follow
    from labtui_engine.runs import launch
    from labtui_engine.runs.catalogue import load_run
    from labtui_engine.runs.named_model import NamedModel

    found = load_run(run, _INSTANT).whole
    resumed = launch.resume(found, device, workers, NamedModel(model) if model else None)
    follow(found, as_json, detach and found.status.active, owner=resumed)


def export(
    run: o.RunName,
    folder: Annotated[Path, Argument(metavar="DIR", help="A new or empty folder.")],
    as_json: o.Json = False,
) -> None:
    """Write a run's trials and tables as CSV, its plots as figures, and a report in HTML."""
    from labtui.views import export as files
    from labtui_engine.runs.catalogue import load_run

    written = [str(path) for path in files.export(load_run(run), folder)]
    output.show_json({"files": written}) if as_json else print(*written, sep="\n")
