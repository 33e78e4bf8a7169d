"""SMART: projection pursuit regression on the class indicators."""

from dataclasses import dataclass

import numpy as np
from numpy.random import RandomState
from sklearn.utils import check_random_state

from metaselect.classifiers.encoded import SoftmaxClassifier, indicators
from metaselect.classifiers.geometry import whiten
from metaselect.numerics.sampling import training_sample

MAX_AXES = 200
KNOTS = 9
ROUGHNESS = 2.0  # The penalty on a ridge function's second differences.
STEPS = 5
PATIENCE = 2  # Terms that may fail to help before the search ends.

_BENDS = np.diff(np.eye(KNOTS), 2, axis=0)
_PENALTY = ROUGHNESS * _BENDS.T @ _BENDS + 1e-6 * np.eye(KNOTS)


@dataclass
class Term:
    """Piecewise-linear functions of one projection, one per class, flat beyond the end knots."""

    direction: np.ndarray  # Scaled, with `offset`, so that the knots are at 0, 1, 2...
    offset: float
    heights: np.ndarray  # By knot and class.

    def positions(self, Z: np.ndarray) -> np.ndarray:
        """Return each row's projection, on the scale of the knots."""
        return (Z @ self.direction - self.offset).clip(0, KNOTS - 1)

    def values(self, Z: np.ndarray) -> np.ndarray:
        """Return the functions' values, by row and class."""
        return _hats(self.positions(Z)) @ self.heights


class SMART(SoftmaxClassifier):
    """A sum of smooth functions of projections (Friedman's Smooth Multiple Additive Regression).

    Terms are added while generalised cross-validation improves, up to `max_terms`, and then
    backfitted. At most about `max_rows` rows are used.

    References
    ----------
    Friedman (1984). SMART user's guide. Technical report 1, Laboratory for Computational
    Statistics, Stanford University.
    """

    def __init__(
        self, max_terms: int = 20, max_rows: int = 10_000, random_state: int | None = None
    ) -> None:
        self.max_terms = max_terms
        self.max_rows = max_rows
        self.random_state = random_state

    def _fit(self, X: np.ndarray, codes: np.ndarray) -> None:
        random = check_random_state(self.random_state)
        self.projection_ = whiten(X, min(MAX_AXES, max(len(X) // 4, 2)))
        rows = training_sample(codes, self.max_rows, random)
        Z = self.projection_.apply(X[rows])
        targets = indicators(codes[rows], len(self.classes_)) - self.class_prior_
        self.terms_ = _backfit(Z, targets, self._grow(Z, targets, random))
        self._calibrate(X, codes)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        Z = self.projection_.apply(X)
        return self.class_prior_ + sum(term.values(Z) for term in self.terms_)

    def _grow(self, Z: np.ndarray, residuals: np.ndarray, random: RandomState) -> list:
        # The share of the responses' degrees of freedom that a term uses up.
        cost = (KNOTS / 2 + 1.5 * Z.shape[1] / (residuals.shape[1] - 1)) / len(Z)
        terms: list[Term] = []
        kept, least = 1, np.inf
        while len(terms) < min(self.max_terms, kept + PATIENCE):
            starts = _starts(Z, residuals, random)
            start = min(starts, key=lambda d: _squares(_smooth(Z, residuals, d)[1]))
            term, residuals = _pursue(Z, residuals, start)
            terms.append(term)
            criterion = _squares(residuals) / max(1 - cost * len(terms), 1e-9) ** 2
            if criterion < 0.995 * least:
                kept, least = len(terms), criterion
        return terms[:kept]


def _starts(Z: np.ndarray, residuals: np.ndarray, random: RandomState) -> list:
    """Return the directions of the residuals' strongest slope and bend, and a random one."""
    directions, _, mixes = np.linalg.svd(Z.T @ residuals, full_matrices=False)
    bends, axes = np.linalg.eigh(Z.T @ (Z * (residuals @ mixes[0])[:, None]))
    return [directions[:, 0], axes[:, np.abs(bends).argmax()], random.normal(size=Z.shape[1])]


def _backfit(Z: np.ndarray, targets: np.ndarray, terms: list[Term]) -> list[Term]:
    residuals = targets - sum(term.values(Z) for term in terms)
    refitted = []
    for old in terms:
        term, residuals = _pursue(Z, residuals + old.values(Z), old.direction)
        refitted.append(term)
    return refitted


def _pursue(Z: np.ndarray, targets: np.ndarray, direction: np.ndarray) -> tuple[Term, np.ndarray]:
    """Fit a term by alternating smoothing with Gauss-Newton steps on its direction.

    The residuals are returned with it.
    """
    term, residuals = _smooth(Z, targets, direction)
    for _ in range(STEPS):
        segments = np.minimum(term.positions(Z).astype(np.int64), KNOTS - 2)
        slopes = np.diff(term.heights, axis=0)
        steepness = np.linalg.norm(slopes, axis=1)[segments]
        weighted = Z * steepness[:, None]
        hessian = weighted.T @ weighted
        hessian.flat[:: len(hessian) + 1] += np.trace(hessian) / len(Z) + 1e-12
        gradient = np.einsum("ij,ij->i", slopes[segments], residuals) @ Z
        moved, left = _smooth(Z, targets, term.direction + np.linalg.solve(hessian, gradient))
        gain = 1 - _squares(left) / (_squares(residuals) or 1.0)
        if gain > 0:
            term, residuals = moved, left
        if gain < 1e-3:
            break
    return term, residuals


def _smooth(Z: np.ndarray, targets: np.ndarray, direction: np.ndarray) -> tuple[Term, np.ndarray]:
    projected = Z @ direction
    mean, reach = projected.mean(), 2.5 * projected.std()
    low, high = max(projected.min(), mean - reach), min(projected.max(), mean + reach)
    spacing = (high - low) / (KNOTS - 1) or 1.0
    hats = _hats(((projected - low) / spacing).clip(0, KNOTS - 1))
    heights = np.linalg.solve(hats.T @ hats + _PENALTY, hats.T @ targets)
    return Term(direction / spacing, float(low / spacing), heights), targets - hats @ heights


def _hats(positions: np.ndarray) -> np.ndarray:
    """Return the linear B-spline basis, a column per knot."""
    return np.maximum(1 - np.abs(positions - np.arange(KNOTS)[:, None]), 0).T


def _squares(residuals: np.ndarray) -> float:
    return float(np.vdot(residuals, residuals))
