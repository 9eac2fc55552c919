"""What the commands that start a run share: their options, and all that follows the request."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from labtui.cli import options as o
from labtui.cli import output
from labtui_engine.errors import InputError

if TYPE_CHECKING:
    from labtui_engine.runs.request import Request

Builder = Callable[..., "Request"]
"""Takes the overrides and options of a run."""


def _shared(
    scale: Annotated[
        str, Option(metavar="quick|paper", help="paper is the published recipe.")
    ] = "quick",
    networks: Annotated[int | None, Option(metavar="N", help="Networks in the cohort.")] = None,
    seed: Annotated[int, Option(metavar="S", help="Decides every random draw.")] = 0,
    assignments: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a key of the preset.")
    ] = None,
    device: o.Device = "auto",
    workers: o.Workers = None,
    slurm: Annotated[bool, Option("--slurm", help="Train and test in Slurm jobs.")] = False,
    partition: Annotated[str | None, Option(metavar="NAME", help="For --slurm.")] = None,
    time: Annotated[
        str | None, Option(metavar="MINUTES", help="For each job of --slurm; 60 by default.")
    ] = None,
    gpus: Annotated[
        int | None, Option(metavar="N", help="For --slurm, a job each; else --workers CPU jobs.")
    ] = None,
) -> dict[str, Any]:
    from labtui_engine.spec.overrides import parse_assignments

    asked = {"partition": partition, "time": time, "gpus": gpus}
    asked = {name: value for name, value in asked.items() if value is not None}
    if asked and not slurm:
        raise InputError(f"--{next(iter(asked))} is for a cluster; add --slurm")
    return {
        "overrides": parse_assignments(assignments or []),
        "slurm": asked if slurm else None,
        "scale": scale,
        "networks": networks,
        "seed": seed,
        "device": device,
        "workers": workers,
    }


def _own(
    sweeps: Annotated[
        list[str] | None,
        Option("--sweep", metavar="KEY=A,B,C", help="Run at each value; several make a grid."),
    ] = None,
    model: o.Model = None,
) -> dict[str, Any]:
    from labtui_engine.runs.named_model import NamedModel
    from labtui_engine.runs.sweeps import parse_sweeps

    return {"sweep": parse_sweeps(sweeps or []), "model": NamedModel(model) if model else None}


def _manner(
    dry_run: Annotated[bool, Option("--dry-run", help="Show the cost, and run nothing.")] = False,
    detach: o.Detach = False,
    as_json: o.Json = False,
    _ascii: o.Ascii = False,
) -> dict[str, Any]:
    return {"dry_run": dry_run, "detach": detach, "as_json": as_json}


def starting(command: Callable[..., Builder]) -> Callable[..., None]:
    """For a command that turns its own options into the builder of one request."""

    def start(builder: Builder, shared: Any, own: Any, manner: Any) -> None:
        from labtui_engine.runs.launch import start_all
        from labtui_engine.runs.sweeps import expand

        _proceed(expand(builder, **own, **shared), start_all, **manner)

    return _joined(start, command, _shared, _own, _manner)


def replicating(command: Callable[..., tuple[str, Any]]) -> Callable[..., None]:
    """For one that gives a name, and the builder of a request for each preset."""

    def start(named: tuple[str, Any], shared: Any, manner: Any) -> None:
        from labtui_engine.runs.launch import start_replication

        _proceed(named[1](**shared), lambda some: start_replication(named[0], some), **manner)

    return _joined(start, command, _shared, _manner)


def _joined(then: Callable[..., None], *parts: Callable[..., Any]) -> Callable[..., None]:
    """A command with the options of all the `parts`, whose results go to `then`."""
    each = [inspect.signature(part).parameters for part in parts]

    @wraps(parts[0])
    def command(**given: Any) -> None:
        then(
            *(part(**{n: given[n] for n in names}) for part, names in zip(parts, each, strict=True))
        )

    parameters = [parameter for names in each for parameter in names.values()]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command


def _proceed(
    requests: "list[Request]", start: Callable[..., Any], dry_run: bool, detach: bool, as_json: bool
) -> None:
    if dry_run or len(requests) > 1:
        from labtui.views.outlook import budget
        from labtui_engine.runs.cost import estimates
        from labtui_engine.runs.sweeps import describe

        names = (describe(request.point) or request.name for request in requests)
        costs = dict(zip(names, estimates(requests), strict=True))
        if dry_run and as_json:
            output.show_json([{"name": name} | cost._asdict() for name, cost in costs.items()])
        else:
            output.show(budget(costs), aside=not dry_run)
    if not dry_run:
        started = start(requests)  # which loads torch while this process loads its views

        from labtui.cli.follow import follow

        follow(started, as_json, detach)
