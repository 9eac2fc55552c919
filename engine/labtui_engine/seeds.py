"""Independent random streams, named by what they are for."""

import hashlib
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Seeds:
    """The draws of one network. They depend on nothing but the seed and the network's index."""

    seed: int
    network: int

    def of(self, *purpose: str | float) -> int:
        name = repr((self.seed, self.network, *purpose)).encode()
        return int.from_bytes(hashlib.blake2b(name, digest_size=7).digest())

    def rng(self, *purpose: str | float) -> np.random.Generator:
        return np.random.default_rng(self.of(*purpose))
