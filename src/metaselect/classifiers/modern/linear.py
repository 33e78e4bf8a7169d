"""Logistic regression on plain or spline features."""

import warnings
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from metaselect.classifiers.modern.base import (
    FeatureClassifier,
    Training,
    class_probabilities,
    validation_loss,
)
from metaselect.preprocessing.dense import DenseEncoder
from metaselect.preprocessing.features import FeatureMatrix

REGULARISATION_PATH = 0.01, 0.05, 0.25, 1.25, 6.0, 30.0  # Values of C, from the strongest penalty.
WORD_WEIGHT = 8.0  # A text is a vector of length 1, which would otherwise be penalised away.
TUNING_STEPS, FINAL_STEPS = 20, 40


class PenalisedLogistic(FeatureClassifier):
    """Ridge logistic regression, with the penalty chosen on an inner split.

    With `knots`, each number also enters through a linear spline, which makes it an additive model.

    References
    ----------
    le Cessie and van Houwelingen (1992), Ridge estimators in logistic regression.
    Hastie and Tibshirani (1990), Generalized Additive Models.
    """

    def __init__(
        self,
        knots: int = 0,
        features: dict[str, Any] | None = None,
        random_state: int | None = None,
    ) -> None:
        self.knots = knots
        self.features = features
        self.random_state = random_state

    def _fit(self, training: Training) -> None:
        self.dense_ = DenseEncoder(self.knots, not training.is_ordered).fit(training.X)
        X, y = self.dense_.transform(training.X), training.y
        if training.X.words is not None:
            X = sparse.hstack([sparse.csr_array(X), WORD_WEIGHT * training.X.words], format="csr")
        inner, valid = X[training.train], X[training.valid]
        model = LogisticRegression(max_iter=TUNING_STEPS, tol=3e-4, warm_start=True)
        least, best = np.inf, {}
        with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
            for model.C in REGULARISATION_PATH:
                model.fit(inner, y[training.train])
                loss = validation_loss(
                    class_probabilities(valid @ model.coef_.T + model.intercept_), y[training.valid]
                )
                if loss > 0.999 * least:
                    break
                least, best = loss, dict(vars(model))
            vars(model).update(best, max_iter=FINAL_STEPS)
            model.fit(X, y)
        self.weights_, self.intercept_ = model.coef_.T.astype(np.float32), model.intercept_

    def _probabilities(self, X: FeatureMatrix) -> np.ndarray:
        dense = self.dense_.transform(X)
        scores = dense @ self.weights_[: dense.shape[1]].astype(np.float64) + self.intercept_
        if X.words is not None:
            scores += WORD_WEIGHT * (X.words @ self.weights_[dense.shape[1] :])
        return class_probabilities(scores)
