"""Which rows are kept, and why the others are not."""

import operator
import re
from typing import NamedTuple

import numpy as np

from labtui_engine.arrays import Array
from labtui_engine.errors import InputError, unknown
from labtui_engine.reading.columns import find, simplified
from labtui_engine.reading.options import ReadOptions
from labtui_engine.reading.values import MISSING, PERHAPS_MISSING, Column, check_spellings

_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}


class Filter(NamedTuple):
    column: str
    relation: str
    value: str

    @classmethod
    def parse(cls, text: str) -> "Filter":
        parts = re.fullmatch(r"\s*(.+?)\s*(!=|>=|<=|==?|>|<)\s*(.*?)\s*", text)
        if not parts:
            raise InputError(f"--where {text!r} tests nothing; write COLUMN=VALUE or COLUMN>NUMBER")
        return cls(*parts.groups())

    def passes(self, column: Column) -> Array:
        if self.relation in _COMPARISONS:
            try:
                limit = float(self.value)
            except ValueError:
                raise InputError(f"--where compares with {self.value!r}; give a number") from None
            passed: Array = _COMPARISONS[self.relation](column.amounts(limit), limit)[column.at]
            return passed
        values = self.value.split(",")
        absent = [value for value in values if not column.equals([value]).any()]
        # "0,5" is one value if the file spells it so, or if it cannot be a list.
        is_spelled = (column.texts.str.lower() == self.value.lower()).any()
        if is_spelled or (absent and column.equals([self.value]).any()):
            values = [self.value]
        elif absent:  # a slip would silently keep or lose trials
            raise unknown(f"{column.name} value", absent[0], column.texts[:1000])
        return ~column.holds(values) if self.relation == "!=" else column.holds(values)


class Rows:
    def __init__(self, count: int) -> None:
        self.kept = np.ones(count, dtype=bool)
        self.dropped: dict[str, int] = {}

    def drop(self, rows: Array, reason: str) -> None:
        """A row counts under the first reason that applies to it."""
        if count := int((rows & self.kept).sum()):
            self.dropped[reason] = self.dropped.get(reason, 0) + count
            self.kept &= ~rows
        if not self.kept.any():
            raise InputError(f"no trial is left ({self}); check the columns and options")

    def __str__(self) -> str:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in self.dropped.items())
        used = f"{self.kept.sum():,} of {len(self.kept):,} used"
        return f"{used}; dropped {reasons}" if reasons else used


def usable_rows(columns: dict[str, Column], options: ReadOptions) -> Rows:
    stimulus, confidence = columns["stimulus"], columns["confidence"]
    rows = Rows(len(stimulus.at))
    rows.drop(np.all([column.holds([""]) for column in columns.values()], axis=0), "blank")
    repeated = stimulus.holds([stimulus.name]) & confidence.holds([confidence.name])
    rows.drop(repeated, "repeating the header")
    for text in options.where:
        test = Filter.parse(text)
        if f"+{test.column}" not in columns:
            raise InputError("--where cannot test the file's name; give only the files you want")
        rows.drop(~test.passes(columns[f"+{test.column}"]), f"failing {text}")

    marks = [mark.rpartition("=") for mark in options.missing]
    needed = ["stimulus", "response" if "response" in columns else "accuracy", "confidence"]
    for name, _, _ in marks:
        if name:
            find([columns[role].name for role in needed], name)
    for role in needed:
        column = columns[role]
        mine = [
            value for name, _, value in marks if simplified(name) in ("", simplified(column.name))
        ]
        meant = options.order if role == "confidence" else getattr(options, f"{role}_codes") or ()
        marked = column.holds([*MISSING, *mine])
        # "none" may be a class or a rating. It is missing beside a full set of other codes.
        if (unclear := column.holds(PERHAPS_MISSING)).any():
            others = column.codes(rows.kept & ~marked & ~unclear)
            in_words = np.isnan(column.numbers[column.at[~marked & ~unclear]]).all()
            marked |= unclear & (not in_words if role == "confidence" else len(others) > 1)
        rows.drop(marked & ~column.holds(meant), f"with no {role}")

    for key in ["subject", *(f"+{name}" for name in options.by)]:
        blank = columns[key].holds(["", "nan"])
        if key == "subject" and blank[rows.kept].mean() > 0.5:
            raise InputError(f"{columns[key].name} is blank in most trials; fill it down each row")
        rows.drop(blank, f"with no {columns[key].name}")
        if not options.exact_labels:
            check_spellings(columns[key], rows.kept)
    return rows
