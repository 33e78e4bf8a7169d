"""Kernel ridge regression, on a number or on the indicators of classes."""

from typing import Any

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from metaselect.classifiers.kernels import ridge as kernel_ridge
from metaselect.classifiers.kernels.relevance import fit_weights
from metaselect.classifiers.modern.base import HeldOut, Training, UnweightedEstimator
from metaselect.classifiers.modern.objectives import LEAST_SQUARES
from metaselect.numerics.distances import squared_distances
from metaselect.numerics.kernel_sums import kernel_sums
from metaselect.numerics.resampling import hold_out
from metaselect.preprocessing.dense import SOFT_LIMIT, WIDE_LIMIT, DenseEncoder
from metaselect.preprocessing.features import FeatureMatrix

KERNELS = {"gaussian": kernel_ridge.gaussian, "matern": kernel_ridge.matern}
SOFTNESS = 0.12  # Of the bend that keeps a class's share above zero, over the root of its prior.
BLOCK_ROWS = 500  # Of the kernel matrix that are held at once.


class KernelRidge(UnweightedEstimator):
    """The least-squares support vector machine, on features that it may learn to weigh.

    Parameters
    ----------
    ridge, gamma : float or None
        Where None, they are chosen on `tuning_rows` rows: by the closed-form leave-one-out error,
        by the marginal likelihood if weights are learnt, and on an inner split if rows depend on
        each other.
    kernel : {"gaussian", "matern"}
        The Matérn kernel needs `learns_weights`.
    learns_weights : bool
        Learn a weight for each feature, which `gamma` then scales.
    max_exact_rows : int
        With more rows, all are still fitted, but by kernels around only half this many of them.
    objective : {"squared", "log"} or None
        How a number is learnt. With None, the target is a class.

    References
    ----------
    Suykens and others (2002). Least Squares Support Vector Machines.
    Williams and Seeger (2001). Using the Nyström method to speed up kernel machines.
    """

    _objectives = (None, *LEAST_SQUARES)

    def __init__(
        self,
        ridge: float | None = None,
        gamma: float | None = None,
        kernel: str = "gaussian",
        learns_weights: bool = False,
        tuning_rows: int = 400,
        max_exact_rows: int = 2000,
        features: dict[str, Any] | None = None,
        random_state: int | None = None,
        objective: str | None = "squared",
    ) -> None:
        self.ridge = ridge
        self.gamma = gamma
        self.kernel = kernel
        self.learns_weights = learns_weights
        self.tuning_rows = tuning_rows
        self.max_exact_rows = max_exact_rows
        self.features = features
        self.random_state = random_state
        self.objective = objective

    def _fit(self, training: Training) -> HeldOut | None:
        for name, value in (("ridge", self.ridge), ("gamma", self.gamma)):
            if value is not None and not value > 0:
                raise ValueError(f"{name} must be positive, or None to tune it; got {value}.")
        if self.kernel not in (KERNELS if self.learns_weights else ["gaussian"]):
            raise ValueError(f"kernel is gaussian, or matern with learns_weights: {self.kernel!r}.")
        limit = SOFT_LIMIT if self.objective is None else WIDE_LIMIT
        self.dense_ = DenseEncoder(0, not training.is_ordered, limit).fit(training.X)
        X, y = self.dense_.transform(training.X).astype(np.float64), self._targets(training.y)
        shuffled = training.random.permutation(len(y))
        self._tune(X, y, training, shuffled)
        X *= self.weights_
        if len(y) > self.max_exact_rows:
            self.support_ = X[shuffled[: max(self.max_exact_rows // 2, 1)]]
            self.dual_coef_, self.intercept_ = self._approximate(X, y), np.zeros(y.shape[1])
            return None
        self.support_ = X
        self.dual_coef_, self.intercept_, residuals = kernel_ridge.solve(
            self._kernel(X), y, self.ridge_
        )
        return HeldOut(np.arange(len(y)), y - residuals)

    def _targets(self, y: np.ndarray) -> np.ndarray:
        """Return a column for a number, or a centred indicator for each class."""
        if self.objective is not None:
            return y[:, None]
        return (y[:, None] == np.arange(len(self.classes_))) - self.class_prior_

    def _tune(self, X: np.ndarray, y: np.ndarray, training: Training, shuffled: np.ndarray) -> None:
        """Set the features' weights, the ridge and gamma."""
        dependence = training.dependence
        if self.objective is None:
            # Rare classes are drawn more often, or so few rows would say little about them.
            turns = np.arange(1, len(y) + 1) * np.sqrt(self.class_prior_[training.y[shuffled]])
            shuffled = shuffled[np.argsort(turns, kind="stable")]
        rows = shuffled[: 2 * self.tuning_rows]
        # A row that is left out alone would be predicted from its own copies.
        firsts = np.unique(np.column_stack([X[rows], y[rows]]), axis=0, return_index=True)[1]
        distinct = rows[np.sort(firsts)[: self.tuning_rows]]
        self.weights_ = np.ones(X.shape[1])
        if self.learns_weights:
            self.weights_, ridge = fit_weights(X[distinct], y[distinct], self.kernel)
            self.ridge_, self.gamma_ = self.ridge or ridge, self.gamma or 1.0
        fixed, strata = (self.ridge, self.gamma), np.zeros(len(rows), np.int64)
        if (
            dependence
            and (held := hold_out(strata, 1 / 3, training.random, dependence.take(rows))).any()
        ):
            self.ridge_, self.gamma_, _ = kernel_ridge.tune_on_held_out(
                X[rows] * self.weights_, y[rows], held, *fixed, KERNELS[self.kernel]
            )
        elif not self.learns_weights:
            self.ridge_, self.gamma_ = kernel_ridge.tune(X[distinct], y[distinct], *fixed)

    def _approximate(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return the coefficients of the support's kernels that fit all the rows best."""
        system = self.ridge_ * self._kernel(self.support_)
        moments = np.zeros((len(self.support_), y.shape[1]))
        for start in range(0, len(y), BLOCK_ROWS):
            block = self._kernel(X[start : start + BLOCK_ROWS])
            system += block.T @ block
            moments += block.T @ y[start : start + BLOCK_ROWS]
        # Rows that repeat make the system singular.
        system.flat[:: len(system) + 1] += 1e-13 * np.trace(system)
        return cho_solve(cho_factor(system, overwrite_a=True, check_finite=False), moments)

    def _scores(self, X: FeatureMatrix) -> np.ndarray:
        scaled = self.dense_.transform(X) * self.weights_
        sums = kernel_sums(scaled, self.support_, self.dual_coef_, self.gamma_, self.kernel)
        return sums + self.intercept_

    def _probabilities(self, X: FeatureMatrix) -> np.ndarray:
        # The fit estimates each class's share, and is bent above zero so that it keeps its order.
        shares = self._scores(X) + self.class_prior_
        shares += np.hypot(shares, SOFTNESS * np.sqrt(self.class_prior_))
        return shares / shares.sum(axis=1, keepdims=True)

    def _kernel(self, scaled: np.ndarray) -> np.ndarray:
        return KERNELS[self.kernel](squared_distances(scaled, self.support_), self.gamma_)
