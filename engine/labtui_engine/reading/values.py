"""The cells of a column, read once for each distinct value."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from labtui_engine.arrays import Array
from labtui_engine.errors import InputError

MISSING = ("", "nan", "na", "n/a", "#n/a", "null", "timeout", "--", ".")
PERHAPS_MISSING = ("none", "missing", "-")
_MARK = "[,. \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}]"
_GROUPED = rf"-?[1-9]\d?(?:{_MARK}\d{{3}})+(?:[.,]\d+)?"


class Column:
    """`at` points each row to one of `texts`. Spellings of one value share a key."""

    def __init__(self, name: str, cells: "pd.Series[str]") -> None:
        self.name = name
        self.at, self._distinct = pd.factorize(cells, use_na_sentinel=False)

    @cached_property
    def texts(self) -> "pd.Series[str]":
        texts = pd.Series(self._distinct.astype("str")).fillna("").str.strip()
        return texts.str.replace(r"^(-?\d+)\.0$", r"\1", regex=True)  # a spreadsheet's 3.0

    @cached_property
    def numbers(self) -> Array:
        """NaN where a value is no number."""
        if self._distinct.dtype.kind in "iuf":
            numbers = self._distinct.to_numpy(float)
        else:
            plain = self.texts.str.replace(",", ".").str.replace("−", "-").str.rstrip("% ")
            numbers = pd.to_numeric(plain, errors="coerce").to_numpy(float)
        return np.where(np.isfinite(numbers), numbers, np.nan)

    def amounts(self, limit: float = 0) -> Array:
        """The `numbers`, for when their size matters, as against a `limit`.

        1,250 or 1.250 is taken for a decimal unless there are hundreds beside it, other than
        the 997 to 999 that mark missing values.
        """
        if self._distinct.dtype.kind in "iuf":
            return self.numbers
        is_marked = self.texts.str.contains(rf"\d{_MARK}\d").to_numpy()
        marked, whole = self.texts[is_marked], np.append(self.numbers[~is_marked], limit)
        has_hundreds = ((whole >= 100) & ~np.isin(whole, (997, 998, 999))).any()
        if len(marked) and has_hundreds and marked.str.fullmatch(_GROUPED).all():
            raise InputError(
                f"{self.name} holds {marked.iloc[0]!r}, which may be in thousands or a decimal; "
                "save those numbers with no mark between their thousands"
            )
        return self.numbers

    def equals(self, values: Iterable[str]) -> Array:
        """For each distinct value, whether it is one of these, whatever the case or notation."""
        wanted = Column("", pd.Series(list(values), dtype="str"))
        found = np.isin(self.numbers, wanted.numbers)
        words = np.isnan(self.numbers)
        if words.any():
            found[words] = self.texts[words].str.lower().isin(wanted.texts.str.lower())
        return found

    def holds(self, values: Iterable[str]) -> Array:
        """The same for each row."""
        return self.equals(values)[self.at]

    def index_in(self, codes: Sequence[str]) -> Array:
        """For each row, which of the codes it holds, or -1."""
        index = np.full(len(self._distinct), -1, dtype=np.int8)
        for place, code in enumerate(codes):
            index[self.equals([code])] = place
        return index[self.at]

    def codes(self, rows: Array) -> list[str]:
        """One spelling of each value in those rows: numbers in order, then words."""
        present = np.flatnonzero(np.bincount(self.at[rows], minlength=len(self._distinct)))
        values = pd.DataFrame({"number": self.numbers, "text": self.texts}).iloc[present]
        values["word"] = values["text"].str.lower().where(values["number"].isna(), "")
        keys = ["number", "word"]
        return list(values.drop_duplicates(keys).sort_values(keys)["text"])

    def labels(self, rows: Array) -> pd.Categorical:
        """Subjects and conditions keep their spelling, since 01 and 1 may be two people."""
        place, names = pd.factorize(self.texts.str.normalize("NFC"))
        return pd.Categorical.from_codes(place[self.at[rows]], names).remove_unused_categories()


def check_spellings(column: Column, rows: Array) -> None:
    """Stop at labels that may be one subject or condition, typed in two ways."""
    labels = column.labels(rows).categories
    loosely = labels.str.normalize("NFKC").str.lower().str.rstrip(".")
    read = Column("", loosely.to_series())
    numbers = read.numbers[read.at]
    loosely = loosely.where(np.isnan(numbers), numbers.astype(str))
    if loosely.has_duplicates:
        first, second, *_ = labels[loosely == loosely[loosely.duplicated()][0]]
        raise InputError(
            f"{column.name} holds both {first!r} and {second!r}; spell them alike, "
            "or add --exact-labels if they differ"
        )


def listing(codes: Sequence[str], most: int = 6, longest: int = 20) -> str:
    return ", ".join(code[-longest:] for code in codes[:most]) + ", ..." * (len(codes) > most)
