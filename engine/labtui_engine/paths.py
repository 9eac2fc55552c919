"""Where labtui keeps things."""

import os
from pathlib import Path

from platformdirs import user_data_path


def home() -> Path:
    return _folder("LABTUI_HOME", user_data_path("labtui"))


def data() -> Path:
    return _folder("LABTUI_DATA", user_data_path("labtui") / "data")


def runs() -> Path:
    return home() / "runs"


def cohorts() -> Path:
    return home() / "cohorts"


def presets() -> Path:
    """The user's own."""
    return home() / "presets"


def scratch() -> Path:
    """Files that take seconds to make again."""
    return home() / "scratch"


def typed_path(text: str | os.PathLike[str]) -> Path:
    """A leading ~ is expanded if it names a user. pathlib would raise where it does not."""
    return Path(os.path.expanduser(text))  # noqa: PTH111


def _folder(variable: str, default: Path) -> Path:
    return typed_path(os.environ.get(variable) or default).absolute()
