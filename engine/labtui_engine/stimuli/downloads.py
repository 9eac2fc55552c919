import os
from collections.abc import Callable
from pathlib import Path

from labtui_engine.files import replacing


def address(variable: str, mirror: str, file: Path) -> str:
    return f"{os.environ.get(variable, mirror).rstrip('/')}/{file.name}"


def download(url: str, file: Path, check: Callable[[Path], object]) -> None:
    """The file appears only if `check` raises nothing. A failed transfer is an OSError."""
    import pooch

    with replacing(file) as partial:
        pooch.HTTPDownloader(timeout=20)(url, partial, None)
        check(partial)
