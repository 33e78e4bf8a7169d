"""DIPOL92: a piecewise-linear discriminant."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.random import RandomState
from scipy.linalg.lapack import dposv
from sklearn.utils import check_random_state

from metaselect.classifiers.encoded import SoftmaxClassifier, TunedClassifier
from metaselect.classifiers.geometry import cluster, whiten
from metaselect.numerics.dependence import INDEPENDENT, Dependence
from metaselect.numerics.resampling import hold_out
from metaselect.numerics.sampling import training_sample

MAX_AXES = 200
MAX_WEIGHTS = 5_000_000  # In all hyperplanes together: very many classes get fewer axes.
MAX_CLUSTERS = 60  # Classes are split no further, since hyperplanes grow with the square.
MIN_CLUSTER_ROWS = 25
TUNING_ROWS = 3000
RIDGES = (0.4, 0.04)
REFINEMENTS = 12
SOFTNESS = 0.5  # Full whitening would let small clusters fit the noise on faint axes.


@dataclass
class Hyperplanes:
    """A hyperplane between every two clusters of different classes."""

    weights: np.ndarray  # By cluster, rival and axis; positive on the cluster's side.
    owners: np.ndarray  # Each cluster's class, in rising order.

    def scores(self, Z: np.ndarray) -> np.ndarray:
        """Return each class's score, which is its best cluster's least margin over a rival."""
        margins = [
            (planes[self.owners != owner] @ Z.T).min(axis=0)
            for planes, owner in zip(self.weights, self.owners, strict=True)
        ]
        return np.maximum.reduceat(margins, np.unique(self.owners, return_index=True)[1]).T


class DIPOL92(TunedClassifier, SoftmaxClassifier):
    """Pairwise hyperplanes between clusters of the classes.

    Each starts as a ridge regression and is refitted on the rows that fall short of its margin.
    The `clusters` per class and the `ridge` per axis are chosen on held-out rows if None.

    References
    ----------
    Schulmeister and Wysotzki (1994). The piecewise linear classifier DIPOL92. ECML-94.
    """

    def __init__(
        self,
        clusters: int | None = None,
        ridge: float | None = None,
        random_state: int | None = None,
    ) -> None:
        self.clusters = clusters
        self.ridge = ridge
        self.random_state = random_state

    def _fit(self, X: np.ndarray, codes: np.ndarray, dependence: Dependence = INDEPENDENT) -> None:
        random = check_random_state(self.random_state)
        affordable = max(MAX_WEIGHTS // len(self.classes_) ** 2, 2)
        self.projection_ = whiten(X, min(MAX_AXES, affordable), SOFTNESS)
        self.clusters_, self.ridge_ = self._tune(X, codes, random, dependence)
        self.hyperplanes_ = self._separate(X, codes, self.clusters_, self.ridge_, random)
        self._calibrate(X, codes)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return self.hyperplanes_.scores(self._inputs(X))

    def _inputs(self, X: np.ndarray) -> np.ndarray:
        return np.column_stack([self.projection_.apply(X), np.ones(len(X))])

    def _tune(
        self, X: np.ndarray, codes: np.ndarray, random: RandomState, dependence: Dependence
    ) -> tuple[int, float]:
        """Choose the number of clusters per class and the ridge, trying the simplest first."""
        smallest = max(MIN_CLUSTER_ROWS, self.projection_.axes.shape[1])
        most = min(MAX_CLUSTERS // len(self.classes_), np.bincount(codes).max() // smallest)
        counts = [self.clusters] if self.clusters else [1, *(c for c in (2, 4, 8) if c <= most)]
        ridges = RIDGES if self.ridge is None else (self.ridge,)
        candidates = [(counts[0], ridge) for ridge in ridges] + [
            (c, ridges[-1]) for c in counts[1:]
        ]
        if len(candidates) == 1 or len(self.classes_) > MAX_CLUSTERS / 2:
            return counts[0], ridges[-1]
        rows = training_sample(codes, TUNING_ROWS, random)
        X, codes = X[rows], codes[rows]
        held = hold_out(codes, 1 / 3, random, dependence.take(rows))

        def mistakes(candidate: tuple[int, float]) -> np.ndarray:
            planes = self._separate(X[~held], codes[~held], *candidate, random)
            return planes.scores(self._inputs(X[held])).argmax(axis=1) != codes[held]

        best, wrong = candidates[0], mistakes(candidates[0])
        for candidate in candidates[1:]:
            rival = mistakes(candidate)
            # Flexibility must win by a standard error of the paired difference.
            if wrong.sum() - rival.sum() > np.sqrt((wrong != rival).sum()):
                best, wrong = candidate, rival
        return best

    def _separate(
        self, X: np.ndarray, codes: np.ndarray, clusters: int, ridge: float, random: RandomState
    ) -> Hyperplanes:
        Z = self._inputs(X)
        groups, owners = [], []
        for c in range(len(self.classes_)):
            rows = np.flatnonzero(codes == c)
            count = min(clusters, len(rows) // MIN_CLUSTER_ROWS)
            labels = cluster(X[rows], count, random)[1] if count > 1 else np.zeros_like(rows)
            groups += [Z[rows[labels == label]] for label in range(labels.max() + 1)]
            owners += [c] * (labels.max() + 1)
        weights = np.zeros((len(groups), len(groups), Z.shape[1]))
        for i, j in combinations(range(len(groups)), 2):
            if owners[i] != owners[j]:
                signed = np.concatenate([groups[i], -groups[j]])
                weights[i, j] = _hyperplane(signed, ridge * Z.shape[1])
                weights[j, i] = -weights[i, j]
        return Hyperplanes(weights, np.array(owners))


def _hyperplane(signed: np.ndarray, ridge: float) -> np.ndarray:
    """Fit a hyperplane by Newton's method on the squared hinge loss.

    The rows come multiplied by their side, +1 or -1.
    """
    short = np.ones(len(signed), dtype=bool)
    for _ in range(1 + REFINEMENTS):
        weights = _regress_on_ones(signed[short], ridge)
        before, short = short, signed @ weights < 1
        if not short.any() or (short == before).all():
            break
    return weights


def _regress_on_ones(A: np.ndarray, ridge: float) -> np.ndarray:
    wide = A.shape[1] > len(A)
    gram = A @ A.T if wide else A.T @ A
    gram.flat[:: len(gram) + 1] += ridge
    return dposv(gram, np.ones(len(A)))[1] @ A if wide else dposv(gram, A.sum(axis=0))[1]
