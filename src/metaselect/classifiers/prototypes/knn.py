"""Nearest neighbours."""

import numpy as np
from sklearn.neighbors import NearestNeighbors
from sklearn.utils import check_random_state

from metaselect.classifiers.encoded import SoftmaxClassifier, log_shares

CHOICES = np.array([1, 3, 5, 9, 15, 25])
TUNING_ROWS = 1000


class KNN(SoftmaxClassifier):
    """A vote of the `k` nearest rows, by scikit-learn's exact search.

    If None, `k` has the least leave-one-out error on at most 1,000 rows. The nearer row settles a
    tie, and half a vote is spread over the classes, so that no probability is 0.
    """

    _block_rows = 50_000

    def __init__(self, k: int | None = None, random_state: int | None = None) -> None:
        self.k = k
        self.random_state = random_state

    def _fit(self, X: np.ndarray, codes: np.ndarray) -> None:
        self.rows_, self.codes_ = X.copy(), codes
        self.k_ = self._choose_k() if self.k is None else min(self.k, len(X))

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return log_shares(self._votes(self._neighbours(X, self.k_)))

    def _choose_k(self) -> int:
        choices = CHOICES[: np.searchsorted(CHOICES, len(self.rows_))]
        rows = check_random_state(self.random_state).permutation(len(self.rows_))[:TUNING_ROWS]
        found = self._neighbours(self.rows_[rows], choices[-1] + 1)
        # Among duplicates a row need not be its own first neighbour.
        itself_last = np.argsort(found == rows[:, None], axis=1, kind="stable")
        others = np.take_along_axis(found, itself_last, axis=1)
        hits = [(self._votes(others[:, :k]).argmax(1) == self.codes_[rows]).sum() for k in choices]
        return int(choices[np.argmax(hits)])

    def _neighbours(self, X: np.ndarray, k: int) -> np.ndarray:
        rows, width = self.rows_.shape
        algorithm = "kd_tree" if width <= 10 and rows > 5 * 2**width else "brute"
        search = NearestNeighbors(n_neighbors=k, algorithm=algorithm).fit(self.rows_)
        return search.kneighbors(X, return_distance=False)

    def _votes(self, neighbours: np.ndarray) -> np.ndarray:
        votes = np.zeros((len(neighbours), len(self.classes_)))
        for rank, column in enumerate(neighbours.T):
            votes[np.arange(len(votes)), self.codes_[column]] += 1 + 1e-3 / (1 + rank)
        return votes + 0.5 / len(self.classes_)
