"""The linear discriminant."""

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from metaselect.classifiers.encoded import SoftmaxClassifier, per_class
from metaselect.classifiers.geometry import principal_axes, shrinkage


class Discrim(SoftmaxClassifier):
    """scikit-learn's linear discriminant, made safe for singular covariances.

    It is fitted on at most `max_axes` principal axes, with a shrinkage that vanishes as rows
    outnumber attributes. Unshrunk, it would ignore an attribute that is constant in each class.

    References
    ----------
    Fisher (1936). The use of multiple measurements in taxonomic problems. Annals of Eugenics 7.
    """

    def __init__(self, max_axes: int = 500) -> None:
        self.max_axes = max_axes

    def _fit(self, X: np.ndarray, codes: np.ndarray) -> None:
        self.projection_, variances = principal_axes(X, self.max_axes)
        Z = self.projection_.apply(X)
        # A row to each side of every row: no class is left without variance or a second member.
        nudge = 1e-4 * np.sqrt(variances)
        model = LinearDiscriminantAnalysis("lsqr", shrinkage(len(variances), len(X)))
        model.fit(np.vstack([Z - nudge, Z + nudge]), np.tile(codes, 2))
        self.coef_, self.intercept_ = model.coef_, model.intercept_

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return per_class(self.projection_.apply(X) @ self.coef_.T + self.intercept_)
