"""The Iowa gambling task, as a network meets it."""

import numpy as np

from labtui_engine.arrays import Array
from labtui_engine.spec.wagering import Decks


def wins(task: Decks, decks: Array, luck: Array) -> Array:
    """`luck` is uniform from 0 to 1."""
    return np.asarray(luck < np.take(task.win_chances, decks))


def is_good(task: Decks, decks: Array) -> Array:
    return np.asarray(np.take(task.win_chances, decks) > 0.5)


def after(task: Decks, decks: Array, won: Array) -> Array:
    """The input of the next trial: the deck that was chosen, and whether it won."""
    chosen = decks[..., None] == np.arange(len(task.win_chances))
    return np.concatenate([chosen, won[..., None]], axis=-1)
