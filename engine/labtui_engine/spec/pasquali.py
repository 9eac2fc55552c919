"""The settings of the protocols in `studies.pasquali`. Their quantities are percentages."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from labtui_engine.spec.base import Spec
from labtui_engine.spec.settings import Lesioning, Settings, dotted
from labtui_engine.spec.wagering import BlindsightRecipe, GrammarRecipe, IowaRecipe, Share

Percent = Annotated[float, Field(ge=0, le=100)]
Cells = Annotated[tuple[Percent, ...], Field(min_length=4, max_length=4)]
"""High and correct, high and wrong, low and correct, low and wrong."""
ByBlock = Annotated[tuple[Percent, ...], Field(min_length=5, max_length=5)]

_MEASURES = "accuracy advantageous high hits correct_rejections"


def _of_tables(tests: str) -> tuple[str, ...]:
    return (*dotted(f"{tests} change", _MEASURES), *dotted(tests, "type_2_d_prime table_miss"))


class Vision(Settings):
    added_noise: Share = 0.0012
    """In the subthreshold test, this is added to every input but the stimulus."""
    low_vision: Share = 0.3
    """In the low-vision test, the stimulus is multiplied by this."""


class VisionTables(Spec):
    suprathreshold: Cells
    """High and correct, high and wrong, low and correct, low and wrong."""
    subthreshold: Cells
    """Likewise."""
    low_vision: Cells | None = None
    """Likewise."""


class BlindsightSettings(Vision):
    quantities: ClassVar = _of_tables("suprathreshold subthreshold low_vision")
    cohort_quantities: ClassVar = quantities
    recipes: ClassVar = (BlindsightRecipe,)

    paper: VisionTables
    human: VisionTables

    def stored_trials(self, networks: int) -> int:
        return 600


class GrammarTables(Spec):
    implicit: Cells
    """High and correct, high and wrong, low and correct, low and wrong."""
    explicit: Cells
    """Likewise."""


class GrammarSettings(Settings):
    quantities: ClassVar = _of_tables("implicit explicit")
    cohort_quantities: ClassVar = quantities
    recipes: ClassVar = (GrammarRecipe,)

    paper: GrammarTables
    human: GrammarTables

    def stored_trials(self, networks: int) -> int:
        return 120


class Curves(Spec):
    deck: ByBlock
    """Good choices in epochs 11-30, 31-60, 61-100, 101-150 and 151-200."""
    low: ByBlock
    """The wager score in those epochs, at low awareness."""
    high: ByBlock
    """And at high awareness."""


class IowaSettings(Settings):
    quantities: ClassVar = (*dotted("late", "deck low high"), *dotted("lag", "low high"))
    cohort_quantities: ClassVar = quantities
    recipes: ClassVar = (IowaRecipe,)

    wager_score: Literal["advantageous", "high"]
    """Wagers that are high on a good deck or low on a bad one; or simply the high ones."""
    paper: Curves

    def stored_trials(self, networks: int) -> int:
        return 4000


class WagerLesionSettings(Vision, Lesioning):
    recipes: ClassVar = (BlindsightRecipe, GrammarRecipe, IowaRecipe)

    def stored_trials(self, networks: int) -> int:
        return 1000 * (len(self.lesions) + 1)
