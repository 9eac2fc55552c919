"""A run at work: progress, the load on its device, and learning curves."""

import time

import psutil
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Static

from labtui.tui.widgets.result import Figure
from labtui.views.chart import Series, TextChart
from labtui.views.machine import gpu_load
from labtui.views.runs import pace, stage
from labtui.views.text import bar, duration, plain
from labtui_engine.devices import usable_cores, visible_gpus
from labtui_engine.runs.folder import Status
from labtui_engine.runs.progress import Progress

MEASURES = ("loss", "accuracy", "confidence")


class Training(Vertical, can_focus=True):
    def __init__(self) -> None:
        super().__init__()
        self._lines, self._curves = Static(), Figure()

    def compose(self) -> ComposeResult:
        yield self._lines
        yield self._curves

    def show_lines(self, lines: list[Text]) -> None:
        self._lines.update(Text("\n").join(lines))

    def show_curves(self, curves: dict[str, Series]) -> None:
        self._curves.show(lambda height: _charts(curves, height))


def curves(progress: Progress) -> dict[str, Series]:
    return {
        measure: Series(
            "",
            [(point.step, point.mean) for point in points],
            markers=False,
            band=[(point.step, point.lowest, point.highest) for point in points],
        )
        for measure in MEASURES
        if (points := progress.curve(measure))
    }


def progress_lines(progress: Progress, status: Status) -> list[Text]:
    line = plain(stage(progress), "bold")
    if progress.networks:
        drawn = Text(bar(progress.fraction, 14), "cyan")
        line = Text.assemble(line, " [", drawn, f"] {progress.fraction:.0%} {pace(progress)}")
    quiet = time.time() - max(progress.updated, status.time)
    news = f"; last news {duration(quiet)} ago" if quiet > 5 else ""
    return [line, plain(_load(progress.device, status) + news, "dim")]


def _load(device: str, status: Status) -> str:
    if device == "slurm":
        return "in Slurm's queue, or on its nodes"
    if not status.is_here:
        return f"on {status.host}"
    if device.startswith("cuda"):
        used = device.removeprefix("cuda:").split(",")
        return "\n".join(gpu_load(gpu) for gpu in visible_gpus() if str(gpu.number) in used)
    memory = psutil.virtual_memory()
    return (
        f"cpu: load {psutil.cpu_percent():.0f}% ({usable_cores()} cores usable), "
        f"memory {memory.used / 2**30:.1f}/{memory.total / 2**30:.0f} GiB"
    )


def _charts(curves: dict[str, Series], height: int) -> RenderableType:
    if not curves:
        return ""
    charts = Table.grid(expand=True)
    for _ in curves:
        charts.add_column(ratio=1)
    rows = min(height - 1, 24)
    charts.add_row(
        *(TextChart([each], "", f"{name} by step", rows) for name, each in curves.items())
    )
    charts.caption = "Line: mean over networks. Shade: lowest to highest."
    return charts
