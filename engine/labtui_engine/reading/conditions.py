"""Grouping trials into conditions."""

import numpy as np
import pandas as pd

from labtui_engine.errors import InputError
from labtui_engine.reading.values import Column


def conditions(
    columns: list[Column], kept: np.ndarray
) -> "tuple[pd.Categorical[str], pd.DataFrame]":
    """Each trial's condition, and what each condition stands for, in a natural order."""
    if not columns:
        everything = pd.Categorical.from_codes(np.zeros(kept.sum(), np.int8), pd.Index(["all"]))
        return everything, pd.DataFrame(index=["all"])
    labels = pd.DataFrame({column.name: column.labels(kept) for column in columns})
    for name in labels:
        names = labels[name].cat.categories
        numbers = pd.to_numeric(pd.Series(names), errors="coerce")
        order = (
            names[numbers.to_numpy().argsort()] if numbers.notna().all() else labels[name].unique()
        )
        labels[name] = labels[name].cat.reorder_categories(list(order))
    grouped = labels.groupby(list(labels))
    groups = grouped.size().index.to_frame(index=False).astype("str")
    groups.index = pd.Index([" / ".join(values) for values in groups.to_numpy()])
    if not groups.index.is_unique:
        raise InputError("two conditions have one name; take ' / ' out of their values")
    return pd.Categorical.from_codes(grouped.ngroup().to_numpy(), groups.index), groups


def with_groups(table: pd.DataFrame, groups: pd.DataFrame) -> pd.DataFrame:
    """Adds, after `condition`, the columns that formed it. One whose name is taken gains _by."""
    table = table.copy(deep=False)
    for name in [] if list(groups) == ["condition"] else reversed(groups.columns):
        values = table["condition"].map(groups[name])
        table.insert(list(table).index("condition") + 1, name + "_by" * (name in table), values)
    return table
