"""The ideal observer of a plane in which each of two classes is a Gaussian."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import expit, softmax

from labtui_engine.arrays import Array
from labtui_engine.errors import LabError

_GRID = np.mgrid[-4:4:0.04, -4:4:0.04].reshape(2, -1).T


@dataclass(frozen=True)
class Gaussians:
    means: Array
    """Axes (class, dimension)."""
    covariances: Array

    @classmethod
    def fit(cls, *classes: Array) -> Self:
        """Each argument is the points of one class."""
        covariances = np.array([np.cov(points.T) for points in classes])
        if not (np.linalg.det(covariances) > 0).all():
            raise LabError("the latents lie on a line, so no Gaussian fits them; add pixel noise")
        return cls(np.array([points.mean(0, dtype=float) for points in classes]), covariances)

    def log_densities(self, points: Array) -> Array:
        """Up to a constant, with the axes (class, point)."""
        offsets = points - self.means[:, None]
        distances = (offsets @ np.linalg.inv(self.covariances) * offsets).sum(-1)
        return np.asarray(-(distances + np.log(np.linalg.det(self.covariances))[:, None]) / 2)

    def evidence(self, points: Array) -> Array:
        """The log odds of S2, at equal priors."""
        s1, s2 = self.log_densities(points)
        return np.asarray(s2 - s1)

    @property
    def ratio(self) -> float:
        """Of the major to the minor variance, averaged over the classes."""
        minor, major = np.linalg.eigvalsh(self.covariances).T
        return float(np.mean(major / minor))

    @property
    def angle(self) -> float:
        """Degrees between the two major axes, from 0 to 90."""
        first, second = np.linalg.eigh(self.covariances).eigenvectors[..., -1]
        return float(np.degrees(np.arccos(min(abs(first @ second), 1))))

    def confidence(self, shown: "Gaussians") -> float:
        """The mean of this observer's larger posterior, over stimuli distributed as `shown`."""
        return float(np.mean(shown._weights @ self._posterior))

    def performance(self, shown: "Gaussians") -> dict[str, float]:
        """Right and wrong are at the best boundary for `shown`, as in Webb et al.'s figures."""
        says_s2 = shown.evidence(_GRID) > 0
        right = np.array([~says_s2, says_s2])
        return {"accuracy": shown.confidence(shown), "confidence": self.confidence(shown)} | {
            name: float(np.average(self._posterior, weights=(shown._weights * where).sum(0)))
            for name, where in (("on_correct", right), ("on_error", ~right))
        }

    @cached_property
    def _weights(self) -> Array:
        return np.asarray(softmax(self.log_densities(_GRID), axis=1))

    @cached_property
    def _posterior(self) -> Array:
        return np.asarray(expit(np.abs(self.evidence(_GRID))))
