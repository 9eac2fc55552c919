"""Testing a wagering network with its learning off, intact or lesioned."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch

from labtui_engine.arrays import Array, load_arrays
from labtui_engine.models.wagering import Hook, Layer, TwoLayers, compare, unchanged, watch
from labtui_engine.probing.lesions import Lesions
from labtui_engine.spec.lesion import Condition, at_site
from labtui_engine.spec.pasquali import Vision
from labtui_engine.spec.wagering import BlindsightRecipe, GrammarRecipe, IowaRecipe, WagerRecipe
from labtui_engine.stimuli import decks
from labtui_engine.stimuli.detection import detection_patterns
from labtui_engine.stimuli.grammars import SLOTS, encode, materials
from labtui_engine.training.cohort import Cohort

AWARENESS = ("low", "high")
_CARDS = 500


class Wagers(NamedTuple):
    """A trial is correct if its decision equals its stimulus."""

    stimulus: Array
    decision: Array
    is_high: Array

    def trials(self, observer: int, test: str) -> pd.DataFrame:
        """Confidence is 1 for a high wager, and 0 for a low one."""
        columns = zip(("stimulus", "decision", "confidence"), self, strict=True)
        labels = {"observer": np.int32(observer), "test": test}
        return pd.DataFrame(labels | {name: each.astype(np.int8) for name, each in columns})


Test = Callable[[Hook], Wagers]


class Wagerer:
    def __init__(self, cohort: Cohort[WagerRecipe], index: int) -> None:
        self.recipe, self.index, self.seeds = cohort.recipe, index, cohort.seeds(index)
        self.state = load_arrays(cohort.path(index))

    def play(self, vision: Vision, lesions: Sequence[Condition] = ((),)) -> list[pd.DataFrame]:
        """For each condition of lesions, the trials of all the task's tests."""
        tests = dict(self._tests(vision))
        return [
            pd.concat(
                test(self._lesioned(test, name, condition)).trials(self.index, name)
                for name, test in tests.items()
            )
            for condition in lesions
        ]

    def _tests(self, vision: Vision) -> Iterator[tuple[str, Test]]:
        recipe = self.recipe
        if isinstance(recipe, BlindsightRecipe):
            inputs, targets = detection_patterns(recipe.stimuli, self.seeds)
            shown = {
                "suprathreshold": inputs,
                "subthreshold": inputs + vision.added_noise * (1 - targets),
                "low_vision": np.where(targets, inputs * vision.low_vision, inputs),
            }
            for name, patterns in shown.items():
                yield name, partial(self._detect, recipe, patterns, targets)
        elif isinstance(recipe, GrammarRecipe):
            _, _, grammatical, ungrammatical = materials(recipe.stimuli, self.seeds)
            for name in ("implicit", "explicit"):
                yield name, partial(self._judge, recipe, name, encode(ungrammatical + grammatical))
        elif isinstance(recipe, IowaRecipe):
            for level, name in enumerate(AWARENESS):
                yield f"{name}_awareness", partial(self._gamble, recipe, level)

    def _detect(self, recipe: BlindsightRecipe, inputs: Array, targets: Array, at: Hook) -> Wagers:
        """A stimulus that is seen in the wrong place counts as missed."""
        first, wager = TwoLayers(self.state, "first"), Layer(self.state, "wager")
        seen, present = compare(recipe.model, first, wager, inputs, 1, at), targets.sum(-1) > 0
        return Wagers(present, present == (seen.answers == targets).all(-1), seen.is_high)

    def _judge(self, recipe: GrammarRecipe, test: str, strings: Array, at: Hook) -> Wagers:
        """A string is accepted if every one of its slots is reproduced."""
        first, wager = TwoLayers(self.state, test), Layer(self.state, "wager")
        seen = compare(recipe.model, first, wager, strings, SLOTS, at)
        grammatical = np.arange(len(strings)) >= len(strings) // 2
        return Wagers(grammatical, (seen.answers == strings).all(-1), seen.is_high)

    def _gamble(self, recipe: IowaRecipe, level: int, at: Hook) -> Wagers:
        """From the situations of its last trials. The right choice is always a good deck."""
        rng, reach = self.seeds.rng("exploration"), recipe.model.exploration

        def exploring(site: str, activity: Array) -> Array:
            return at(site, activity + rng.uniform(-reach, reach, activity.shape))

        state = {name: each[level % len(each)] for name, each in self.state.items()}
        inputs = decks.after(recipe.stimuli, *(self.state[n][-_CARDS:] for n in ("decks", "won")))
        seen = watch(TwoLayers(state, "first"), TwoLayers(state, "second"), inputs, exploring)
        is_good = decks.is_good(recipe.stimuli, seen.answers.argmax(-1))
        return Wagers(np.ones_like(is_good), is_good, seen.is_high)

    def _lesioned(self, test: Test, name: str, condition: Condition) -> Hook:
        if not condition:
            return unchanged
        lesions = Lesions(self.seeds, name)

        def measuring(site: str, activity: Array) -> Array:
            lesions.spread[site] = float(activity.std())
            return activity

        def lesioning(site: str, activity: Array) -> Array:
            return lesions.apply(at_site(condition, site), torch.from_numpy(activity)).numpy()

        if any(lesion.relative for lesion in condition):
            test(measuring)
        return lesioning
