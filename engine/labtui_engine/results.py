"""What a study hands back: tables, verdicts, and descriptions of how to show them."""

from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field

Row = dict[str, Any]
Verdict = Literal["replicated", "not replicated", "inconclusive", "not run"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Shown(Record):
    name: str
    """A word or two, for a tab."""
    title: str
    note: str = ""
    detail: bool = False
    """Left out of the short report."""
    recap: bool = False
    """Shown again at the end of a report that has scrolled off a terminal."""


class TableView(Shown):
    """A column `x` is shown with its interval if the table has `x_low` and `x_high`."""

    kind: Literal["table"] = "table"
    table: str
    columns: list[str]
    digits: int = 2


class Chart(Shown):
    """A figure file draws the interval of `y` too, if the table has one."""

    kind: Literal["line", "scatter", "bars"]
    table: str
    x: str
    y: str
    series: list[str] = []
    diagonal: bool = False


class Histogram(Shown):
    """The table counts `correct` and `error` for each `bin`, or from each `low` to `high`."""

    kind: Literal["histogram"] = "histogram"
    table: str
    panels: list[str]


class HeatMap(Shown):
    kind: Literal["heatmap"] = "heatmap"
    table: str
    rows: list[str]
    columns: str
    value: str


class Facts(Shown):
    """The table has an `item` and its `value`, in words."""

    kind: Literal["facts"] = "facts"
    table: str


class Images(Shown):
    kind: Literal["images"] = "images"
    pictures: dict[str, list[str]]
    """By caption, rows of 8-bit grey pixels in hexadecimal."""


View = Annotated[
    TableView | Chart | Histogram | HeatMap | Facts | Images, Field(discriminator="kind")
]


class CheckResult(Record):
    quantity: str
    criterion: str
    observed: float | None
    interval: tuple[float, float] | None
    verdict: Verdict
    judged: bool
    """Whether the check counts towards its claim at this scale."""


class ClaimResult(Record):
    id: str
    text: str
    figure: str
    verdict: Verdict
    observed: float | None
    interval: tuple[float, float] | None
    paper: str
    variant: str | None
    reason: str | None
    checks: list[CheckResult]
    point: Row | None = None
    """In a sweep, the values of its keys."""


class Result(Record):
    title: str
    preset: str | None = None
    scale: str | None = None
    data: str
    seed: int
    n_networks: int | None = None
    device: str = "cpu"
    variant: str | None = None
    notes: list[str] = []
    tables: dict[str, list[Row]]
    claims: list[ClaimResult] = []
    views: list[View] = []

    @property
    def listed_claims(self) -> list[ClaimResult]:
        """Those to show one by one. A sweep's are shown as tables."""
        return [claim for claim in self.claims if claim.point is None]
