"""Rank the algorithms with a forest."""

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor

from metaselect.metalearning.learners.base import ScaledLearner
from metaselect.metalearning.table import MetaTable
from metaselect.metalearning.targets import relative_losses


class RankingForest(ScaledLearner):
    """This fits extremely randomised trees, each of which predicts all the relative losses.

    References
    ----------
    Geurts, Ernst and Wehenkel (2006). Extremely randomized trees. Machine Learning 63.
    """

    def __init__(self, n_trees: int = 50, min_leaf: int = 2, random_state: int = 0) -> None:
        self.n_trees = n_trees
        self.min_leaf = min_leaf
        self.random_state = random_state

    def _fit(self, points: np.ndarray, table: MetaTable) -> None:
        self.model_ = ExtraTreesRegressor(
            self.n_trees,
            min_samples_leaf=self.min_leaf,
            max_features=0.3,
            random_state=self.random_state,
        ).fit(points, relative_losses(table.losses.to_numpy()))

    def _predict(self, points: np.ndarray) -> np.ndarray:
        return self.model_.predict(points)
