"""Kohonen's self-organising map."""

import numpy as np
from scipy.cluster.vq import vq
from scipy.sparse import csc_array
from sklearn.utils import check_random_state

from metaselect.classifiers.encoded import SoftmaxClassifier, indicators, log_shares

MAX_SIDE = 32
FINAL_RADIUS = 0.3  # In grid steps.
ROWS_PER_UNIT = 10  # Drawn for each epoch, so that training time is bounded.


class Kohonen(SoftmaxClassifier):
    """A square map trained without the classes by the batch rule, then labelled by majority.

    If None, `side` gives about a unit per four rows, up to 32 by 32. A unit also hears its
    neighbours' rows faintly, which settles ties and labels the empty ones.

    References
    ----------
    Kohonen (1990). The self-organizing map. Proceedings of the IEEE 78.
    """

    def __init__(
        self, side: int | None = None, epochs: int = 12, random_state: int | None = None
    ) -> None:
        self.side = side
        self.epochs = epochs
        self.random_state = random_state

    def _fit(self, X: np.ndarray, codes: np.ndarray) -> None:
        random = check_random_state(self.random_state)
        side = self.side or int(np.clip(np.sqrt(len(X) / 4), 4, MAX_SIDE))
        self.centre_ = X.mean(axis=0)
        X = X - self.centre_
        # The last column counts rows, so that one sum gives a mean's numerator and denominator.
        counted = np.column_stack([X, np.ones(len(X))])
        self.units_ = X[random.randint(len(X), size=side**2)]
        for radius in np.geomspace(side / 4, FINAL_RADIUS, self.epochs):
            # A wide neighbourhood averages over many units, so it needs fewer rows.
            needed = int(ROWS_PER_UNIT * side**2 * min(1, 0.5 / radius))
            batch = counted[random.permutation(len(X))[:needed]]
            sums = _spread(self._sum_by_unit(batch[:, :-1], batch), side, radius)
            self.units_ = sums[:, :-1] / sums[:, -1:]
        hits = self._sum_by_unit(X, indicators(codes, len(self.classes_)))
        nearby = _spread(hits, side, 1.0)
        self.votes_ = (
            hits + 2 * nearby / nearby.sum(axis=1, keepdims=True) + 0.1 * self.class_prior_
        )

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return log_shares(self.votes_[vq(X - self.centre_, self.units_, check_finite=False)[0]])

    def _sum_by_unit(self, X: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Return for each unit the sum of `values` over the rows of X that it wins."""
        starts = range(0, len(X), self._block_rows)
        blocks = (X[i : i + self._block_rows] for i in starts)
        winners = np.concatenate([vq(b, self.units_, check_finite=False)[0] for b in blocks])
        shape = (len(self.units_), len(X))
        return csc_array((np.ones(len(X)), winners, np.arange(len(X) + 1)), shape) @ values


def _spread(values: np.ndarray, side: int, radius: float) -> np.ndarray:
    """Return each unit's Gaussian-weighted sum over the grid, one grid axis at a time."""
    steps = np.arange(side)
    weights = np.exp(np.maximum(-0.5 * ((steps[:, None] - steps) / radius) ** 2, -100))
    along_rows = (weights @ values.reshape(side, -1)).reshape(side, side, -1)
    return (weights @ along_rows).reshape(side**2, -1)
