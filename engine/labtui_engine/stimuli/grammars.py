"""The two finite-state grammars of Dienes et al. (1995), and their strings as inputs."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from labtui_engine.arrays import Array
from labtui_engine.seeds import Seeds
from labtui_engine.spec.wagering import Strings

LETTERS, SHORTEST, SLOTS = "MRTVX", 3, 8
_END, _HELD_OUT = -1, 17
# For each state, where each letter leads.
_GRAMMARS = {
    "A": [
        {"X": 1, "V": 2},
        {"M": 1, "X": 3},
        {"T": 2, "V": 4},
        {"R": 2, "M": _END},
        {"T": 3, "M": _END},
    ],
    "B": [
        {"X": 1, "V": 2},
        {"M": 2, "X": 4},
        {"V": 3, "T": 4},
        {"T": 3, "R": 1},
        {"R": 4, "M": _END},
    ],
}


class Materials(NamedTuple):
    """One network's strings."""

    random: list[str]
    training: list[str]
    grammatical: list[str]
    """With `ungrammatical`, the test."""
    ungrammatical: list[str]


@cache
def language(grammar: str) -> list[str]:
    """Every string of 3 to 8 letters. Random walks would favour the short ones."""

    def endings(state: int, start: str) -> Iterator[str]:
        if state == _END:
            yield start
        elif len(start) < SLOTS:
            for letter, following in _GRAMMARS[grammar][state].items():
                yield from endings(following, start + letter)

    return [string for string in endings(0, "") if len(string) >= SHORTEST]


def materials(task: Strings, seeds: Seeds) -> Materials:
    rng, a = seeds.rng("strings"), language("A")

    def some(strings: Iterable[str], count: int, replace: bool = False) -> list[str]:
        return [str(each) for each in rng.choice(list(strings), count, replace)]

    lengths = rng.integers(SHORTEST, SLOTS + 1, task.random_strings)
    random = ["".join(some(LETTERS, length, replace=True)) for length in lengths]
    if task.hold_out:
        shuffled = some(a, len(a))
        training, test = shuffled[_HELD_OUT:], shuffled[:_HELD_OUT]
    elif task.sampling == "all":
        training = a + some(a, task.training_strings - len(a), replace=True)
        test = some(a, task.test_strings)
    else:
        training, test = (some(a, n, True) for n in (task.training_strings, task.test_strings))
    only_b = [string for string in language("B") if string not in a]
    return Materials(random, training, test, some(only_b, len(test)))


def encode(strings: Iterable[str]) -> Array:
    """In each slot, a unit for each letter, and a sixth for none."""
    alphabet = LETTERS + " "
    letters = np.array([[alphabet.index(letter) for letter in s.ljust(SLOTS)] for s in strings])
    return np.reshape(np.eye(len(alphabet))[letters], (len(letters), -1))
