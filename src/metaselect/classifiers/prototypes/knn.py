"""Nearest neighbours."""

import numpy as np
from sklearn.neighbors import NearestNeighbors
from sklearn.utils import check_random_state

from metaselect.classifiers.encoded import SoftmaxClassifier, TunedClassifier, log_shares
from metaselect.numerics.dependence import INDEPENDENT, Dependence
from metaselect.numerics.resampling import hold_out

CHOICES = np.array([1, 3, 5, 9, 15, 25])
TUNING_ROWS = 1000


class KNN(TunedClassifier, SoftmaxClassifier):
    """A vote of the `k` nearest rows, by scikit-learn's exact search.

    If None, `k` has the least leave-one-out error on at most 1,000 rows. The nearer row settles a
    tie, and half a vote is spread over the classes, so that no probability is 0.

    References
    ----------
    Cover and Hart (1967). Nearest neighbor pattern classification. IEEE Transactions on Information
    Theory 13.
    """

    _block_rows = 50_000

    def __init__(self, k: int | None = None, random_state: int | None = None) -> None:
        self.k = k
        self.random_state = random_state

    def _fit(self, X: np.ndarray, codes: np.ndarray, dependence: Dependence = INDEPENDENT) -> None:
        self.rows_, self.codes_ = X.copy(), codes
        self.k_ = self._choose_k(dependence) if self.k is None else min(self.k, len(X))

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return log_shares(self._votes(nearest_rows(self.rows_, X, self.k_)))

    def _choose_k(self, dependence: Dependence) -> int:
        X, most = self.rows_, CHOICES[-1]
        random = check_random_state(self.random_state)
        if dependence and (held := hold_out(self.codes_, 1 / 5, random, dependence)).any():
            rows, kept = (
                random.permutation(np.flatnonzero(held))[:TUNING_ROWS],
                np.flatnonzero(~held),
            )
            others = kept[nearest_rows(X[kept], X[rows], min(most, len(kept)))]
        else:
            rows = random.permutation(len(X))[:TUNING_ROWS]
            found = nearest_rows(X, X[rows], CHOICES[len(X) > CHOICES][-1] + 1)
            # Among duplicates a row need not be its own first neighbour.
            itself_last = np.argsort(found == rows[:, None], axis=1, kind="stable")
            others = np.take_along_axis(found, itself_last, axis=1)[:, :-1]
        choices = CHOICES[others.shape[1] >= CHOICES]
        hits = [(self._votes(others[:, :k]).argmax(1) == self.codes_[rows]).sum() for k in choices]
        return int(choices[np.argmax(hits)])

    def _votes(self, neighbours: np.ndarray) -> np.ndarray:
        votes = np.zeros((len(neighbours), len(self.classes_)))
        for rank, column in enumerate(neighbours.T):
            votes[np.arange(len(votes)), self.codes_[column]] += 1 + 1e-3 / (1 + rank)
        return votes + 0.5 / len(self.classes_)


def nearest_rows(known: np.ndarray, X: np.ndarray, k: int) -> np.ndarray:
    """Return the positions of the `k` known rows that are nearest to each row, nearest first."""
    rows, width = known.shape
    algorithm = "kd_tree" if width <= 10 and rows > 5 * 2**width else "brute"
    search = NearestNeighbors(n_neighbors=k, algorithm=algorithm).fit(known)
    return search.kneighbors(X, return_distance=False)
