"""Losses of single rows, in a form that makes the loss of any blend quick to compute."""

from typing import Protocol

import numpy as np

TINY = 1e-12
LARGEST_RATIO = 20  # Of two likelihoods, so that one row cannot decide a blend's next step.


class RowLoss(Protocol):
    """A loss that depends on one number per row, which is linear in the scores.

    A blend's numbers are then the weighted mean of its members' numbers. `Target.row_terms`
    gives them.
    """

    def mean(self, terms: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        """Return the mean loss along the last axis, with each row times its weight."""

    def descent(self, blend: np.ndarray, candidate: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return how fast each row's loss falls with the candidate's weight, and its curvature."""


class LogLoss:
    """The log loss, whose number is the probability that was given to the true class."""

    def mean(self, terms: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        return -_mean(np.log(terms), weights)

    def descent(self, blend: np.ndarray, candidate: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        slopes = np.minimum(candidate / blend, LARGEST_RATIO).astype(np.float64) - 1
        return slopes, slopes**2


class SquaredLoss:
    """The squared error, whose number is the residual."""

    def mean(self, terms: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        return _mean(np.square(terms), weights)

    def descent(self, blend: np.ndarray, candidate: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return 2 * blend * (blend - candidate), 2 * (blend - candidate) ** 2


def _mean(losses: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    return np.asarray((losses if weights is None else losses * weights).mean(-1, np.float64))
