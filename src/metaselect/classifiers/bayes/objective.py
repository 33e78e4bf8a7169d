"""The inner cross-validated loss of any attribute weights, without refitting."""

from collections.abc import Callable, Iterator
from typing import Literal

import numpy as np

from metaselect.classifiers.bayes.likelihoods import Likelihoods
from metaselect.numerics.resampling import Masks

Scoring = Literal["log_loss", "error"]

MAX_MARGINS = 4_000_000  # Attributes by rival classes by examples; past it, a sample is scored.
MIN_SCORED = 100  # Examples scored, however wide the table.
MAX_MARGIN = 50.0  # In nats, so that the exponential stays finite.
BATCH = 1 << 16  # Margins evaluated at once: few enough to stay in the processor's cache.


class Objective:
    """The loss that a search minimises.

    It holds each attribute's evidence for every wrong class against the true one.

    Each example's evidence comes from the model of the inner fold that left it out. Weights enter
    a Naive Bayes score linearly, so the margins of all folds under a candidate are one product.
    """

    def __init__(
        self,
        learn: Callable[[np.ndarray, np.ndarray], Likelihoods],
        matrix: np.ndarray,
        y: np.ndarray,
        folds: list[Masks],
        scoring: Scoring,
        rng: np.random.Generator,
    ) -> None:
        self.scoring = scoring
        self.n_attributes = matrix.shape[1]
        self.n_rivals = int(y.max())
        limit = max(MAX_MARGINS // (self.n_attributes * self.n_rivals), MIN_SCORED)
        scored = np.full(len(y), True) if len(y) <= limit else rng.permutation(len(y)) < limit
        parts = []
        for train, held_out in folds:
            test = held_out & scored
            parts.append(_margins(learn(matrix[train], y[train]), matrix[test], y[test]))
        margins = np.concatenate(parts, axis=2).reshape(self.n_attributes + 1, -1)
        self.prior, self.evidence = margins[0], margins[1:]

    def losses(self, candidates: np.ndarray) -> np.ndarray:
        """Return the loss under each row of weights."""
        batches = self._batches(len(candidates))
        return np.concatenate([self._loss(candidates[b] @ self.evidence) for b in batches])

    def losses_after(
        self, weights: np.ndarray, attributes: np.ndarray, values: np.ndarray
    ) -> np.ndarray:
        """Return the loss after each single change: `weights[attributes[i]] = values[i]`."""
        current = weights @ self.evidence
        steps = (values - weights[attributes])[:, None]
        return np.concatenate(
            [
                self._loss(current + steps[b] * self.evidence[attributes[b]])
                for b in self._batches(len(attributes))
            ]
        )

    def _batches(self, candidates: int) -> Iterator[slice]:
        size = max(BATCH // len(self.prior), 1)
        return (slice(start, start + size) for start in range(0, candidates, size))

    def _loss(self, evidence: np.ndarray) -> np.ndarray:
        evidence += self.prior
        margins = evidence.reshape(len(evidence), self.n_rivals, -1)
        if self.scoring == "error":
            # A tie with a wrong class is a mistake, whichever way rounding tips it.
            return (margins.max(axis=1) > -1e-9).mean(axis=1)
        odds = np.exp(margins.clip(-MAX_MARGIN, MAX_MARGIN, out=margins), out=margins)
        return np.log(1 + odds.sum(axis=1)).mean(axis=1)


def _margins(model: Likelihoods, matrix: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the wrong classes' log odds: the prior's, and then each attribute's.

    They are indexed by class and example.
    """
    rivals = (y + np.arange(1, model.n_classes)[:, None]) % model.n_classes
    cells = model.cells(matrix)[:, None, :]
    prior = model.log_prior_[rivals] - model.log_prior_[y]
    return np.concatenate([prior[None], model.table_[cells, rivals] - model.table_[cells, y]])
