"""The recipes of Pasquali et al. (2010): a second network that wagers on a first."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from labtui_engine.spec.base import Spec
from labtui_engine.spec.recipe import Recipe

Rate = Annotated[float, Field(ge=0, le=10)]
Epochs = Annotated[int, Field(ge=0, le=2000)]
Share = Annotated[float, Field(ge=0, le=1)]


class Task(Spec):
    data: str


class Detection(Task):
    data: Literal["detection"]
    """Is one of the inputs above the noise, and which?"""
    units: int = Field(ge=2, le=500)
    """Inputs. There are as many patterns of noise, and as many with a stimulus."""
    noise: Share
    """Every input is uniform from 0 to this; a stimulus is one input from 0 to 1."""
    positions: Literal["once", "random"]
    """Each position has one stimulus, or positions are drawn with replacement."""
    order: Literal["shuffled", "blocks"]
    """blocks: every epoch shows all the noise and then all the stimuli, in one order."""


class Strings(Task):
    data: Literal["grammar"]
    """Strings of grammar A are learned, and then told from those of grammar B."""
    sampling: Literal["draws", "all"]
    """A has 43 strings. draws: with replacement. all: every one is learned, and some are tested."""
    hold_out: bool = False
    """In place of that, 26 are learned and the other 17 are tested."""
    training_strings: int = Field(ge=43, le=1000)
    """In an epoch."""
    test_strings: int = Field(ge=2, le=42)
    """Of each grammar."""
    random_strings: int = Field(ge=2, le=1000)
    """For pre-training the wagers. The first-order network learns half of them."""


class Decks(Task):
    data: Literal["decks"]
    """The Iowa gambling task, with wins and losses of one size."""
    win_chances: tuple[Share, ...] = Field(min_length=2, max_length=20)
    """Of each deck. A good one wins more than half of the time."""
    cards: int = Field(ge=1, le=100)
    """Trials in an epoch."""


class Comparator(Spec):
    hidden: int = Field(ge=1, le=500)
    """Units in the first-order hidden layer."""
    threshold: Share
    """The most active output wins only if it is above this."""
    compares: Literal["graded", "winners"]
    """What the comparator takes from the input: the outputs, or only their winners, as 1."""
    wager_biases: bool
    """Whether the two wager units have biases. No other unit has one."""


class Watcher(Spec):
    hidden: int = Field(ge=1, le=500)
    """Units in the first-order hidden layer."""
    second_order: int = Field(ge=1, le=500)
    """Units in the layer that reads it."""
    exploration: Share
    """Uniform noise of up to this size is added to every activation."""


class Learning(Spec):
    epochs: Epochs
    """Passes over the patterns; for the grammar, over the random strings of pre-training."""
    first_rate: Rate
    """The learning rate of the first-order network."""
    momentum: float = Field(ge=0, lt=1)
    """In both networks."""


class OneRate(Learning):
    wager_rate: Rate
    """The learning rate of the second-order network."""


class Exposure(OneRate):
    implicit_epochs: Epochs
    """On grammar A, before the implicit test."""
    explicit_epochs: Epochs
    """In all, before the explicit test."""

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.explicit_epochs < self.implicit_epochs:
            raise ValueError("explicit_epochs includes implicit_epochs, so it cannot be fewer")
        return self


class TwoRates(Learning):
    epochs: int = Field(ge=20, le=2000)
    """Of so many cards each."""
    wager_rates: tuple[Rate, Rate]
    """The second-order network's learning rate at low and at high awareness."""


class WagerRecipe(Recipe):
    uses_gpu: ClassVar = False

    stimuli: Task
    model: Comparator | Watcher
    training: Learning

    @property
    def data(self) -> str:
        return self.stimuli.data

    @property
    def kind(self) -> str:
        return self.stimuli.data

    @property
    def sites(self) -> tuple[str, ...]:
        return ("hidden", *["comparator"] * isinstance(self.model, Comparator), "second_order")


class BlindsightRecipe(WagerRecipe):
    stimuli: Detection
    model: Comparator
    training: OneRate


class GrammarRecipe(WagerRecipe):
    stimuli: Strings
    model: Comparator
    training: Exposure


class IowaRecipe(WagerRecipe):
    stimuli: Decks
    model: Watcher
    training: TwoRates
