from typing import Literal

from pydantic import Field, field_validator

from labtui_engine.spec.base import Spec


class FitOptions(Spec):
    """How count tables are fitted. Each name is an option of `labtui metad`."""

    resamples: int = Field(0, ge=0, le=100_000)
    """Bootstrap resamples for each fit's 95% intervals; try 1000."""
    seed: int = Field(0, ge=0)
    """Decides the resamples."""
    pad: float | None = Field(None, ge=0)
    """Added to every cell; 1/(2K) for K ratings by default."""
    sd_ratio: float = Field(1.0, ge=0.1, le=10)
    """For unequal variances, the SD of S1's evidence over S2's."""
    criterion: Literal["relative", "fixed"] = "relative"
    """relative holds c/d', as Maniscalco and Lau do; fixed holds c, as HMeta-d does."""
    exclude_flagged: bool = False
    """Leave flagged fits out of group means and comparisons."""
    all: bool = False
    """Show every measure, and resample every one."""

    @field_validator("resamples")
    @classmethod
    def _enough(cls, resamples: int) -> int:
        if 0 < resamples < 39:
            raise ValueError(f"{resamples} cannot give a 95% interval; use 39 or more, or 1000")
        return resamples
