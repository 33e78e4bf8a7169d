"""The least-squares support vector machine."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from metaselect.classifiers.encoded import (
    MarginClassifier,
    SoftmaxClassifier,
    TunedClassifier,
    fit_sharpness,
    indicators,
)
from metaselect.classifiers.geometry import cluster
from metaselect.classifiers.kernels import ridge as kernel_ridge
from metaselect.numerics.dependence import INDEPENDENT, Dependence
from metaselect.numerics.distances import squared_distances
from metaselect.numerics.kernel_sums import kernel_sums
from metaselect.numerics.resampling import hold_out
from metaselect.numerics.sampling import stratified_sample, training_sample

TUNING_ROWS = (350, 1000)  # A tenth of the rows, within these bounds.
MAX_CELLS = 48
SHARE_ROUNDS = 100


class LSSVM(TunedClassifier, MarginClassifier, SoftmaxClassifier):
    """Kernel ridge regression with a bias on the class indicators.

    The ridge and the RBF kernel's `gamma`, where None, minimise the closed-form leave-one-out
    squared error. Beyond `max_exact_rows`, k-means divides the space into cells, and each is solved
    exactly on that many rows in and around it. `class_shares` maps each class to the share of
    predictions that it should get; the thresholds are placed on the training rows'
    leave-one-out outputs.

    References
    ----------
    Suykens and Vandewalle (1999). Least squares support vector machine classifiers. Neural
    Processing Letters 9.
    Cawley (2006). Leave-one-out cross-validation based model selection criteria for weighted LS-
    SVMs. IJCNN.
    """

    _block_rows = 16_384  # So that each cell has many rows to score at once.

    def __init__(
        self,
        ridge: float | None = None,
        gamma: float | None = None,
        class_shares: Mapping[Any, float] | None = None,
        max_exact_rows: int = 2500,
        random_state: int | None = None,
    ) -> None:
        self.ridge = ridge
        self.gamma = gamma
        self.class_shares = class_shares
        self.max_exact_rows = max_exact_rows
        self.random_state = random_state

    def predict_in_shares(self, X: Any, class_shares: Mapping[Any, float]) -> np.ndarray:
        """Classify a batch whose class shares are known, by placing thresholds to match."""
        scores = self._score_rows(X)
        return self.classes_[(scores + self._offsets(scores, class_shares)).argmax(axis=1)]

    def _fit(self, X: np.ndarray, codes: np.ndarray, dependence: Dependence = INDEPENDENT) -> None:
        for name, value in (("ridge", self.ridge), ("gamma", self.gamma)):
            if value is not None and not value > 0:
                raise ValueError(f"{name} must be positive, or None to tune it; got {value}.")
        random = check_random_state(self.random_state)
        self.centre_, self.reach_ = X.mean(axis=0), X.std(axis=0) * np.sqrt(len(X))
        X, targets = X - self.centre_, indicators(codes, len(self.classes_))
        held_out = self._tune(X, codes, random, dependence)
        self.support_ = X
        self.cell_centres_, self.cell_rows_, home = _overlapping_cells(
            X, self.max_exact_rows, random
        )
        self.dual_coef_, self.intercept_ = [], np.empty((len(self.cell_rows_), targets.shape[1]))
        outputs = np.full(targets.shape, np.nan)
        for cell, rows in enumerate(self.cell_rows_):
            coefficients, self.intercept_[cell], left_out = kernel_ridge.solve(
                self._kernel(X[rows], cell), targets[rows], self.ridge_
            )
            self.dual_coef_.append(coefficients)
            own = home[rows] == cell
            outputs[rows[own]] = (targets[rows] - left_out)[own]
        known = ~np.isnan(outputs[:, 0])
        self.sharpness_ = fit_sharpness(*held_out or (outputs[known], codes[known]))
        if self.class_shares is not None:
            self.intercept_ += self._offsets(outputs[known], self.class_shares)

    def _tune(
        self,
        X: np.ndarray,
        codes: np.ndarray,
        random: np.random.RandomState,
        dependence: Dependence,
    ) -> tuple[np.ndarray, np.ndarray] | None:
        """Set the ridge and gamma, and return the outputs and classes of any rows held out."""
        targets = indicators(codes, len(self.classes_))
        if dependence:
            # A row that is left out alone would be predicted from its own copies.
            rows = stratified_sample(codes, TUNING_ROWS[1], random.randint(2**31 - 1), dependence)
            held = hold_out(codes[rows], 1 / 3, random, dependence.take(rows))
            if held.any():
                self.ridge_, self.gamma_, outputs = kernel_ridge.tune_on_held_out(
                    X[rows], targets[rows], held, self.ridge, self.gamma
                )
                return outputs, codes[rows][held]
        rows = training_sample(codes, int(np.clip(len(X) // 10, *TUNING_ROWS)), random)
        self.ridge_, self.gamma_ = kernel_ridge.tune(X[rows], targets[rows], self.ridge, self.gamma)
        return None

    def _scores(self, X: np.ndarray) -> np.ndarray:
        # A value is scaled as if its row had shared in the standardisation. Otherwise one wild
        # attribute among thousands would put the row beyond the reach of every kernel.
        centred = X - self.centre_
        centred *= self.reach_ / (np.hypot(self.reach_, centred) + 1e-300)
        home = squared_distances(centred, self.cell_centres_).argmin(axis=1)
        scores = self.intercept_[home]
        for cell in np.unique(home):
            support, coefficients = self.support_[self.cell_rows_[cell]], self.dual_coef_[cell]
            rows = np.flatnonzero(home == cell)
            scores[rows] += kernel_sums(centred[rows], support, coefficients, self.gamma_)
        return scores

    def _kernel(self, centred: np.ndarray, cell: int) -> np.ndarray:
        support = self.support_[self.cell_rows_[cell]]
        return kernel_ridge.gaussian(squared_distances(centred, support), self.gamma_)

    def _offsets(self, scores: np.ndarray, class_shares: Mapping[Any, float]) -> np.ndarray:
        """Return what to add to each class's scores so that it wins its share of the rows."""
        shares = np.array([class_shares.get(c, np.nan) for c in self.classes_.tolist()])
        if not ((shares >= 0).all() and shares.sum() > 0):
            raise ValueError(
                f"class_shares needs a share of 0 or more for each of {self.classes_.tolist()}, "
                f"not all 0; got {class_shares}."
            )
        quotas = np.diff(np.round(np.cumsum([0, *shares]) / shares.sum() * len(scores))).astype(int)
        offsets = np.zeros(len(shares))
        for _ in range(SHARE_ROUNDS):
            winners = (scores + offsets).argmax(axis=1)
            if (np.bincount(winners, minlength=len(shares)) == quotas).all():
                break
            for c, quota in enumerate(quotas):
                lags = np.sort(np.delete(scores + offsets, c, axis=1).max(axis=1) - scores[:, c])
                offsets[c] = np.r_[lags[0] - 1, lags, lags[-1] + 1][quota : quota + 2].mean()
        return offsets


def _overlapping_cells(
    X: np.ndarray, size: int, random: np.random.RandomState
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return k-means centres, the `size` rows nearest to each one's cell, and each row's cell."""
    if len(X) <= size:
        return np.zeros((1, X.shape[1])), np.arange(len(X))[None], np.zeros(len(X), int)
    centres, home = cluster(X, min(-(-2 * len(X) // size), MAX_CELLS), random)
    to_home = ((X - centres[home]) ** 2).sum(axis=1)
    # A cell with too many rows keeps a random part of them, and not just its middle.
    chance, rows = random.random_sample(len(X)), []
    for cell, centre in enumerate(centres):
        beyond = np.where(home == cell, -chance, ((X - centre) ** 2).sum(axis=1) - to_home)
        rows.append(np.argpartition(beyond, size - 1)[:size])
    return centres, np.array(rows), home
