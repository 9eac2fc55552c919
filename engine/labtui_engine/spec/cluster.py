"""What a run asks of Slurm."""

import math
import re

from pydantic import Field, field_validator

from labtui_engine.spec.base import Spec


class Slurm(Spec):
    partition: str | None = Field(None, pattern=r"^[\w.,-]+$")
    time: int = Field(60, ge=1, le=100_000)
    """Minutes for each job."""
    gpus: int = Field(0, ge=0, le=256)
    """In all; each is a job of its own."""

    @field_validator("time", mode="before")
    @classmethod
    def _in_minutes(cls, time: object) -> object:
        if not isinstance(time, str) or time.isdecimal():
            return time
        if not (parts := re.fullmatch(r"(?:(\d+)-)?(\d+):(\d\d):(\d\d)", time)):
            raise ValueError(f"{time!r} is no time; give minutes, or [DAYS-]HH:MM:SS")
        days, hours, minutes, seconds = map(int, parts.groups("0"))
        return (24 * days + hours) * 60 + minutes + math.ceil(seconds / 60)
