"""A claim: a sentence of a paper, and the checks that would bear it out."""

from typing import Literal, Self

from pydantic import Field, model_validator

from labtui_engine.spec.base import Spec


class Check(Spec):
    """Either a direction, or a band with one or two ends."""

    quantity: str
    direction: Literal["up", "down"] | None = None
    than: float = 0
    """What a direction is measured from, such as chance."""
    effect: float | None = None
    """The published size of a directed effect. An interval that excludes it refutes the claim."""
    d_z: float | None = None
    """The same in SDs over networks, for a paper that gives only a paired test."""
    above: float | None = None
    below: float | None = None
    standard_errors: float = Field(0, ge=0)
    """A null's band reaches at least this many standard errors from 0."""
    paper_scale: bool = False
    """The band holds only for the full recipe."""
    any_scale: bool = False
    """The band is no published magnitude, so it counts at the quick scale beside a direction."""

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.direction is None) == (self.above is None and self.below is None):
            raise ValueError("give a check either a direction, or above and below")
        return self


class Claim(Spec):
    id: str
    text: str
    figure: str = ""
    paper: str = ""
    """The published value, in words."""
    lesion: str | None = None
    """In a lesion study, the one that it is about, if not the first."""
    given: tuple[Check, ...] = ()
    """Preconditions, such as matched accuracy. If one is missed, the claim is inconclusive."""
    checks: tuple[Check, ...] = Field(min_length=1)

    def about(self, variant: str, prefix: str) -> Self:
        """The same claim of one variant, whose quantities begin with `prefix`."""
        checks = {
            name: tuple(c.model_copy(update={"quantity": prefix + c.quantity}) for c in each)
            for name, each in (("given", self.given), ("checks", self.checks))
        }
        return self.model_copy(update={"id": f"{self.id}.{variant}", **checks})
