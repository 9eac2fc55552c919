"""What a user can say about a file of trials. Each name is an option of `labtui metad`."""

from typing import Literal

from pydantic import ConfigDict, Field

from labtui_engine.measures.counts import MOST_RATINGS
from labtui_engine.spec.base import Spec


class ReadOptions(Spec):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    by: tuple[str, ...] = ()
    """Columns whose values are fitted apart, such as Condition; file is the file's name."""
    where: tuple[str, ...] = ()
    """Rows to keep, as in Training=main, Block!=0,1 or RT_dec>0.2."""
    subject: str | None = None
    """The column of subjects. With none, each file is one subject."""
    stimulus: str | None = None
    """The column that says what was shown."""
    response: str | None = None
    """The column of answers."""
    accuracy: str | None = None
    """A column of right and wrong, to use in place of the answers."""
    confidence: str | None = None
    """The column of confidence."""
    stimulus_codes: tuple[str, str] | None = None
    """The codes of S1 and S2. Trials with any other are dropped."""
    response_codes: tuple[str, str] | None = None
    """The answers that mean S1 and S2. Trials with any other are dropped."""
    accuracy_codes: tuple[str, str] | None = None
    """The codes of wrong and right."""
    order: tuple[str, ...] = Field((), max_length=MOST_RATINGS)
    """The ratings, from least to most sure."""
    range: tuple[float, float] | None = None
    """The ends of the confidence scale. Trials outside it are dropped."""
    ratings: int | None = Field(None, ge=2, le=MOST_RATINGS)
    """Bin confidence by quantiles into this many ratings; 4 if it is continuous."""
    missing: tuple[str, ...] = ()
    """More marks of a missing value, as in -1, or Response=0 for one column."""
    sheet: str | None = None
    """The sheet of a workbook."""
    pool: bool = False
    """A subject who is in several files is one person, with all those trials."""
    exact_labels: bool = False
    """Subjects or conditions that differ only in letter case really are different."""
    cut: Literal["median", "own"] | None = None
    """For a run: cut its networks' evidence again."""
