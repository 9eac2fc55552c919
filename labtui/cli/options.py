"""Options that several commands take."""

from typing import Annotated

from typer import Argument, Option

from labtui.cli import output
from labtui_engine import paths
from labtui_engine.errors import InputError


def _presets() -> list[str]:
    from labtui_engine.spec.sources import built_in, own_presets

    return [*built_in(), *own_presets()]


def _runs() -> list[str]:
    return ["last", *(folder.name for folder in paths.runs().glob("[!.]*/"))]


PresetName = Annotated[
    str,
    Argument(
        metavar="PRESET",
        help="A name from `labtui presets`, or a TOML file.",
        autocompletion=_presets,
    ),
]
RunName = Annotated[
    str,
    Argument(
        metavar="RUN", help="An id, a unique prefix, a folder, or `last`.", autocompletion=_runs
    ),
]
Model = Annotated[
    str | None, Option(metavar="FILE.py:Class", help="Your own nn.Module as the encoder.")
]
Device = Annotated[
    str | None, Option(metavar="auto|cpu|cuda|cuda:0,1", help="auto takes the least busy GPU.")
]
Workers = Annotated[
    int | None, Option(metavar="N", help="CPU processes; by default one a core, up to 8.")
]
Trials = Annotated[
    int | None, Option(metavar="N", help="Trials for each network and lesion; 2,000 by default.")
]
Cut = Annotated[
    str | None, Option(metavar="own|median", help="Where the decision is cut; median by default.")
]
Detach = Annotated[bool, Option("--detach", help="Start the run, print its id, and return.")]
Json = Annotated[bool, Option("--json", help="Print one JSON document.")]
Ascii = Annotated[bool, Option("--ascii", help="Draw in ASCII.", callback=output.ask_for_ascii)]


def split(values: str | list[str] | None) -> list[str]:
    """The items of an option that takes commas, repeats, or both."""
    listed = [values] if isinstance(values, str) else values or []
    return [item.strip() for value in listed for item in value.split(",")]


def numbers(option: str, values: str | list[str] | None) -> list[float]:
    try:
        return [float(item) for item in split(values)]
    except ValueError:
        given = ",".join(split(values))
        raise InputError(f"{option} is {given!r}; give numbers separated by commas") from None
