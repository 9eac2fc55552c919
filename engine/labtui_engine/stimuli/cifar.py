"""CIFAR-10 (Krizhevsky 2009), from the official binary archive; the other one is pickled."""

import tarfile
from functools import partial
from pathlib import Path

import numpy as np

from labtui_engine import paths
from labtui_engine.arrays import Arrays
from labtui_engine.errors import InputError, UnavailableError
from labtui_engine.stimuli.downloads import address, download
from labtui_engine.stimuli.images import SIDE, DataSet, md5, prepared

MIRROR = "https://www.cs.toronto.edu/~kriz"
MD5 = "c32a1d4ab5d03f1284b67883e8d87530"


def archive() -> Path:
    return paths.data() / "cifar10" / "cifar-10-binary.tar.gz"


def load_cifar() -> DataSet:
    file = archive()
    if not file.exists():
        url = address("LABTUI_CIFAR_URL", MIRROR, file)
        advice = f"put {file.name} in {file.parent}, or set data to a folder of images"
        try:
            download(url, file, partial(_check, f"{url} failed its checksum; {advice}"))
        except OSError as error:
            cause = f"cannot download {url} ({type(error).__name__})"
            raise UnavailableError(f"no CIFAR-10: {cause}; {advice}") from None
    _check(f"{file} is damaged; replace it, or delete it to have it downloaded", file)
    return prepared("cifar10", MD5, partial(_read, file))


def _check(complaint: str, file: Path) -> None:
    if md5(file.read_bytes()) != MD5:
        raise InputError(complaint)


def _read(file: Path) -> Arrays:
    with tarfile.open(file) as packed:
        batches = {
            member.name: content.read()
            for member in packed
            if member.name.endswith(".bin") and (content := packed.extractfile(member))
        }
    arrays = {}
    for split, word in (("train", "data_batch"), ("test", "test_batch")):
        joined = b"".join(batches[name] for name in sorted(batches) if word in name)
        records = np.frombuffer(joined, np.uint8).reshape(-1, 1 + 3 * SIDE**2)
        arrays[f"{split}_labels"] = records[:, 0]
        arrays[f"{split}_images"] = records[:, 1:].reshape(-1, 3, SIDE, SIDE)
    return arrays
