"""Lesions, and their written form: `conv1:gain=0.1+z:noise=2`."""

import re
from typing import NamedTuple

from labtui_engine.errors import InputError, unknown

KINDS = ("gain", "noise", "ablate")
SEVERITIES = {
    "gain": ("0.5", "0.2", "0.1", "0.05", "0.02", "0.01"),
    "noise": ("0.25sd", "0.5sd", "1sd", "2sd", "4sd", "8sd"),
    "ablate": ("0.1", "0.25", "0.5", "0.75", "0.85", "0.95"),
}
"""The steps of the atlas and of the bench, mildest first."""
_LARGEST = {"gain": 1000, "noise": 1000, "ablate": 1}
_FORM = re.compile(
    r"(?P<site>[\w.]+):(?P<kind>\w+)=(?P<amount>-?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?)(?P<unit>sd)?"
)


class Lesion(NamedTuple):
    """A change to the output of one site, at test time."""

    site: str
    kind: str
    amount: float
    relative: bool = False
    """Noise is in units of the site's own activation SD."""

    @property
    def severity(self) -> str:
        return f"{self.amount:.12g}{'sd' * self.relative}"

    def __str__(self) -> str:
        return f"{self.site}:{self.kind}={self.severity}"


Condition = tuple[Lesion, ...]
"""Lesions that act together. The empty condition is the intact network."""


def parse_condition(text: str) -> Condition:
    """A plus that is followed by digits may be part of a number, as in 1e+2."""
    parts = re.split(r"\+(?!\d)|\+(?=[\w.]+:)", "".join(text.split()))
    return tuple(_parse_lesion(part) for part in parts)


def label(condition: Condition) -> str | None:
    return "+".join(map(str, condition)) or None


def at_site(condition: Condition, site: str) -> Condition:
    return tuple(lesion for lesion in condition if lesion.site == site)


def sites_of(condition: Condition) -> str | None:
    return "+".join(dict.fromkeys(lesion.site for lesion in condition)) or None


def _parse_lesion(text: str) -> Lesion:
    parts = _FORM.fullmatch(text)
    if not parts:
        raise InputError(f"{text!r} is no lesion; write SITE:KIND=NUMBER, as in conv1:gain=0.01")
    kind, amount = parts["kind"], float(parts["amount"])
    if kind not in KINDS:
        raise unknown("kind of lesion", kind, KINDS)
    if not 0 <= amount <= _LARGEST[kind]:
        raise InputError(f"{kind} is {amount:g}; give a number from 0 to {_LARGEST[kind]}")
    if parts["unit"] and kind != "noise":
        raise InputError(f"only noise is measured in sd; write {text.removesuffix('sd')}")
    return Lesion(parts["site"], kind, amount, bool(parts["unit"]))
