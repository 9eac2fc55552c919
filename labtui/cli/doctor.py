import typer

from labtui.cli import options as o
from labtui.cli import output


def doctor(device: o.Device = "auto", as_json: o.Json = False, _ascii: o.Ascii = False) -> None:
    """Show devices, data and paths, and check the GPU against the CPU."""
    from labtui.views.machine import diagnosis
    from labtui_engine.runs.doctor import examine

    findings = examine(str(device))
    output.show_json(findings) if as_json else output.show(diagnosis(findings))
    raise typer.Exit(0 if findings["healthy"] else 1)
