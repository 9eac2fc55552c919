"""The first two principal components of a layer, and what they predict."""

import numpy as np
from sklearn.decomposition import PCA
from sklearn.feature_selection import r_regression
from sklearn.linear_model import LogisticRegression

from labtui_engine.arrays import Array
from labtui_engine.measures.type2 import continuous_roc_area


def r_squared(predictors: Array, outcome: Array) -> Array:
    """In sample, for each column of `predictors` alone with an intercept."""
    columns = predictors.reshape(len(outcome), -1).astype(float)
    with np.errstate(invalid="ignore"):  # a constant explains nothing
        return np.asarray(r_regression(columns, outcome.astype(float)) ** 2)


class Plane:
    """Centred but not scaled. PC1 points towards S2, and PC2 towards confidence."""

    def __init__(self, z: Array, evidence: Array, confidence: Array) -> None:
        self._z, self._evidence, self._confidence = z.astype(float), evidence, confidence
        self._pca = PCA(2, svd_solver="covariance_eigh").fit(self._z)
        pc1, pc2 = self._pca.transform(self._z).T
        self._signs = np.where([pc1 @ evidence < 0, pc2 @ confidence < 0], -1, 1)

    @property
    def loadings(self) -> Array:
        """Axes (component, unit)."""
        return np.asarray(self._pca.components_ * self._signs[:, None])

    def project(self, z: Array) -> Array:
        """Axes (component, trial)."""
        return np.asarray(self._pca.transform(z.astype(float)) * self._signs).T

    def describe(self, stimulus: Array, is_correct: Array) -> dict[str, float]:
        """On the trials that the components were found in."""
        pc1, pc2 = self.project(self._z)
        return {
            "variance": float(self._pca.explained_variance_ratio_.sum()),
            "pc1.accuracy": _classified(pc1, stimulus),
            "pc1.r2": r_squared(pc1, self._evidence).item(),
            "pc2.accuracy": _classified(pc2, is_correct),
            "pc2.roc_area": continuous_roc_area(pc2, is_correct),
            "pc2.r2": r_squared(pc2, self._confidence).item(),
            "rectified.r2": r_squared(np.abs(pc1), pc2).item(),
            "signed.r2": r_squared(pc1, pc2).item(),
        }


def _classified(component: Array, classes: Array) -> float:
    if classes.min() == classes.max():
        return np.nan
    column = component[:, None]
    return float(LogisticRegression().fit(column, classes).score(column, classes))
