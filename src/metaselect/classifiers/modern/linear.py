"""Logistic and linear regression on plain or spline features."""

import warnings
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge, RidgeCV, TweedieRegressor

from metaselect.classifiers.modern.base import FeatureEstimator, HeldOut, Training
from metaselect.preprocessing.dense import SOFT_LIMIT, WIDE_LIMIT, DenseEncoder
from metaselect.preprocessing.features import FeatureMatrix

REGULARISATION_PATH = 0.01, 0.05, 0.25, 1.25, 6.0, 30.0  # Values of C, from the strongest penalty.
WORD_WEIGHT = 8.0  # In a saved model of format 2, which has a weight for each word.
TUNING_STEPS, FINAL_STEPS = 20, 40
PENALTIES = np.geomspace(1e4, 1e-3, 11)  # On a sum of squares, from the strongest.
LEAVE_ONE_OUT_ROWS = 3000  # With more, an inner split chooses as well, and sooner.


class PenalisedLogistic(FeatureEstimator):
    """Ridge logistic regression, with the penalty chosen on an inner split.

    With `knots`, each number also enters through a linear spline, which makes it an additive model.
    With an `objective`, it is ridge regression, or a Poisson or Tweedie model with a log link.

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
        objective: str | None = None,
    ) -> None:
        self.knots = knots
        self.features = features
        self.random_state = random_state
        self.objective = objective

    def _fit(self, training: Training) -> HeldOut | None:
        limit = SOFT_LIMIT if self.objective is None else WIDE_LIMIT
        if self.objective == "squared" and not self.knots:
            limit = np.inf  # A plain linear model must be able to draw a straight line.
        self.dense_ = DenseEncoder(self.knots, not training.is_ordered, limit).fit(training.X)
        X = self.dense_.transform(training.X)
        with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
            if self.objective is None:
                model, held_out = self._fit_classes(X, training), None
            else:
                model, held_out = self._fit_numbers(X.astype(np.float64), training)
        self.weights_, self.intercept_ = model.coef_.T.astype(np.float32), model.intercept_
        return held_out

    def _fit_classes(self, X: Any, training: Training) -> LogisticRegression:
        inner, valid, y = X[training.train], X[training.valid], training.y
        model = LogisticRegression(max_iter=TUNING_STEPS, tol=3e-4, warm_start=True)
        least, best = np.inf, {}
        for model.C in REGULARISATION_PATH:
            model.fit(inner, y[training.train], training.weights_of(training.train))
            scores = valid @ model.coef_.T + model.intercept_
            if (loss := self._validation_loss(scores, training)) > 0.999 * least:
                break
            least, best = loss, dict(vars(model))
        vars(model).update(best, max_iter=FINAL_STEPS)
        return model.fit(X, y, training.weights)

    def _fit_numbers(self, X: Any, training: Training) -> tuple[Any, HeldOut]:
        y, power = training.y, self.objective_.power
        if len(y) <= LEAVE_ONE_OUT_ROWS and not (power or training.dependence):
            # Given a scorer, it keeps the left-out predictions and not their squared errors.
            model = RidgeCV(PENALTIES, scoring="neg_mean_squared_error", store_cv_results=True)
            model.fit(X, y, training.weights)
            left_out = model.cv_results_[:, np.argmax(model.alpha_ == PENALTIES)]
            return model, HeldOut(np.arange(len(y)), left_out)
        inner, valid = X[training.train], X[training.valid]
        model, unit = Ridge(), 1.0
        if power:
            model = TweedieRegressor(power=power, link="log", max_iter=FINAL_STEPS, warm_start=True)
            unit = 1 / len(y)  # Its penalty is on a mean.
        tried: list[tuple[float, float, np.ndarray]] = []
        for model.alpha in unit * PENALTIES:
            model.fit(inner, y[training.train], training.weights_of(training.train))
            scores = valid @ model.coef_ + model.intercept_
            tried.append((self._validation_loss(scores, training), model.alpha, scores))
            if len(tried) > 2 and tried[-1][0] > tried[-2][0] > tried[-3][0]:
                break
        _, model.alpha, scores = min(tried, key=lambda each: each[0])
        return model.fit(X, y, training.weights), HeldOut(training.valid, scores)

    def _scores(self, X: FeatureMatrix) -> np.ndarray:
        dense = self.dense_.transform(X)
        scores = dense @ self.weights_[: dense.shape[1]].astype(np.float64) + self.intercept_
        if X.words is not None:
            scores += WORD_WEIGHT * (X.words @ self.weights_[dense.shape[1] :])
        return scores
