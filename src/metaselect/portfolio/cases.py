"""The known datasets as cases, on each of which any blend can be simulated without predictions.

A blend's Brier score is a quadratic form in its weights. So the algorithms' own scores and the
distances between their predictions say all that there is to know.

References
----------
Krogh and Vedelsby (1995), Neural network ensembles, cross validation, and active learning.
Salinas and Erickson (2024), TabRepo: a large scale repository of tabular model evaluations.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

SWEEPS = 12
NEIGHBOURS = 25  # A case's weight falls by a factor of e with every so many nearer ones.
UNIFORM_PRIOR_WEIGHT = (
    0.15  # The weight that all cases share, since meta-features can miss a signal.
)
RESULT_WEIGHT = 1.0  # Of the results so far, beside what was known before any.


@dataclass(frozen=True, eq=False)
class Cases:
    brier: pd.DataFrame  # A row per dataset and a column per algorithm. NaN is no result.
    distances: np.ndarray  # Per dataset: the mean squared distance between each two algorithms.
    floor: float  # The target's `score_floor`.

    @classmethod
    def without_diversity(cls, losses: pd.DataFrame, floor: float) -> "Cases":
        """For a study that kept no distances: each algorithm is a better one plus noise."""
        values = losses.to_numpy()
        return cls(losses, np.abs(values[:, :, None] - values[:, None]), floor)

    def take(self, datasets: Sequence[str], algorithms: Sequence[str]) -> "Cases":
        rows = self.brier.index.get_indexer(pd.Index(datasets))
        columns = self.brier.columns.get_indexer(pd.Index(algorithms))
        return Cases(
            self.brier.iloc[rows, columns],
            self.distances[np.ix_(rows, columns, columns)],
            self.floor,
        )

    def gains(self, blended: Sequence[str]) -> np.ndarray:
        """By dataset and algorithm: the fall in the log of the score from adding it to the others.

        With nothing to add it to, an algorithm is compared with the dataset's worst.
        """
        products = self._products
        own = np.einsum("daa->da", products)
        if not blended:
            return np.log(own.max(axis=1, keepdims=True) + self.floor) - np.log(own + self.floor)
        score, shared, _ = self._best_blends(blended, SWEEPS)
        falls = _line_search(score[:, None], shared, own)[1]
        return -np.log1p(-np.minimum(falls / (score[:, None] + self.floor), 0.99))

    def blend_weights(self, blended: Sequence[str]) -> np.ndarray:
        """Return each dataset's best weights for these algorithms, with a row per dataset."""
        return self._best_blends(blended, 2 * SWEEPS)[2]

    def weights(self, unlikeness: np.ndarray, measured: Mapping[str, float]) -> np.ndarray:
        """How much each case counts, by its distance beforehand and by the Brier scores so far."""
        if len(measured) > 1:
            known = np.log(np.einsum("daa->da", self._products) + self.floor)
            known = known[:, self.brier.columns.get_indexer(pd.Index(measured))]
            apart = known - np.log(np.array(list(measured.values())) + self.floor)
            unlikeness = unlikeness + RESULT_WEIGHT * scaled_rank(apart.std(axis=1))
        weights = np.exp(-scaled_rank(unlikeness) * len(unlikeness) / NEIGHBOURS)
        return (1 - UNIFORM_PRIOR_WEIGHT) * weights / weights.sum() + UNIFORM_PRIOR_WEIGHT / len(
            weights
        )

    def _best_blends(
        self, blended: Sequence[str], sweeps: int
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each best blend's score, its products with every algorithm, and its weights.

        This is Frank and Wolfe's method: each sweep moves toward the member that helps most.
        """
        products, members = self._products, self.brier.columns.get_indexer(pd.Index(blended))
        own, cases = np.einsum("daa->da", products)[:, members], np.arange(len(products))
        best, alone = own.argmin(axis=1), np.eye(len(members))
        score, shared, weights = own[cases, best], products[cases, members[best]], alone[best]
        for _ in range(sweeps if len(members) > 1 else 0):
            steps, falls = _line_search(score[:, None], shared[:, members], own)
            best = falls.argmax(axis=1)
            score, step = score - falls[cases, best], steps[cases, best, None]
            shared = shared + step * (products[cases, members[best]] - shared)
            weights = weights + step * (alone[best] - weights)
        return score, shared, weights

    @cached_property
    def _products(self) -> np.ndarray:
        """The mean product of each two algorithms' residuals. One with no result is of no use."""
        scores = self.brier.to_numpy()
        own = np.where(np.isnan(scores), np.nanmax(scores, axis=1, keepdims=True), scores)
        first, second = own[:, :, None], own[:, None]
        known = ~np.isnan(scores[:, :, None] + scores[:, None])
        return np.where(known, (first + second - self.distances) / 2, np.minimum(first, second))


def scaled_rank(values: np.ndarray) -> np.ndarray:
    """The share of the values that are smaller than each."""
    return np.searchsorted(np.sort(values), values) / len(values)


def _line_search(
    score: np.ndarray, shared: np.ndarray, own: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The best weight for a newcomer, and the fall in the blend's score that it brings."""
    slope, distance = score - shared, np.maximum(score + own - 2 * shared, 1e-12)
    steps = np.clip(slope / distance, 0, 1)
    return steps, steps * (2 * slope - steps * distance)
