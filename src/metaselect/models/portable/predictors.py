"""Store linear models, perceptrons and support vector machines as plain arrays."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from metaselect.numerics.kernel_sums import kernel_sums
from metaselect.numerics.probabilities import softmax


@dataclass(eq=False)
class Prior:
    """This predicts the same class shares for every row."""

    shares: np.ndarray

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the class shares for each row."""
        return np.tile(self.shares, (len(X), 1))


@dataclass(eq=False)
class Constant:
    """This predicts the same number for every row."""

    value: float

    def predict(self, X: Any) -> np.ndarray:
        """Return the number for each row."""
        return np.full(len(X), self.value)


@dataclass(eq=False)
class Scaler:
    """This standardises each column by its training mean and scale."""

    mean: np.ndarray
    scale: np.ndarray

    def transform(self, X: np.ndarray) -> np.ndarray:
        """Return the standardised columns."""
        return (X - self.mean) / self.scale


@dataclass(eq=False)
class Regression:
    """This is a linear regression with several outputs."""

    coef: np.ndarray  # By output and attribute.
    intercept: np.ndarray

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Return each row's outputs."""
        return X @ self.coef.T + self.intercept


@dataclass(eq=False)
class Perceptron:
    """This has sigmoid layers under a softmax. With none, it is a logistic regression."""

    weights: list[np.ndarray]  # By layer, input and unit.
    biases: list[np.ndarray]

    def decision_function(self, X: Any) -> np.ndarray:
        """Return a logit per class or, for two classes, that of the second."""
        signals = np.asarray(X) @ self.weights[0] + self.biases[0]
        for weights, biases in zip(self.weights[1:], self.biases[1:], strict=True):
            signals = (0.5 + 0.5 * np.tanh(0.5 * signals)) @ weights + biases
        return signals[:, 0] if signals.shape[1] == 1 else signals

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return each row's class probabilities."""
        logits = self.decision_function(X)
        if logits.ndim == 1:
            logits = np.column_stack([np.zeros(len(logits)), logits])
        return softmax(logits)


@dataclass(eq=False)
class SupportVectors:
    """This holds one-against-one machines with a Gaussian kernel, in scikit-learn's layout."""

    vectors: np.ndarray  # Grouped by class.
    counts: np.ndarray  # Of vectors, by class.
    dual_coef: np.ndarray  # By rival class and vector.
    intercept: np.ndarray  # By pair of classes.
    gamma: float

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        """Return the second class's margin or, past two classes, votes with margins for ties."""
        if len(self.counts) == 2:
            return kernel_sums(X, self.vectors, self.dual_coef[0], self.gamma) + self.intercept[0]
        ends = np.cumsum(self.counts)
        pulls = [
            kernel_sums(X, self.vectors[start:end], self.dual_coef[:, start:end].T, self.gamma).T
            for start, end in zip(ends - self.counts, ends, strict=True)
        ]
        votes, margins = np.zeros((2, len(ends), len(X)))
        for (i, j), bias in zip(combinations(range(len(ends)), 2), self.intercept, strict=True):
            margin = pulls[i][j - 1] + pulls[j][i] + bias
            votes[i] += margin >= 0
            votes[j] += margin < 0
            margins[i] += margin
            margins[j] -= margin
        return (votes + margins / (3 * (np.abs(margins) + 1))).T
