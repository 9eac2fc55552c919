"""The state of the machine, in words."""

from collections.abc import Iterator
from typing import Any

from rich.filesize import decimal
from rich.table import Table

from labtui.views.tables import facts
from labtui_engine.devices import Gpu


def gpu_load(gpu: Gpu) -> str:
    memory = f"{gpu.memory_used / 2**30:.1f}/{gpu.memory / 2**30:.0f} GiB"
    return f"cuda:{gpu.number} {gpu.name}: load {gpu.load:.0%}, memory {memory}"


def diagnosis(findings: dict[str, Any]) -> Table:
    return facts(_lines(findings))


def _lines(findings: dict[str, Any]) -> Iterator[tuple[str, str]]:
    yield "versions", ", ".join(f"{name} {v}" for name, v in findings["versions"].items())
    yield "cpu", f"{findings['cores']} usable cores; {findings['workers']} workers by default"
    for gpu in findings["gpus"]:
        yield "gpu", gpu_load(Gpu(**gpu))
    if not findings["gpus"]:
        yield "gpu", "none is visible, so the CUDA path was not checked"
    yield from findings["paths"].items()
    yield "free disk", decimal(findings["free_bytes"])
    yield from findings["data"].items()
    for check in findings["checks"]:
        line = check["check"]
        if check["difference"] is not None:
            line += f" differ from the plain CPU path by {check['difference']:.0e}"
            line += f" (limit {check['tolerance']:.0e})"
        yield "passed" if check["passed"] else "FAILED", line
    for note in findings["notes"]:
        yield "note", note
