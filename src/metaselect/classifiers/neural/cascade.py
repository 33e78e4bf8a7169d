"""Cascade-correlation."""

import warnings

import numpy as np
from numpy.random import RandomState
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.utils import check_random_state

from metaselect.classifiers.encoded import SoftmaxClassifier, TunedClassifier, indicators, per_class
from metaselect.classifiers.geometry import whiten
from metaselect.numerics.dependence import INDEPENDENT, Dependence
from metaselect.numerics.resampling import hold_out
from metaselect.numerics.sampling import training_sample

MAX_AXES = 200
CANDIDATES = 6
EPOCHS = 25
PATIENCE = 2  # Units that may fail to help before growth ends.


class Cascade(TunedClassifier, SoftmaxClassifier):
    """A network grown a unit at a time.

    Each tanh unit sees the inputs and all earlier units, and is frozen once it correlates with the
    residual error. Held-out rows decide how many stay, up to `max_units`. The output layer is a
    logistic regression. At most about `max_rows` rows are used.

    References
    ----------
    Fahlman and Lebiere (1990). The cascade-correlation learning architecture. NIPS 2.
    """

    def __init__(
        self, max_units: int = 12, max_rows: int = 10_000, random_state: int | None = None
    ) -> None:
        self.max_units = max_units
        self.max_rows = max_rows
        self.random_state = random_state

    def _fit(self, X: np.ndarray, codes: np.ndarray, dependence: Dependence = INDEPENDENT) -> None:
        random = check_random_state(self.random_state)
        self.projection_ = whiten(X, MAX_AXES)
        rows = training_sample(codes, self.max_rows, random)
        X, codes = X[rows], codes[rows]
        self.units_: list[np.ndarray] = []
        held = hold_out(
            codes, min(1 / 3, (len(X) // 4 + 1) / len(X)), random, dependence.take(rows)
        )
        targets = indicators(codes, len(self.classes_))
        self.units_ = _grow(self._signals(X), targets, held, self.max_units, random)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self.output_ = LogisticRegression(max_iter=40, tol=1e-3).fit(self._signals(X), codes)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return per_class(self.output_.decision_function(self._signals(X)))

    def _signals(self, X: np.ndarray) -> np.ndarray:
        """Return a constant, the inputs and the hidden units."""
        signals = np.column_stack([np.ones(len(X)), self.projection_.apply(X)])
        for unit in self.units_:
            signals = _extend(signals, unit)
        return signals


def _grow(
    signals: np.ndarray, targets: np.ndarray, held: np.ndarray, limit: int, random: RandomState
) -> list[np.ndarray]:
    units: list[np.ndarray] = []
    kept, least = 0, np.inf
    while True:
        seen = signals[~held]
        weights = np.linalg.solve(seen.T @ seen + np.eye(seen.shape[1]), seen.T @ targets[~held])
        residuals = targets - signals @ weights
        error = (residuals[held] ** 2).sum()
        if error < 0.99 * least:
            kept, least = len(units), error
        if len(units) >= min(limit, kept + PATIENCE):
            return units[:kept]
        units.append(_train_candidates(seen, residuals[~held], random))
        signals = _extend(signals, units[-1])


def _train_candidates(
    signals: np.ndarray, residuals: np.ndarray, random: RandomState
) -> np.ndarray:
    """Train candidates by Rprop, and return the one that covaries most with the residuals."""
    signals, residuals = signals.astype(np.float32), residuals.astype(np.float32)
    residuals -= residuals.mean(axis=0)
    scale = signals.shape[1] ** -0.5
    weights = random.normal(0, scale, (signals.shape[1], CANDIDATES)).astype(np.float32)
    steps, previous = np.full_like(weights, 0.2 * scale), np.zeros_like(weights)
    for _ in range(EPOCHS):
        outputs = np.tanh(signals @ weights)
        covariances = residuals.T @ outputs
        signs = np.sign(signals.T @ ((residuals @ covariances) * (1 - outputs**2)))
        steps *= np.where(signs * previous < 0, np.float32(0.5), np.float32(1.2))
        np.minimum(steps, scale, out=steps)
        weights += steps * signs
        previous = signs
    strengths = ((residuals.T @ np.tanh(signals @ weights)) ** 2).sum(axis=0)
    return weights[:, strengths.argmax()].astype(np.float64)


def _extend(signals: np.ndarray, unit: np.ndarray) -> np.ndarray:
    return np.column_stack([signals, np.tanh(signals @ unit)])
