from functools import partial
from typing import Annotated, Any

from typer import Argument, Option

from labtui.cli import options as o
from labtui.cli.running import replicating


@replicating
def replicate(
    paper: Annotated[str | None, Argument(metavar="[PAPER]", help="As in webb; else all.")] = None,
    skip: Annotated[
        list[str] | None,
        Option(metavar="WORD,...", help="Leave out presets with this in their name, as in cifar."),
    ] = None,
) -> tuple[str, Any]:
    """Run every preset of a paper, and print the scoreboard of its claims."""
    from labtui_engine.runs.request import replication_requests

    return paper or "every paper", partial(replication_requests, paper, o.split(skip))
