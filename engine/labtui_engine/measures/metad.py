"""d' and maximum-likelihood meta-d' from count tables."""

from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from labtui_engine.arrays import Array
from labtui_engine.errors import InputError, unknown
from labtui_engine.measures.counts import as_counts, by_response
from labtui_engine.measures.flags import named, table_flags
from labtui_engine.measures.likelihood import BOUND, Optimum, Sides, maximise

Criterion = Literal["relative", "fixed"]

_RESTARTS = (-9.0, -5.0, -2.0, -0.5, 0.0, 0.5, 2.0, 5.0, 9.0)


class MetaDFit:
    """The fits of a batch of tables. Every attribute is an array with the batch's shape.

    Sensitivities are in units of the root mean square of the two stimuli's SDs (d_a),
    which for equal variances is plain d'. What is undefined is NaN, with a flag.
    """

    def __init__(self, counts: Array, pad: float, sd_ratio: float, criterion: Criterion) -> None:
        self.counts, self.pad, self.sd_ratio, self.convention = counts, pad, sd_ratio, criterion
        self._shape = counts.shape[:-2]
        self._raw = counts.reshape(-1, *counts.shape[-2:])
        self._unit = sd_ratio * np.sqrt(2 / (1 + sd_ratio**2))  # S1's SD in reported units

        self._cells = by_response(self._raw + pad)
        self._shown = self._cells.sum(axis=(-2, -1))
        with np.errstate(all="ignore"):
            self._said_s2 = self._cells[:, :, 1].sum(axis=-1) / self._shown
            z_false_alarm, z_hit = ndtri(self._said_s2).T
            distance = z_hit / sd_ratio - z_false_alarm
            boundary = -(z_hit + z_false_alarm) / (1 + sd_ratio)
        measurable = np.isfinite(distance) & self._raw.any(axis=-1).all(axis=-1)
        self._distance = np.where(measurable, distance, np.nan)
        self._boundary = np.where(measurable, boundary, np.nan)
        self._defined = np.abs(self._distance) > 1e-12

        self.n_trials = self._shaped(self._raw.sum(axis=(1, 2)))
        self.d_prime = self._shaped(self._distance * self._unit)
        self.criterion = self._shaped(self._boundary * self._unit + 0.0)
        self._optimum = self._fit(self._sides())
        self.meta_d = self._shaped(self._optimum.meta_d * self._unit)
        self.log_likelihood = self._shaped(self._optimum.log_likelihood)
        self.m_ratio = self.meta_d / self.d_prime
        self.m_diff = self.meta_d - self.d_prime

    @cached_property
    def meta_d_s1(self) -> Array:
        """Response-specific meta-d', from the trials answered "S1"."""
        return self._shaped(self._fit(self._sides().only(0)).meta_d * self._unit)

    @cached_property
    def meta_d_s2(self) -> Array:
        """Response-specific meta-d', from the trials answered "S2"."""
        return self._shaped(self._fit(self._sides().only(1)).meta_d * self._unit)

    @cached_property
    def flags(self) -> Array:
        """For each table, a tuple of reasons not to trust it; see `flags.MEANINGS`."""
        meta_d, _, information, converged = self._optimum
        distance, rate = self._distance, self._said_s2
        with np.errstate(all="ignore"):
            # The sampling variance of each z-score, by the delta method.
            variance = 2 * np.pi * np.exp(ndtri(rate) ** 2) * rate * (1 - rate) / self._shown
            weak = np.abs(distance) < np.maximum(0.2, 2 * np.sqrt(variance.sum(axis=-1)))
            clearly_negative = meta_d * np.sqrt(information) < -2
        raised = table_flags(self._raw) | {
            "undefined": ~self._defined,
            "d_near_zero": weak,
            "below_chance": self._defined & (distance < 0),
            "reversed": clearly_negative & (distance > 0) & (meta_d < -distance / 2),
            "at_bound": np.abs(meta_d) > BOUND - 1e-6,
            "not_converged": converged == 0,
        }
        return self._shaped(named(raised))

    @property
    def flagged(self) -> Array:
        return self.flags.astype(bool)

    def __repr__(self) -> str:
        return f"MetaDFit(d_prime={self.d_prime}, meta_d={self.meta_d}, flags={self.flags})"

    def _shaped(self, values: Array) -> Array:
        return values.reshape(self._shape)

    def _sides(self) -> Sides:
        """The defined tables, in the form that the likelihood takes."""
        distance, boundary = self._distance[self._defined], self._boundary[self._defined]
        mirror = np.array([-1.0, 1.0]).reshape(2, 1, 1, 1)
        precision = np.array([1.0, self.sd_ratio]).reshape(1, 2, 1, 1)
        # The means at meta-d' 1, measured from the point where both error rates are equal.
        means = np.array([-self.sd_ratio, 1.0]).reshape(1, 2, 1, 1) / (1 + self.sd_ratio)
        moving = boundary / distance * (self.convention == "relative")
        resting = boundary * (self.convention == "fixed")
        return Sides(
            counts=np.ascontiguousarray(self._cells[self._defined].transpose(2, 1, 3, 0)),
            precision=np.broadcast_to(precision, (2, 2, 1, len(distance))),
            slope=mirror * precision * (moving - means),
            intercept=mirror * precision * resting,
        )

    def _fit(self, sides: Sides) -> Optimum:
        best = maximise(sides, self._distance[self._defined])

        # A lopsided or barely informative table can have several peaks: try them all.
        lopsided = np.abs(sides.slope).max(axis=(0, 1, 2)) > 2
        doubtful = np.flatnonzero(lopsided | ~(best.information > 2) | ~best.converged)
        if doubtful.size:
            repeated = sides.tables(np.tile(doubtful, len(_RESTARTS)))
            peaks = maximise(repeated, np.repeat(_RESTARTS, doubtful.size))
            heights = np.nan_to_num(peaks.log_likelihood, nan=-np.inf).reshape(-1, doubtful.size)
            top = heights.argmax(axis=0) * doubtful.size + np.arange(doubtful.size)
            higher = ~(heights.max(axis=0) <= best.log_likelihood[doubtful] + 1e-9)
            for kept, other in zip(best, peaks, strict=True):
                kept[doubtful[higher]] = other[top[higher]]

        everyone = np.full((len(best), len(self._defined)), np.nan)
        everyone[:, self._defined] = best
        return Optimum(*everyone)


