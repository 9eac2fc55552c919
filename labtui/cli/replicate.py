from typing import Annotated

from typer import Argument, Option

from labtui.cli import options as o
from labtui.cli import output


def replicate(
    paper: Annotated[str | None, Argument(metavar="[PAPER]", help="As in webb; else all.")] = None,
    skip: Annotated[
        list[str] | None,
        Option(metavar="WORD,...", help="Leave out presets with this in their name, as in cifar."),
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Show the cost, and run nothing.")] = False,
    scale: o.Scale = "quick",
    networks: o.Networks = None,
    seed: o.Seed = 0,
    assignments: o.Assignments = None,
    device: o.Device = "auto",
    workers: o.Workers = None,
    detach: o.Detach = False,
    as_json: o.Json = False,
    _ascii: o.Ascii = False,
) -> None:
    """Run every preset of a paper, and print the scoreboard of its claims."""
    from labtui.cli.follow import follow
    from labtui.views.outlook import budget
    from labtui_engine.runs.cost import estimates
    from labtui_engine.runs.launch import start_replication
    from labtui_engine.runs.request import replication_requests

    shared = o.run_options(
        assignments, scale=scale, networks=networks, seed=seed, device=device, workers=workers
    )
    requests = replication_requests(paper, o.split(skip), **shared)
    costs = dict(zip((request.name for request in requests), estimates(requests), strict=True))
    if dry_run and as_json:
        output.show_json([{"name": name} | cost._asdict() for name, cost in costs.items()])
    else:
        output.show(budget(costs), aside=not dry_run)
    if not dry_run:
        follow(start_replication(paper or "every paper", requests), as_json, detach)
