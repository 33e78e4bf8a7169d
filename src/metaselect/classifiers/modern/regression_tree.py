"""A single regression tree."""

from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from metaselect.classifiers.modern.base import FeatureEstimator, HeldOut, Training
from metaselect.classifiers.modern.objectives import LEAST_SQUARES
from metaselect.preprocessing.dense import DenseEncoder
from metaselect.preprocessing.features import FeatureMatrix

PENALTIES = np.geomspace(3e-2, 1e-5, 6)  # Per leaf, as shares of the target's variance.


class RegressionTree(FeatureEstimator):
    """A binary tree of means, in which a split must gain a penalty chosen on an inner split.

    References
    ----------
    Breiman, Friedman, Olshen and Stone (1984). Classification and Regression Trees.
    """

    _objectives = LEAST_SQUARES

    def __init__(
        self,
        min_leaf: int = 5,
        features: dict[str, Any] | None = None,
        random_state: int | None = None,
        objective: str = "squared",
    ) -> None:
        self.min_leaf = min_leaf
        self.features = features
        self.random_state = random_state
        self.objective = objective

    def _fit(self, training: Training) -> HeldOut:
        self.dense_ = DenseEncoder().fit(training.X)
        X, y = self.dense_.transform(training.X), training.y
        tree = DecisionTreeRegressor(
            min_samples_leaf=self.min_leaf, random_state=training.random.randint(2**31 - 1)
        )
        tried = []
        for penalty in PENALTIES:
            tree.set_params(min_impurity_decrease=penalty)
            tree.fit(X[training.train], y[training.train], training.weights_of(training.train))
            scores = tree.predict(X[training.valid])
            tried.append((self._validation_loss(scores, training), penalty, scores))
        _, penalty, scores = min(tried, key=lambda each: each[0])
        self.model_ = tree.set_params(min_impurity_decrease=penalty).fit(X, y, training.weights)
        return HeldOut(training.valid, scores)

    def _scores(self, X: FeatureMatrix) -> np.ndarray:
        return self.model_.predict(self.dense_.transform(X))
