"""What every data set is: labelled 8-bit images of 32 x 32, to train on and to test on."""

import hashlib
from collections.abc import Callable
from typing import NamedTuple

from labtui_engine import paths
from labtui_engine.arrays import Array, Arrays, cached

SIDE = 32


class Split(NamedTuple):
    images: Array
    """uint8, shape (images, colours, 32, 32)."""
    labels: Array
    """Classes, counted from 0."""


class DataSet(NamedTuple):
    train: Split
    test: Split


def prepared(name: str, stamp: str, prepare: Callable[[], Arrays]) -> DataSet:
    """`stamp` names the files as they are now, so one that changes is read and checked again."""
    arrays = cached(paths.scratch() / f"{name}-{stamp}.safetensors", prepare)
    return DataSet(*(Split(arrays[f"{s}_images"], arrays[f"{s}_labels"]) for s in DataSet._fields))


def md5(content: bytes) -> str:
    return hashlib.md5(content, usedforsecurity=False).hexdigest()
