"""The bases of the classifiers that take a complete numeric matrix, best standardised."""

from typing import Any, Self

import numpy as np
from scipy.optimize import minimize_scalar
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from metaselect.numerics.dependence import INDEPENDENT, Dependence
from metaselect.numerics.probabilities import softmax

CALIBRATION_ROWS = 1000


class MatrixClassifier(ClassifierMixin, BaseEstimator):
    """The base of the classifiers that take a complete numeric matrix.

    Subclasses give `_fit` and `_scores`, and always see two classes and two distinct rows.
    """

    _block_rows = 2048  # Rows scored at once, so that prediction needs bounded memory.

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from the rows of `X` and their classes `y`."""
        X, codes = self._read_training(X, y)
        if not self.prior_only_:
            self._fit(X, codes)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Return the class with the highest score for each row."""
        best = self._score_rows(X).argmax(axis=1)
        return self.classes_[best]

    def _read_training(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        X, y = validate_data(self, X, y, dtype=np.float64, order="C")
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.class_prior_ = np.bincount(codes) / len(codes)
        self.sharpness_ = 1.0
        self.prior_only_ = len(self.classes_) == 1 or bool((X[0] == X).all())
        return X, codes

    def _fit(self, X: np.ndarray, codes: np.ndarray) -> None:
        raise NotImplementedError

    def _scores(self, X: np.ndarray) -> np.ndarray:
        """Return a column per class; higher is likelier."""
        raise NotImplementedError

    def _score_rows(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, dtype=np.float64, order="C")
        if self.prior_only_:
            return np.tile(np.log(self.class_prior_), (len(X), 1))
        starts = range(0, len(X), self._block_rows)
        return np.vstack([self._scores(X[i : i + self._block_rows]) for i in starts])


class TunedClassifier(MatrixClassifier):
    """A classifier that chooses its settings on rows that it holds out."""

    def fit(self, X: Any, y: Any, groups: Any = None, order: Any = None) -> Self:
        """Learn from the rows of `X` and their classes `y`.

        The rows that are held out for tuning are whole `groups`, and the later ones by `order`.
        """
        X, codes = self._read_training(X, y)
        check_consistent_length(codes, groups, order)
        if not self.prior_only_:
            self._fit(X, codes, Dependence.of(groups, order))
        return self

    def _fit(self, X: np.ndarray, codes: np.ndarray, dependence: Dependence = INDEPENDENT) -> None:
        raise NotImplementedError


class MarginClassifier(MatrixClassifier):
    """A classifier that offers its scores as a decision function."""

    def decision_function(self, X: Any) -> np.ndarray:
        """Return a score per class, or for two classes the second one's lead."""
        scores = self._score_rows(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores


class SoftmaxClassifier(MatrixClassifier):
    """A classifier whose probabilities are the softmax of its scores times `sharpness_`."""

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each class, in the order of `classes_`."""
        # Sums over a few classes are quicker where each class has its scores together.
        return softmax(np.multiply(self._score_rows(X), self.sharpness_, order="F"))

    def _calibrate(self, X: np.ndarray, codes: np.ndarray) -> None:
        """Set the sharpness from training rows, for scores that are not log-probabilities."""
        rows = np.linspace(0, len(X) - 1, min(len(X), CALIBRATION_ROWS)).astype(np.int64)
        self.sharpness_ = fit_sharpness(self._scores(X[rows]), codes[rows])


def fit_sharpness(scores: np.ndarray, codes: np.ndarray) -> float:
    """Return the positive factor on the scores whose softmax has the least log-loss."""
    gaps = scores - scores.max(axis=1, keepdims=True)
    unit = -gaps.mean() or 1.0
    # Doubting one label keeps the factor finite when the scores separate the classes.
    doubt = 1 / (len(codes) + 1)
    target = (1 - doubt) * gaps[np.arange(len(codes)), codes].mean() + doubt * gaps.mean()

    def log_loss(log_factor: float) -> float:
        factor = np.exp(log_factor) / unit
        return np.log(np.exp(factor * gaps).sum(axis=1)).mean() - factor * target

    best = minimize_scalar(log_loss, bounds=(-4, 6), method="bounded", options={"xatol": 0.05})
    return float(np.exp(best.x) / unit)


def indicators(codes: np.ndarray, n_classes: int) -> np.ndarray:
    """Return a 0/1 column per class."""
    return (codes[:, None] == np.arange(n_classes)).astype(np.float64)


def per_class(scores: np.ndarray) -> np.ndarray:
    """Return a column of scores per class.

    For two classes, `scores` may be just the second one's lead.
    """
    lead_only = scores.size == len(scores)
    return np.column_stack([np.zeros(len(scores)), scores]) if lead_only else scores


def log_shares(weights: np.ndarray) -> np.ndarray:
    """Return the logarithm of each row's shares, kept finite."""
    return np.log(np.maximum(weights / weights.sum(axis=1, keepdims=True), 1e-300))
