"""Independent random streams, named by what they are for."""

import hashlib
from dataclasses import dataclass

import numpy as np


def derive(*name: str | float) -> int:
    """A seed that has nothing in common with that of any other name."""
    return int.from_bytes(hashlib.blake2b(repr(name).encode(), digest_size=7).digest())


@dataclass(frozen=True)
class Seeds:
    """The draws of one network. They depend on nothing but the seed and the network's index."""

    seed: int
    network: int

    def of(self, *purpose: str | float) -> int:
        return derive(self.seed, self.network, *purpose)

    def rng(self, *purpose: str | float) -> np.random.Generator:
        return np.random.default_rng(self.of(*purpose))
