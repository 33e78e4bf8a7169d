"""Learning vector quantisation."""

import numpy as np
from sklearn.utils import check_random_state

from metaselect.classifiers.encoded import SoftmaxClassifier
from metaselect.classifiers.geometry import class_centres
from metaselect.numerics.distances import squared_distances
from metaselect.numerics.jit import njit

MAX_PROTOTYPES = 1000
MAX_STEPS = 200_000


class LVQ(SoftmaxClassifier):
    """Labelled prototypes, moved by Sato and Yamada's generalised form of Kohonen's rule.

    Each row pulls the nearest prototype of its class and pushes the nearest of another. They start
    at k-means centres; if None, there is one of the `prototypes` per 12 rows, up to 1,000.
    Training takes `epochs` passes, but at most 200,000 steps.

    References
    ----------
    Sato and Yamada (1996). Generalized learning vector quantization. NIPS 8.
    """

    def __init__(
        self,
        prototypes: int | None = None,
        epochs: int = 10,
        learning_rate: float = 0.3,
        random_state: int | None = None,
    ) -> None:
        self.prototypes = prototypes
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.random_state = random_state

    def _fit(self, X: np.ndarray, codes: np.ndarray) -> None:
        random = check_random_state(self.random_state)
        count = self.prototypes or min(len(X) // 12, MAX_PROTOTYPES)
        # Single precision doubles the speed, and is safe on centred rows of unit size.
        centre, size = X.mean(axis=0), np.ptp(X, axis=0).max()
        rows = ((X - centre) / size).astype(np.float32)
        seeds, owners = class_centres(rows, codes, count, random)
        self.bounds_ = np.searchsorted(owners, np.arange(len(self.classes_) + 1))
        order = np.resize(random.permutation(len(X)), min(self.epochs * len(X), MAX_STEPS))
        columns = seeds.T.copy()
        _train(rows, codes, order, columns, self.bounds_, float(self.learning_rate))
        self.prototypes_ = centre + size * columns.T.astype(np.float64)
        self._calibrate(X, codes)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        distances = squared_distances(X, self.prototypes_)
        nearest = np.minimum.reduceat(distances, self.bounds_[:-1], axis=1)
        # The relative distance that training optimises: 0 for the winner, down to -1.
        least = nearest.min(axis=1, keepdims=True)
        return (least - nearest) / (least + nearest + 1e-300)


@njit(cache=True, fastmath=True)
def _train(
    X: np.ndarray,
    codes: np.ndarray,
    order: np.ndarray,
    columns: np.ndarray,
    bounds: np.ndarray,
    learning_rate: float,
) -> None:
    """Move the prototypes, which are stored as columns so that distances vectorise."""
    width, count = columns.shape
    distances = np.empty(count, np.float32)
    for step in range(len(order)):
        row = order[step]
        for m in range(count):
            distances[m] = 0
        for j in range(width):
            value = X[row, j]
            for m in range(count):
                gap = value - columns[j, m]
                distances[m] += gap * gap
        first, last = bounds[codes[row]], bounds[codes[row] + 1]
        friend, foe = first, 0 if first > 0 else last
        to_friend, to_foe = distances[friend], distances[foe]
        for m in range(count):
            if first <= m < last:
                if distances[m] < to_friend:
                    friend, to_friend = m, distances[m]
            elif distances[m] < to_foe:
                foe, to_foe = m, distances[m]
        total = to_friend + to_foe + 1e-20
        # Rows near the border count most: this is the slope of a sigmoid of the relative distance.
        slope = 1 - np.tanh(2 * (to_friend - to_foe) / total) ** 2
        rate = learning_rate * (1 - step / len(order)) * slope / total
        for j in range(width):
            columns[j, friend] += rate * to_foe * (X[row, j] - columns[j, friend])
            columns[j, foe] -= rate * to_friend * (X[row, j] - columns[j, foe])
