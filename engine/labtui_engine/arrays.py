"""Named arrays on disk: safetensors with a checksum, so that damage is noticed."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from labtui_engine.errors import LabError
from labtui_engine.files import replacing

Array = NDArray[Any]
Arrays = dict[str, Array]


class DamagedFileError(LabError):
    pass


def save_arrays(path: Path, arrays: Arrays) -> None:
    arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    with replacing(path) as partial:
        partial.write_bytes(save(arrays, metadata={"crc32": checksum(arrays)}))


def load_arrays(path: Path) -> Arrays:
    with suppress(SafetensorError), safe_open(path, framework="numpy") as stored:
        arrays: Arrays = {name: stored.get_tensor(name) for name in stored.keys()}  # noqa: SIM118
        if stored.metadata() == {"crc32": checksum(arrays)}:
            return arrays
    raise DamagedFileError(f"{path} is damaged; run again to replace it")


def cached(path: Path, make: Callable[[], Arrays]) -> Arrays:
    """The arrays at `path`, made and stored first if they are missing or damaged."""
    with suppress(FileNotFoundError, DamagedFileError):
        return load_arrays(path)
    arrays = make()
    save_arrays(path, arrays)
    return arrays


def checksum(arrays: Arrays) -> str:
    crc = 0
    for name, array in sorted(arrays.items()):
        label = f"{name}{array.dtype}{array.shape}".encode()
        crc = zlib.crc32(np.ascontiguousarray(array).data, zlib.crc32(label, crc))
    return str(crc)
