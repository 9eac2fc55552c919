"""The three simulations in NumPy, one network and one pattern at a time.

They take their random draws in the order that the engine does, and so learn the same weights.
"""

import numpy as np

from labtui_engine.stimuli.detection import detection_patterns
from labtui_engine.stimuli.grammars import encode, materials


def logistic(x):
    return 1 / (1 + np.exp(-x))


class Weights:
    def __init__(self, values, rate, momentum):
        self.values, self.rate, self.momentum, self.step = values.copy(), rate, momentum, 0

    def change(self, gradient):
        self.step = gradient + self.momentum * self.step if self.momentum else gradient
        self.values += self.step


def backpropagate(lower, upper, x, hidden, output, target):
    output_delta = (target - output) * output * (1 - output)
    hidden_delta = upper.values @ output_delta * hidden * (1 - hidden)
    upper.change(np.outer(hidden, upper.rate * output_delta))
    lower.change(np.outer(x, lower.rate * hidden_delta))


class Comparing:
    def __init__(self, recipe, rng, units, slots):
        self.model, self.slots, training = recipe.model, slots, recipe.training
        shape = (units, self.model.hidden)
        self.start = [rng.uniform(-1, 1, shape), rng.uniform(-1, 1, shape[::-1])]
        self.first = (training.first_rate, training.momentum)
        self.wager, self.bias = (
            Weights(rng.uniform(0, 0.1, size), training.wager_rate, training.momentum)
            for size in ((units, 2), 2)
        )
        self.bias.values *= self.model.wager_biases
        self.reset()

    def reset(self):
        self.lower, self.upper = (Weights(each, *self.first) for each in self.start)

    def trial(self, x, target, first_learns=True, second_learns=True):
        hidden = logistic(x @ self.lower.values)
        output = logistic(hidden @ self.upper.values)
        if first_learns:
            backpropagate(self.lower, self.upper, x, hidden, output, target)
        if second_learns:
            slots = output.reshape(self.slots, -1)
            answer = ((slots == slots.max(1)[:, None]) & (slots > self.model.threshold)).ravel()
            compared = x - (answer if self.model.compares == "winners" else output)
            wager = logistic(compared @ self.wager.values + self.bias.values)
            wanted = np.array([1, 0] if (answer == target).all() else [0, 1])
            delta = self.wager.rate * (wanted - wager) * wager * (1 - wager)
            self.wager.change(np.outer(compared, delta))
            if self.model.wager_biases:
                self.bias.change(delta)


def blindsight(recipe, seeds):
    rng, (inputs, targets) = seeds.rng("training"), detection_patterns(recipe.stimuli, seeds)
    network, shuffled = Comparing(recipe, rng, inputs.shape[1], 1), recipe.stimuli.order != "blocks"
    for _ in range(recipe.training.epochs):
        for at in rng.permutation(len(inputs)) if shuffled else range(len(inputs)):
            network.trial(inputs[at], targets[at])
    return {"first.hidden": network.lower.values, "wager": network.wager.values}


def grammar(recipe, seeds):
    rng, (random, training, *_) = seeds.rng("training"), materials(recipe.stimuli, seeds)
    network, random, strings = Comparing(recipe, rng, 48, 8), encode(random), encode(training)
    for _ in range(recipe.training.epochs):
        for at in rng.permutation(len(random)):
            network.trial(random[at], random[at], first_learns=at < len(random) // 2)
    network.reset()
    weights = {"wager": network.wager.values}
    for epoch in range(1, recipe.training.explicit_epochs + 1):
        for at in rng.permutation(len(strings)):
            network.trial(strings[at], strings[at], second_learns=False)
        if epoch == recipe.training.implicit_epochs:
            weights["implicit.hidden"] = network.lower.values.copy()
    return weights | {"explicit.output": network.upper.values}


def iowa(recipe, seeds):
    rng, training, reach = seeds.rng("training"), recipe.training, recipe.model.exploration
    start = [rng.uniform(-1, 1, shape) for shape in ((5, 40), (40, 4), (40, 40), (40, 2))]
    lower, upper = (Weights(each, training.first_rate, training.momentum) for each in start[:2])
    watchers = [
        [Weights(each, rate, training.momentum) for each in start[2:]]
        for rate in training.wager_rates
    ]
    x, decks, wagers = np.zeros(5), [], []
    for _ in range(training.epochs):
        noises = [rng.uniform(-reach, reach, (10, size)) for size in (40, 4, 40, 2)]
        for *noise, luck in zip(*noises, rng.uniform(0, 1, 10), strict=True):
            hidden = logistic(x @ lower.values) + noise[0]
            output = logistic(hidden @ upper.values) + noise[1]
            decks.append(deck := output.argmax())
            won, chosen = luck < recipe.stimuli.win_chances[deck], np.eye(4)[deck]
            backpropagate(lower, upper, x, hidden, output, chosen if won else 1 - chosen)
            for below, above in watchers:
                second = logistic(hidden @ below.values) + noise[2]
                wager = logistic(second @ above.values) + noise[3]
                wagers.append(wager[0] >= wager[1])
                backpropagate(below, above, hidden, second, wager, np.array([won, not won]))
            x = np.append(chosen, won)
    return {
        "decks": np.array(decks),
        "high": np.reshape(wagers, (-1, 2)).T,
        "second.hidden": np.array([below.values for below, _ in watchers]),
    }
