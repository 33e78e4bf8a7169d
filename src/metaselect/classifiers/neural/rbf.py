"""The radial basis function network."""

import numpy as np
from sklearn.utils import check_random_state

from metaselect.classifiers.encoded import SoftmaxClassifier, indicators
from metaselect.classifiers.geometry import class_centres
from metaselect.numerics.distances import squared_distances
from metaselect.numerics.sampling import training_sample

MAX_CENTRES = 400
NEIGHBOURS = 5
STRETCHES = (1.0, 3.0)  # Widths tried, as multiples of the distance to neighbouring centres.
RIDGES = 10.0 ** np.arange(-7, 2)  # As multiples of the mean eigenvalue.


class RBF(SoftmaxClassifier):
    """Gaussian units at k-means centres of each class, with a least-squares output layer.

    There are 3√n `centres` if None, up to 400. A unit's width follows the distance to its
    neighbours; generalised cross-validation picks the multiple and the ridge. At most about
    `max_rows` rows are used.

    References
    ----------
    Moody and Darken (1989). Fast learning in networks of locally-tuned processing units. Neural
    Computation 1.
    """

    def __init__(
        self, centres: int | None = None, max_rows: int = 20_000, random_state: int | None = None
    ) -> None:
        self.centres = centres
        self.max_rows = max_rows
        self.random_state = random_state

    def _fit(self, X: np.ndarray, codes: np.ndarray) -> None:
        random = check_random_state(self.random_state)
        rows = training_sample(codes, self.max_rows, random)
        X, codes = X[rows], codes[rows]
        count = self.centres or min(int(3 * np.sqrt(len(X))), MAX_CENTRES)
        self.centres_, _ = class_centres(X, codes, count, random)
        between = np.sort(squared_distances(self.centres_, self.centres_), axis=1)
        spacing = between[:, 1 : NEIGHBOURS + 1].mean(axis=1) + (1e-3 * X.var(axis=0).sum() or 1.0)
        distances = squared_distances(X, self.centres_)
        targets = indicators(codes, len(self.classes_))
        least = np.inf
        for stretch in STRETCHES:
            rates = -1 / (stretch**2 * spacing)
            criterion, weights, intercept = _regress(_activations(distances, rates), targets)
            if criterion < least:
                least, self.rates_ = criterion, rates
                self.coef_, self.intercept_ = weights, intercept
        self._calibrate(X, codes)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        hidden = _activations(squared_distances(X, self.centres_), self.rates_)
        return hidden @ self.coef_ + self.intercept_


def _activations(distances: np.ndarray, rates: np.ndarray) -> np.ndarray:
    return np.exp(np.maximum(distances * rates, -40))  # Underflow is slow.


def _regress(hidden: np.ndarray, targets: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """Return the generalised cross-validation error, weights and intercept of the best ridge."""
    level, mean = hidden.mean(axis=0), targets.mean(axis=0)
    hidden, targets = hidden - level, targets - mean
    values, vectors = np.linalg.eigh(hidden.T @ hidden)
    moments = vectors.T @ (hidden.T @ targets)
    damped = values + RIDGES[:, None] * (values.mean() + 1e-12)
    explained = ((2 * damped - values) / damped**2) @ (moments**2).sum(axis=1)
    # Each centre has seen its class's rows, so it counts for more than one degree of freedom.
    freedom = np.maximum(len(hidden) - 1 - 1.4 * (values / damped).sum(axis=1), 1e-9)
    criteria = ((targets**2).sum() - explained) / freedom**2
    weights = vectors @ (moments / damped[criteria.argmin(), :, None])
    return float(criteria.min()), weights, mean - level @ weights
