"""What kind of scale confidence is on."""

import shlex
from typing import NamedTuple

import numpy as np

from labtui_engine.arrays import Array
from labtui_engine.errors import InputError
from labtui_engine.reading.options import ReadOptions
from labtui_engine.reading.rows import Rows
from labtui_engine.reading.values import Column, listing

FEW = 12
"""Up to this many distinct values are ratings; more are continuous."""

_NINES = (9, 97, 98, 99, 997, 998, 999, 9998, 9999)


class Scale(NamedTuple):
    confidence: Array
    """For each row, a number that rises with confidence."""
    levels: dict[float, str] | None
    """The values that are ratings, with their names. None if confidence is to be binned."""


def read_scale(column: Column, decision: Array, rows: Rows, options: ReadOptions) -> Scale:
    if options.order:
        if options.range:
            raise InputError("--order already lists the scale; leave out --range")
        rank = column.index_in(options.order)
        if (unlisted := rows.kept & (rank < 0)).any():
            raise InputError(
                f"{column.name} also holds {listing(column.codes(unlisted))}; "
                "add that to --order, or mark it --missing"
            )
        if len(options.order) < 2 or len(set(options.order)) < len(options.order):
            raise InputError("--order needs two or more different ratings, least sure first")
        named = {float(place): name for place, name in enumerate(options.order, start=1)}
        return Scale(rank + 1.0, None if options.ratings else named)

    confidence = column.amounts()[column.at]
    if (words := rows.kept & np.isnan(confidence)).any():
        advice = "mark that --missing, or list every rating with --order"
        if words[rows.kept].all():
            advice = "list them from least to most sure with --order"
        raise InputError(f"{column.name} holds words ({listing(column.codes(words))}); {advice}")

    if options.range:
        low, high = sorted(options.range)
        rows.drop((confidence < low) | (confidence > high), "with confidence out of range")
    values = np.unique(confidence[rows.kept])
    if not options.range:
        _check_values(column.name, values, confidence[rows.kept], decision[rows.kept])
    if len(values) == 1:
        raise InputError(
            f"{column.name} is always {values[0]:g}, and meta-d' needs it to vary; "
            "check the column, or list the whole scale with --order"
        )
    if options.ratings or len(values) > FEW:
        return Scale(confidence, None)
    return Scale(confidence, {value: f"{value:g}" for value in values})


def _check_values(name: str, values: Array, confidence: Array, decision: Array) -> None:
    """Stop at values that would pass for confidence, but are more likely something else."""
    if len(values) < 3:
        return
    accept = f"and if not, give --range {values[0]:g},{values[-1]:g}"
    if odd := _marks(values):
        marks = shlex.quote(",".join(f"{name}={value:g}" for value in odd))
        raise InputError(
            f"{name} holds {listing([f'{value:g}' for value in odd])}, apart from its other "
            f"values; if that marks missing ones, add --missing {marks}, {accept}"
        )
    lower, upper = sorted((confidence[decision == side] for side in (0, 1)), key=_lowest)
    if min(len(lower), len(upper)) >= 20 and lower.max() <= upper.min() and len(values) > 3:
        raise InputError(
            f"{name} is always lower for one answer than for the other; if one scale holds both "
            f"the answer and its confidence, fold it at its middle first, {accept}"
        )


def _marks(values: Array) -> list[float]:
    """The values that look like marks for missing ones, such as -1 or 99."""
    negative, nines = values < 0, np.isin(np.abs(values), _NINES)
    few_negatives = negative.sum() <= 2 and negative.sum() < (values > 0).sum()
    apart = nines & (np.abs(values) > 1.25 * np.abs(values[~nines]).max(initial=0))
    return list(values[apart | (negative & few_negatives & (values == values.round()))])


def _lowest(values: Array) -> float:
    return float(values.min(initial=np.inf))