def fit_meta_d(
    counts: ArrayLike,
    pad: float | None = None,
    *,
    sd_ratio: float = 1.0,
    criterion: Criterion = "relative",
) -> MetaDFit:
    """Fit meta-d' (Maniscalco & Lau 2012) to one count table or to a batch of them.

    Args:
        counts: Shape (..., 2, 2K). Rows are the stimuli S1 and S2. Cells run from the surest
            S1 answer to the surest S2 answer: "S1" rated K, ..., 1, then "S2" rated 1, ..., K.
        pad: Added once to every cell; 1/(2K) by default.
        sd_ratio: The SD of S1's evidence over S2's, which is the slope of the z-ROC.
        criterion: Hold c/d' at its type-1 value ("relative"), or c itself as HMeta-d does.
    """
    table = as_counts(counts)
    if pad is not None and not 0 <= pad < np.inf:
        raise InputError(f"the pad is {pad}; give a number of 0 or more")
    if not 0.1 <= sd_ratio <= 10:
        raise InputError(f"the SD ratio is {sd_ratio}; give a number from 0.1 to 10")
    if criterion not in ("relative", "fixed"):
        raise unknown("criterion convention", criterion, ["relative", "fixed"])
    return MetaDFit(table, 1 / table.shape[-1] if pad is None else pad, sd_ratio, criterion)
