"""Predict Norm_error with a regression tree."""

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from metaselect.metalearning.learners.base import ScaledLearner
from metaselect.metalearning.table import MetaTable
from metaselect.metalearning.targets import log_norm_errors


class RankingTree(ScaledLearner):
    """This fits one tree that predicts log(1 + Norm_error) of all the algorithms at once.

    References
    ----------
    Gama and Brazdil (1995). Characterization of classification algorithms. EPIA.
    """

    def __init__(self, max_depth: int = 4, min_leaf: int = 5, random_state: int = 0) -> None:
        self.max_depth = max_depth
        self.min_leaf = min_leaf
        self.random_state = random_state

    def _fit(self, points: np.ndarray, table: MetaTable) -> None:
        self.model_ = DecisionTreeRegressor(
            max_depth=self.max_depth, min_samples_leaf=self.min_leaf, random_state=self.random_state
        ).fit(points, log_norm_errors(table.norm_errors, table.losses))

    def _predict(self, points: np.ndarray) -> np.ndarray:
        return self.model_.predict(points)
