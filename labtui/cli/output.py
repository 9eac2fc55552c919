"""Results go to stdout, and everything else to stderr."""

import json
import sys
from typing import TYPE_CHECKING, Any

from labtui.views.glyphs import needs_ascii, to_ascii

if TYPE_CHECKING:
    from rich.console import RenderableType

    from labtui_engine.results import Result
    from labtui_engine.runs.folder import Run

_ascii_asked = False


def ask_for_ascii(asked: bool) -> bool:
    global _ascii_asked
    _ascii_asked |= asked
    return asked


def ascii_only() -> bool:
    return _ascii_asked or needs_ascii(sys.stdout)


def show(renderable: "RenderableType", aside: bool = False) -> int:
    """What is `aside` from the result goes to stderr. Returns how many lines it took."""
    from rich.console import Console

    console = Console(highlight=False, stderr=aside)
    with console.capture() as capture:
        console.print(renderable)
    text = "".join(f"{line.rstrip(' ')}\n" for line in capture.get().splitlines())
    encoding = console.file.encoding  # type: ignore[attr-defined]
    console.file.write(
        to_ascii(text).encode(encoding, "replace").decode(encoding) if ascii_only() else text
    )
    return text.count("\n")


def show_result(result: "Result", everything: bool = False) -> None:
    from rich.console import Console

    from labtui.views.report import recap, report

    console = Console()
    colour = bool(console.color_system) and not console.no_color and not ascii_only()
    lines = show(report(result, everything, colour))
    if console.is_terminal and lines > console.height:
        for again in recap(result):
            show(again)


def show_run(run: "Run", as_json: bool, everything: bool = False) -> None:
    if as_json:
        show_json(run.document())
    else:
        show_result(run.result, everything)
        sys.stdout.flush()
        say(f"run {run.id} is in {run.path}")


def show_json(document: Any) -> None:
    print(json.dumps(document, allow_nan=False))


def say(message: object) -> None:
    from labtui.views.text import plain

    print(" ".join(plain(message).plain.splitlines()), file=sys.stderr, flush=True)
