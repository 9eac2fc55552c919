"""What to expect of a preset: its cost, and how its claims last fell."""

from contextlib import suppress

from rich.text import Text

from labtui.views.text import duration, plain, state
from labtui_engine.errors import LabError
from labtui_engine.runs.cost import estimate
from labtui_engine.runs.folder import list_runs
from labtui_engine.runs.request import Request


def cost(request: Request) -> str:
    device, cached, to_train, seconds = estimate(request)
    time = "not yet timed" if seconds is None else f"about {duration(seconds)}"
    return f"{time} on {device}; {to_train} to train, {cached} cached"


def outlook(request: Request) -> Text:
    lines = [Text.assemble(("Cost  ", "bold"), cost(request)), Text()]
    wanted = ("finished", "run", request.name, request.options.scale, None)
    for run, status in list_runs()[0]:
        about = run.about
        if (status.status, about.command, about.preset, about.scale, about.variant) == wanted:
            with suppress(LabError):
                verdicts = [plain(f"{c.id:<22} ") + state(c.verdict) for c in run.result.claims]
                title = Text.assemble(("Last verdicts", "bold"), plain(f" (run {run.id})"))
                return Text("\n").join([*lines, title, *verdicts])
    return Text("\n").join([*lines, Text("Not yet run at this scale.", "dim")])
