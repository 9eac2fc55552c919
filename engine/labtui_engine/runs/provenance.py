"""What a result was computed with."""

import json
import platform
import shlex
from importlib.metadata import version
from typing import Any

from labtui_engine import __version__
from labtui_engine.files import write_text
from labtui_engine.runs.folder import Run

LIBRARIES = ("torch", "numpy", "scipy", "pandas")


def versions() -> dict[str, str]:
    own = {"labtui": __version__, "python": platform.python_version()}
    return own | {name: version(name) for name in LIBRARIES}


def write_provenance(run: Run, **details: Any) -> None:
    provenance = {
        "versions": versions(),
        "platform": f"{platform.system()} {platform.machine()}",
        "command": shlex.join(run.about.argv),
        "seed": run.about.seed,
    }
    write_text(run.path / "provenance.json", json.dumps(provenance | details, indent=1))
