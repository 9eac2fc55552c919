"""The logistic networks of Pasquali et al. (2010), which learn one pattern at a time.

Activity has the axes (..., pattern, unit) and weights (..., input, output). In training the
first axis is over networks, so that a whole cohort takes each step at once.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from labtui_engine.arrays import Array, Arrays
from labtui_engine.spec.wagering import Comparator

Hook = Callable[[str, Array], Array]
"""From a site and its activity to what is passed on."""


def unchanged(site: str, activity: Array) -> Array:
    return activity


class Layer:
    """It learns by gradient descent on half the summed squared error, in the arrays it is given."""

    def __init__(self, state: Arrays, name: str, rate: float | Array = 0, momentum: float = 0):
        self.weights, self._biases = state[name], state.get(f"{name}.biases")
        self._rate, self._momentum = rate, momentum
        self._step, self._velocities = np.empty_like(self.weights), list[Array]()

    def __call__(self, inputs: Array) -> Array:
        summed = inputs @ self.weights
        return np.asarray(expit(summed if self._biases is None else summed + self._biases))

    def learn(self, inputs: Array, delta: Array, learning: Array | None = None) -> None:
        """From one pattern. Networks that are not `learning` keep their weights and momentum."""
        delta = delta * self._rate
        np.einsum("...pi,...pj->...ij", inputs, delta, out=self._step)
        steps = [self._step] if self._biases is None else [self._step, delta]
        if self._momentum:
            self._velocities = self._velocities or [np.zeros_like(step) for step in steps]
        chosen = ... if learning is None else np.flatnonzero(learning)
        for at, (values, step) in enumerate(zip((self.weights, self._biases), steps, strict=False)):
            if self._momentum:
                self._velocities[at][chosen] *= self._momentum
                self._velocities[at][chosen] += step[chosen]
                step = self._velocities[at]
            values[chosen] += step[chosen]  # type: ignore[index]


def delta(error: Array, activity: Array) -> Array:
    return np.asarray(error * activity * (1 - activity))


class TwoLayers:
    def __init__(self, state: Arrays, name: str, rate: float | Array = 0, momentum: float = 0):
        self.hidden = Layer(state, f"{name}.hidden", rate, momentum)
        self.output = Layer(state, f"{name}.output", rate, momentum)

    def learn(
        self,
        inputs: Array,
        hidden: Array,
        outputs: Array,
        targets: Array,
        learning: Array | None = None,
    ) -> None:
        at_output = delta(targets - outputs, outputs)
        at_hidden = delta(at_output @ self.output.weights.mT, hidden)
        self.output.learn(hidden, at_output, learning)
        self.hidden.learn(inputs, at_hidden, learning)


class Response(NamedTuple):
    hidden: Array
    outputs: Array
    answers: Array
    """1 for the outputs that won."""
    evidence: Array
    """What the wager units read: the comparator, or the second-order hidden layer."""
    wagers: Array
    """The activity of the units for high and for low."""

    @property
    def is_high(self) -> Array:
        """A tie goes to the first unit."""
        return np.asarray(self.wagers[..., 0] >= self.wagers[..., 1])


def winners(outputs: Array, slots: int = 1, threshold: float = -np.inf) -> Array:
    """In each slot, 1 for the most active unit if it is above the threshold."""
    slotted = outputs.reshape(*outputs.shape[:-1], slots, -1)
    won = np.arange(slotted.shape[-1]) == slotted.argmax(-1, keepdims=True)
    return np.asarray(won & (slotted > threshold), outputs.dtype).reshape(outputs.shape)


def compare(
    model: Comparator,
    first: TwoLayers,
    wager: Layer,
    patterns: Array,
    slots: int = 1,
    at: Hook = unchanged,
) -> Response:
    """An autoassociator, and two wager units that read its input less its output."""
    hidden = at("hidden", first.hidden(patterns))
    outputs = first.output(hidden)
    answers = winners(outputs, slots, model.threshold)
    compared = at("comparator", patterns - (answers if model.compares == "winners" else outputs))
    return Response(hidden, outputs, answers, compared, at("second_order", wager(compared)))


def watch(first: TwoLayers, second: TwoLayers, inputs: Array, at: Hook) -> Response:
    """A network that chooses a deck, and one that wagers from its hidden layer."""
    hidden = at("hidden", first.hidden(inputs))
    outputs = at("outputs", first.output(hidden))
    second_order = at("second_order", second.hidden(hidden))
    wagers = at("wagers", second.output(second_order))
    return Response(hidden, outputs, winners(outputs), second_order, wagers)
