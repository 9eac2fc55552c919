"""Which lesions could have produced an observed d' and meta-d'."""

import numpy as np
from scipy.special import chdtri, ndtr, ndtri

from labtui_engine.arrays import Array
from labtui_engine.measures.metad import fit_meta_d
from labtui_engine.measures.simulate import cell_probabilities

NEAR = float(np.sqrt(chdtri(2, 0.05)))
"""The distance within which 95% of an observer's results lie from the truth."""


def sampling_covariance(d_prime: float, meta_d: float, trials: int, n_ratings: int) -> Array:
    """Of (d', meta-d'), for a simulated unbiased observer who uses the ratings about equally."""
    mean = abs(meta_d) / 2
    offsets = mean - ndtri(ndtr(mean) * (1 - np.arange(1, n_ratings) / n_ratings))
    cells = cell_probabilities(d_prime, meta_d, offsets)
    fit = fit_meta_d(np.random.default_rng(0).multinomial(trials // 2, cells, size=(2000, 2)))
    return np.cov(np.stack([fit.d_prime, fit.meta_d])[:, np.isfinite(fit.meta_d)])


def distances(observed: Array, covariance: Array, means: Array, variances: Array) -> Array:
    """Mahalanobis distances to candidates whose own means have `variances`, each (n, 2)."""
    total = covariance + variances[:, :, None] * np.eye(2)
    gaps = (means - observed)[:, :, None]
    distance: Array = np.sqrt((gaps * np.linalg.solve(total, gaps)).sum(axis=(1, 2)))
    return distance
