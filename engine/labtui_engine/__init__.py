"""labtui's headless engine. Its public names load on first use, so importing it is free."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from labtui_engine.api import lesion, run
    from labtui_engine.errors import InputError, LabError
    from labtui_engine.measures.metad import fit_meta_d
    from labtui_engine.reading.trials import read_trials
    from labtui_engine.runs.catalogue import load_run

__version__ = "0.3.0"
__all__ = ["InputError", "LabError", "fit_meta_d", "lesion", "load_run", "read_trials", "run"]

_MODULES = {
    "InputError": "errors",
    "LabError": "errors",
    "fit_meta_d": "measures.metad",
    "lesion": "api",
    "load_run": "runs.catalogue",
    "read_trials": "reading.trials",
    "run": "api",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
