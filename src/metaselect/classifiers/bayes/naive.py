"""Naive Bayes on nominal and numeric attributes together."""

from typing import Any, Self

import numpy as np

from metaselect.classifiers.bayes.likelihoods import Likelihoods
from metaselect.classifiers.native import NativeClassifier
from metaselect.numerics.dependence import INDEPENDENT, Dependence
from metaselect.numerics.probabilities import softmax
from metaselect.preprocessing.columns import count_levels


class NaiveBayes(NativeClassifier):
    """Naive Bayes, which takes attributes as independent in each class and skips gaps.

    A nominal attribute is counted, with Laplace's correction. A numeric one gets a kernel density
    estimate on the scale of its ranks, so that skew, outliers and units do not matter.

    Parameters
    ----------
    alpha : float
        The imaginary examples added to each class: per value of a nominal attribute, and per
        numeric attribute.
    weights : array of shape (n_features,), optional
        The exponent of each attribute's likelihood; 1 by default.

    Attributes
    ----------
    weights_ : array of shape (n_features,)
        The exponents in use.

    References
    ----------
    Duda and Hart (1973). Pattern Classification and Scene Analysis.
    John and Langley (1995). Estimating continuous distributions in Bayesian classifiers. UAI.
    """

    def __init__(self, alpha: float = 1.0, weights: Any = None) -> None:
        self.alpha = alpha
        self.weights = weights

    def fit(self, X: Any, y: Any) -> Self:
        """Estimate each attribute's distribution in each class."""
        return self._fit(X, y, INDEPENDENT)

    def _fit(self, X: Any, y: Any, dependence: Dependence) -> Self:
        if not self.alpha > 0:
            raise ValueError(f"alpha must be above 0, not {self.alpha!r}.")
        matrix, codes = self._read_training(X, y)
        self.weights_ = self._choose_weights(matrix, codes, dependence)
        self.likelihoods_ = self._learn(matrix, codes)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each class, in the order of `classes_`."""
        matrix = self._read(X)
        return softmax(self.likelihoods_.joint(matrix, self.weights_), axis=1)

    def _learn(self, matrix: np.ndarray, y: np.ndarray) -> Likelihoods:
        levels = count_levels(self.levels_)
        return Likelihoods(levels, len(self.classes_), self.alpha).fit(matrix, y)

    def _choose_weights(
        self, matrix: np.ndarray, y: np.ndarray, dependence: Dependence
    ) -> np.ndarray:
        p = matrix.shape[1]
        weights = np.ones(p) if self.weights is None else np.array(self.weights, dtype=float)
        if weights.shape != (p,) or not (np.isfinite(weights) & (weights >= 0)).all():
            raise ValueError(f"weights must be {p} numbers of 0 or more, one for each attribute.")
        return weights
