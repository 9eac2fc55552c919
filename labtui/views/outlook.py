"""What to expect of a preset: its cost, and how its claims last fell."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from rich.console import Group, RenderableType
from rich.filesize import decimal
from rich.text import Text

from labtui.views.tables import grid
from labtui.views.text import counted, duration, plain, state
from labtui_engine.errors import LabError
from labtui_engine.runs.catalogue import list_runs
from labtui_engine.runs.cost import Cost, estimate
from labtui_engine.runs.request import Request


def cost(request: Request) -> str:
    device, cached, to_train, seconds, *_ = estimate(request)
    return f"{_time(seconds)} on {device}; {to_train} to train, {cached} cached"


def budget(costs: Mapping[str, Cost]) -> RenderableType:
    """What each preset of a replication, or each point of a sweep, adds, and the total."""
    rows = [
        (
            name,
            cost.to_train,
            cost.cached,
            _flops(cost.flops),
            decimal(cost.bytes),
            _time(cost.seconds),
        )
        for name, cost in costs.items()
    ]
    table = grid(
        ["", "to train", "cached", "arithmetic", "disk", "time"],
        [list(map(plain, row)) for row in rows],
        [False, *[True] * 5],
    )
    return Group(table, plain(f"In all, {total(costs.values())}.", "bold"))


def total(costs: Iterable[Cost]) -> str:
    devices, _, to_train, seconds, flops, sizes = zip(*costs, strict=True)
    time = _time(None if None in seconds else sum(seconds))
    networks = counted(sum(to_train), "network")
    work = f"{networks} to train, {_flops(sum(flops))} and {decimal(sum(sizes))}"
    return f"{work}: {time} on {devices[0]}"


def _time(seconds: float | None) -> str:
    return "not yet timed" if seconds is None else f"about {duration(seconds)}"


def _flops(flops: float) -> str:
    return f"{flops / 1e15:,.1f} PFLOP" if flops >= 1e15 else f"{flops / 1e12:,.1f} TFLOP"


def outlook(request: Request) -> Text:
    lines = [Text.assemble(("Cost  ", "bold"), cost(request)), Text()]
    wanted = ("finished", "run", request.name, request.options.scale, request.variant)
    for run, status in list_runs()[0]:
        if run.about.command == "replicate" and run.part(request.name).path.exists():
            run = run.part(request.name)
            status = run.status
        about = run.about
        if (status.status, about.command, about.preset, about.scale, about.variant) == wanted:
            with suppress(LabError):
                verdicts = [
                    plain(f"{c.id:<22} ") + state(c.verdict) for c in run.result.listed_claims
                ]
                title = Text.assemble(("Last verdicts", "bold"), plain(f" (run {run.id})"))
                return Text("\n").join([*lines, title, *verdicts])
    return Text("\n").join([*lines, Text("Not yet run at this scale.", "dim")])
