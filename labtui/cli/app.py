"""The command line. Commands import what they need when they run, so that --help is instant."""

import atexit
import gc
import sys

import typer

from labtui.cli import (
    atlas,
    clean,
    compare,
    doctor,
    lesion,
    metad,
    options,
    output,
    presets,
    replicate,
    run,
    runs,
)
from labtui_engine.errors import InputError, LabError

app = typer.Typer(
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    presets.presets,
    presets.show,
    run.run,
    lesion.lesion,
    atlas.atlas,
    metad.metad,
    replicate.replicate,
    runs.runs,
    runs.report,
    runs.attach,
    runs.stop,
    runs.resume,
    compare.compare,
    runs.export,
    doctor.doctor,
    clean.clean,
):
    app.command()(command)


@app.callback(invoke_without_command=True)
def labtui(
    context: typer.Context,
    mouse: bool = typer.Option(True, help="Without it, the terminal selects text as usual."),
    _ascii: options.Ascii = False,
) -> None:
    """A lab bench for neural-network models of confidence. With no command, the TUI."""
    if context.invoked_subcommand:
        return
    if not all(stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr)):
        print(context.get_help())
        output.say("the TUI needs a terminal; over SSH, use `ssh -t`")
        return

    from labtui.tui.app import open_tui

    raise typer.Exit(open_tui(ascii_only=output.ascii_only(), mouse=mouse))


def main() -> None:
    """Exit codes: 0 done, 1 failed, 2 bad input, 130 interrupted."""
    # Imports make most of our objects and none of our garbage; sweeping them slows every command.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        sys.exit(app(prog_name="labtui", standalone_mode=False))
    except typer.TyperException as error:
        message, code = f"{error.format_message().rstrip('.')}; see --help", 2
    except (LabError, OSError) as error:
        message, code = str(error), 2 if isinstance(error, InputError) else 1
    output.say(f"error: {message}")
    sys.exit(code)
