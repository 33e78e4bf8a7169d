"""Rank the algorithms by a vote among classifiers, one for each pair of algorithms."""

import numpy as np
from scipy.special import expit

from metaselect.metalearning.learners.base import ScaledLearner
from metaselect.metalearning.table import MetaTable
from metaselect.metalearning.targets import soft_regrets, typical_regret

NEWTON_STEPS = 4


class Pairwise(ScaledLearner):
    """This predicts each pair's winner by logistic regression, weighted by a mistake's cost.

    The inputs are the leading principal components of the meta-features. An algorithm's score is
    the number of others expected to beat it.

    References
    ----------
    Xu, Hutter, Hoos and Leyton-Brown (2012). Evaluating component solver contributions to
    portfolio-based algorithm selectors. SAT. Their cost-sensitive pairwise models are forests.
    """

    def __init__(self, components: int = 10, penalty: float = 3.0) -> None:
        self.components = components
        self.penalty = penalty

    def _fit(self, points: np.ndarray, table: MetaTable) -> None:
        if self.components < 1 or self.penalty <= 0:
            raise ValueError("components and penalty must be positive")
        _, sizes, axes = np.linalg.svd(points, full_matrices=False)
        self.axes_ = axes[: self.components].T * len(points) ** 0.5 / (sizes[0] or 1)
        losses = table.losses.to_numpy()
        soft = soft_regrets(losses, typical_regret(losses))
        self.first_, self.second_ = np.triu_indices(losses.shape[1], 1)
        margins = np.nan_to_num(soft[:, self.first_] - soft[:, self.second_])
        weights = np.abs(margins) / (np.abs(margins).mean(axis=0) + 1e-12)
        self.coefficients_ = self._regress(self._inputs(points), margins > 0, weights)

    def _predict(self, points: np.ndarray) -> np.ndarray:
        first_loses = expit(self._inputs(points) @ self.coefficients_.T)
        members = np.eye(len(self.algorithms_))
        return first_loses @ members[self.first_] + (1 - first_loses) @ members[self.second_]

    def _inputs(self, points: np.ndarray) -> np.ndarray:
        return np.column_stack([np.ones(len(points)), points @ self.axes_])

    def _regress(self, inputs: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Fit all the pairs at once by Newton's method, since there are hundreds of them."""
        width = inputs.shape[1]
        products = (inputs[:, :, None] * inputs[:, None, :]).reshape(len(inputs), -1)
        coefficients = np.zeros((labels.shape[1], width))
        for _ in range(NEWTON_STEPS):
            chances = expit(inputs @ coefficients.T)
            slopes = (weights * (chances - labels)).T @ inputs + self.penalty * coefficients
            curvature = ((weights * chances * (1 - chances)).T @ products).reshape(-1, width, width)
            curvature += self.penalty * np.eye(width)
            coefficients -= np.linalg.solve(curvature, slopes[:, :, None])[:, :, 0]
        return coefficients
