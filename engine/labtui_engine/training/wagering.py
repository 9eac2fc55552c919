"""Training the wagering networks, all of a shard at once. Arrays are over networks first."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import numpy as np

from labtui_engine.arrays import Array, Arrays
from labtui_engine.models.wagering import Layer, Response, TwoLayers, compare, delta, watch
from labtui_engine.seeds import Seeds
from labtui_engine.spec.wagering import (
    BlindsightRecipe,
    Comparator,
    GrammarRecipe,
    IowaRecipe,
    WagerRecipe,
)
from labtui_engine.stimuli import decks
from labtui_engine.stimuli.detection import detection_patterns
from labtui_engine.stimuli.grammars import SLOTS, encode, materials
from labtui_engine.training.cohort import Cohort
from labtui_engine.training.trainer import Reporter

WIDEST_BATCH = 16
"""Networks whose weights stay in a core's cache together."""
_POINTS = 30  # on a curve


class Batch:
    """Each network's own random draws, side by side, and the curves of its progress."""

    def __init__(self, seeds: Sequence[Seeds], reporter: Reporter, dtype: type) -> None:
        self.seeds, self.dtype, self._reporter = seeds, dtype, reporter
        self.each, self._rngs = np.arange(len(seeds)), [each.rng("training") for each in seeds]
        self._trials: list[Array] = []

    def stack(self, arrays: Iterable[Array]) -> Array:
        return np.array(list(arrays), self.dtype)

    def uniform(self, low: float, high: float, *shape: int) -> Array:
        return self.stack(rng.uniform(low, high, shape) for rng in self._rngs)

    def shuffled(self, count: int) -> Array:
        """With the axes (step, network)."""
        return np.array([rng.permutation(count) for rng in self._rngs]).T

    def epochs(self, epochs: int, steps: int) -> Iterator[int]:
        """Reports what is passed to `saw` meanwhile."""
        for epoch in range(epochs):
            yield epoch
            if (epoch + 1) % -(-epochs // _POINTS) == 0 or epoch + 1 == epochs:
                span = ((epoch + 1) * steps - len(self._trials), (epoch + 1) * steps)
                means = np.mean(self._trials, 0).reshape(2, -1).T.tolist()
                for seeds, (accuracy, confidence) in zip(self.seeds, means, strict=True):
                    curves = {"accuracy": accuracy, "confidence": confidence}
                    self._reporter.learned(seeds.network, span, epochs * steps, curves)
                self._trials.clear()

    def saw(self, is_correct: Array, is_high: Array) -> None:
        self._trials.append(np.array([is_correct, is_high]))


def train(
    cohort: Cohort[WagerRecipe],
    networks: Sequence[int],
    reporter: Reporter,
    dtype: type = np.float32,
) -> Iterator[tuple[int, Arrays]]:
    if networks:
        batch = Batch([cohort.seeds(network) for network in networks], reporter, dtype)
        state = _PROCEDURES[cohort.recipe.data](cohort.recipe, batch)
        for place, network in enumerate(networks):
            yield network, {name: array[place] for name, array in state.items()}


def _blindsight(recipe: BlindsightRecipe, batch: Batch) -> Arrays:
    patterns = (detection_patterns(recipe.stimuli, seeds) for seeds in batch.seeds)
    inputs, targets = map(batch.stack, zip(*patterns, strict=True))
    state, count = _initial(recipe.model, recipe.stimuli.units, batch), inputs.shape[1]
    learn = _together(recipe, state, batch, slots=1)
    for _ in batch.epochs(recipe.training.epochs, count):
        for at in batch.shuffled(count) if recipe.stimuli.order == "shuffled" else range(count):
            learn(inputs[batch.each, at, None], targets[batch.each, at, None], None)
    return state


def _grammar(recipe: GrammarRecipe, batch: Batch) -> Arrays:
    """Wagering is learned on random strings. The first order then starts over, on grammar A."""
    drawn, training = [materials(recipe.stimuli, seeds) for seeds in batch.seeds], recipe.training
    random = batch.stack(encode(each.random) for each in drawn)
    state, count = _initial(recipe.model, random.shape[-1], batch), random.shape[1]
    fresh = {name: array.copy() for name, array in state.items() if name.startswith("first")}
    learn = _together(recipe, state, batch, SLOTS)
    for _ in batch.epochs(training.epochs, count):
        for at in batch.shuffled(count):
            learn(random[batch.each, at, None], random[batch.each, at, None], at < count // 2)

    strings = batch.stack(encode(each.training) for each in drawn)
    first = TwoLayers(fresh, "first", training.first_rate, training.momentum)
    state = {name: array for name, array in state.items() if name not in fresh}
    further = training.explicit_epochs - training.implicit_epochs
    for test, epochs in (("implicit", training.implicit_epochs), ("explicit", further)):
        for at in (at for _ in range(epochs) for at in batch.shuffled(strings.shape[1])):
            string = strings[batch.each, at, None]
            hidden = first.hidden(string)
            first.learn(string, hidden, first.output(hidden), string)
        state |= {name.replace("first", test): array.copy() for name, array in fresh.items()}
    return state


def _initial(model: Comparator, units: int, batch: Batch) -> Arrays:
    state = {
        "first.hidden": batch.uniform(-1, 1, units, model.hidden),
        "first.output": batch.uniform(-1, 1, model.hidden, units),
        "wager": batch.uniform(0, 0.1, units, 2),
        "wager.biases": batch.uniform(0, 0.1, 1, 2),
    }
    return {name: each for name, each in state.items() if model.wager_biases or "bias" not in name}


def _together(
    recipe: BlindsightRecipe | GrammarRecipe, state: Arrays, batch: Batch, slots: int
) -> Callable[[Array, Array, Array | None], None]:
    """A step in which the first order learns its target, and the second whether it was met."""
    training = recipe.training
    first = TwoLayers(state, "first", training.first_rate, training.momentum)
    wager = Layer(state, "wager", training.wager_rate, training.momentum)

    def learn(inputs: Array, targets: Array, learning: Array | None) -> None:
        seen = compare(recipe.model, first, wager, inputs, slots)
        is_met = (seen.answers == targets).all(-1)
        first.learn(inputs, seen.hidden, seen.outputs, targets, learning)
        wager.learn(seen.evidence, delta(_high_if(is_met) - seen.wagers, seen.wagers))
        batch.saw(is_met, seen.is_high)

    return learn


def _high_if(condition: Array) -> Array:
    return np.asarray(condition[..., None] == np.array([True, False]))


def _iowa(recipe: IowaRecipe, batch: Batch) -> Arrays:
    """Both levels of awareness watch one first-order network, along the second axis."""
    task, model, training = recipe.stimuli, recipe.model, recipe.training
    count = len(task.win_chances)
    state = {
        "first.hidden": batch.uniform(-1, 1, 1, count + 1, model.hidden),
        "first.output": batch.uniform(-1, 1, 1, model.hidden, count),
        "second.hidden": batch.uniform(-1, 1, 1, model.hidden, model.second_order).repeat(2, 1),
        "second.output": batch.uniform(-1, 1, 1, model.second_order, 2).repeat(2, 1),
    }
    first = TwoLayers(state, "first", training.first_rate, training.momentum)
    rates = batch.stack(np.reshape(training.wager_rates, (2, 1, 1)))
    second = TwoLayers(state, "second", rates, training.momentum)
    sizes = {"hidden": model.hidden, "outputs": count, "second_order": model.second_order}
    noise = partial(batch.uniform, -model.exploration, model.exploration, task.cards, 1, 1)

    inputs, history = batch.stack(np.zeros((len(batch.each), 1, 1, count + 1))), []
    for _ in batch.epochs(training.epochs, task.cards):
        jitter = {site: noise(size) for site, size in (sizes | {"wagers": 2}).items()}
        luck = batch.uniform(0, 1, task.cards, 1, 1)
        for card in range(task.cards):
            seen = watch(first, second, inputs, partial(_jittered, jitter, card))
            deck = seen.answers.argmax(-1)
            won = decks.wins(task, deck, luck[:, card])
            _learn_from_card(first, second, inputs, seen, won)
            inputs = decks.after(task, deck, won).astype(batch.dtype)
            history.append(np.concatenate([deck, won, seen.is_high], axis=1)[..., 0])
            batch.saw(decks.is_good(task, deck)[:, 0], seen.is_high[:, 1])
    trials = np.stack(history, axis=-1).astype(np.int8)
    return state | {"decks": trials[:, 0], "won": trials[:, 1], "high": trials[:, 2:]}


def _jittered(jitter: Arrays, card: int, site: str, activity: Array) -> Array:
    return np.asarray(activity + jitter[site][:, card])


def _learn_from_card(
    first: TwoLayers, second: TwoLayers, inputs: Array, seen: Response, won: Array
) -> None:
    """A win asks for that deck and a high wager; a loss, for every other deck and a low one."""
    first.learn(inputs, seen.hidden, seen.outputs, seen.answers == won[..., None])
    second.learn(seen.hidden, seen.evidence, seen.wagers, _high_if(won))


_PROCEDURES: dict[str, Callable[..., Arrays]] = {
    "detection": _blindsight,
    "grammar": _grammar,
    "decks": _iowa,
}
