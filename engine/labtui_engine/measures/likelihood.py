"""The meta-d' likelihood and its maximisation, for many tables at once.

The model is that of Maniscalco & Lau (2012), Consciousness and Cognition 21, 422-430.
Each response is a *side* of the decision boundary. Mirroring the S1 side makes both
the same problem: K ratings cut the tail beyond the boundary at offsets
0 = o[0] < o[1] < ... < o[K-1], which for one stimulus lie at the z-scores

    z[j] = precision * o[j] + slope * meta_d + intercept

and P(rating j) = (Q(z[j]) - Q(z[j+1])) / Q(z[0]), with Q the normal upper tail.
The Hessian is tridiagonal in the offsets, so a Newton step costs O(K).

Arrays have the axes (side, stimulus, rating, table), with length 1 where one does not apply.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr, ndtri_exp

from labtui_engine.arrays import Array

BOUND = 10.0
_FLOOR = 1e-8  # an empty cell counts this much, which keeps the criteria apart and finite
_LONGEST_STEP = 1.0
_TOLERANCE = 1e-10  # on the gain in log-likelihood that a Newton step promises
_ITERATIONS = 200
_CHUNK = 1024  # tables at a time, to stay in the processor's cache
_LOG_ROOT_2PI = 0.5 * np.log(2 * np.pi)


class Sides(NamedTuple):
    counts: Array
    precision: Array
    slope: Array
    intercept: Array

    def tables(self, which: Array | slice) -> "Sides":
        return Sides(*(part[..., which] for part in self))

    def only(self, side: int) -> "Sides":
        return Sides(*(part[side : side + 1] for part in self))


class Optimum(NamedTuple):
    meta_d: Array
    log_likelihood: Array
    information: Array
    """Curvature of the profile log-likelihood: 1 / variance of meta-d'."""
    converged: Array


class _Point(NamedTuple):
    meta_d: Array
    offsets: Array
    log_likelihood: Array
    information: Array
    meta_d_step: Array
    offsets_step: Array
    gain: Array


def maximise(sides: Sides, start: Array) -> Optimum:
    """Climb from `start` to the nearest peak of each table's likelihood."""
    sides = sides._replace(counts=np.maximum(sides.counts, _FLOOR))
    chunks = [slice(at, at + _CHUNK) for at in range(0, max(len(start), 1), _CHUNK)]
    with np.errstate(all="ignore"):  # a step that disorders the criteria gives NaN, and is halved
        optima = [_climb(sides.tables(chunk), start[chunk]) for chunk in chunks]
    return Optimum(*map(np.concatenate, zip(*optima, strict=True)))


def _climb(sides: Sides, start: Array) -> Optimum:
    start = np.clip(start, -BOUND, BOUND)
    best = _evaluate(sides, start, _matching_offsets(sides, start))
    length = np.ones_like(start)
    for _ in range(_ITERATIONS):
        active = np.flatnonzero(best.gain * length > _TOLERANCE)
        if not active.size:
            break
        tried = _evaluate(
            sides.tables(active),
            best.meta_d[active] + length[active] * best.meta_d_step[active],
            best.offsets[..., active] + length[active] * best.offsets_step[..., active],
        )
        better = (tried.log_likelihood >= best.log_likelihood[active]) & np.isfinite(tried.gain)
        moved = active[better]
        for kept, new in zip(best, tried, strict=True):
            kept[..., moved] = new[..., better]
        length[active] = np.where(better, 1, length[active] / 2)
    return Optimum(best.meta_d, best.log_likelihood, best.information, best.gain < 1e-5)


def _matching_offsets(sides: Sides, meta_d: Array) -> Array:
    """Offsets that roughly give the observed share of each rating."""
    beyond = sides.counts.sum(axis=1, keepdims=True)[:, :, ::-1].cumsum(axis=2)[:, :, ::-1]
    boundary = sides.slope * meta_d + sides.intercept
    z = -ndtri_exp(np.log(beyond[:, :, 1:] / beyond[:, :, :1]) + log_ndtr(-boundary))
    weights = sides.counts.sum(axis=2, keepdims=True) / beyond[:, :, :1]
    offsets: Array = (weights * (z - boundary) / sides.precision).sum(axis=1)
    return offsets


def _evaluate(sides: Sides, meta_d: Array, offsets: Array) -> _Point:
    n, precision, slope, intercept = sides
    z = np.empty_like(n)
    z[:, :, :1] = slope * meta_d + intercept
    z[:, :, 1:] = z[:, :, :1] + precision * offsets[:, None]

    # In logs and relative to the side's mass, since z can lie far out in either tail.
    log_tail = log_ndtr(-z)
    log_p = log_tail - log_tail[:, :, :1]
    log_p[:, :, :-1] += np.log(-np.expm1(np.diff(log_tail, axis=2)))
    log_density = -0.5 * z * z - _LOG_ROOT_2PI - log_tail[:, :, :1]
    above = np.exp(log_density - log_p)  # density at a criterion over the mass of the cell above it
    below = np.exp(log_density[:, :, 1:] - log_p[:, :, :-1])
    hazard, total = np.exp(log_density[:, :, 0]), n.sum(axis=2)

    # First derivatives, and the negated second derivatives, with respect to z.
    gradient = -n * above
    diagonal = n * above * above
    coupling = -n[:, :, :-1] * above[:, :, :-1] * below
    gradient[:, :, 1:] += n[:, :, :-1] * below
    diagonal[:, :, 1:] += n[:, :, :-1] * below * below
    gradient[:, :, 0] += total * hazard
    diagonal[:, :, 0] -= total * hazard * hazard
    diagonal += z * gradient
    row_sums = diagonal.copy()
    row_sums[:, :, 1:] += coupling
    row_sums[:, :, :-1] += coupling

    # Eliminate the offsets, in which the likelihood is concave, to step along the profile.
    offset_gradient = (precision * gradient[:, :, 1:]).sum(axis=1)
    cross = (precision * slope * row_sums[:, :, 1:]).sum(axis=1)
    settle, follow = _solve_tridiagonal(
        (precision**2 * diagonal[:, :, 1:]).sum(axis=1),
        (precision**2 * coupling[:, :, 1:]).sum(axis=1),
        np.stack([offset_gradient, cross]),
    )
    score = _total(slope * gradient) - _total(cross * settle)
    information = _total(slope**2 * row_sums) - _total(cross * follow)
    step = np.clip(score / (np.abs(information) + 1e-12), -_LONGEST_STEP, _LONGEST_STEP)
    step = np.clip(meta_d + step, -BOUND, BOUND) - meta_d
    gain = _total(offset_gradient * settle) + score * step
    return _Point(
        meta_d, offsets, _total(n * log_p), information, step, settle - follow * step, gain
    )


def _total(terms: Array) -> Array:
    total: Array = terms.sum(axis=tuple(range(terms.ndim - 1)))
    return total


def _solve_tridiagonal(diagonal: Array, beside: Array, x: Array) -> Array:
    """Thomas's algorithm along the last axis but one, in place."""
    size = diagonal.shape[-2]
    for j in range(1, size):
        factor = beside[:, j - 1] / diagonal[:, j - 1]
        diagonal[:, j] -= factor * beside[:, j - 1]
        x[..., j, :] -= factor * x[..., j - 1, :]
    x[..., -1, :] /= diagonal[:, -1]
    for j in reversed(range(size - 1)):
        x[..., j, :] = (x[..., j, :] - beside[:, j] * x[..., j + 1, :]) / diagonal[:, j]
    return x
