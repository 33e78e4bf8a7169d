"""What is believed of every algorithm's error on one dataset, as folds are measured.

Errors are handled as 2·arcsin√error, on which scale a mean over n examples has variance 1/n
whatever the error. There the algorithms are jointly Gaussian, as they varied together over the
known datasets, so a result for one also moves its relatives. All take the folds in the same order,
so the luck of the first folds is shared, and an algorithm that has finished shows what it was.
"""

import numpy as np
from scipy.special import ndtr

from metaselect.numerics.rates import arcsine, from_arcsine

SPREADS = (0.1, 0.5, 2.5)  # Scales of the covariance: datasets differ in how far algorithms part.
LEVEL = 0.1  # The variance of the error that all share, which is barely known.
SAMPLE_LUCK = 0.35  # An algorithm's own luck with these rows, in sampling variances.
SPLIT_LUCK = 0.1  # The same for the way that they fall into folds.
AGREEMENT = 0.5  # The correlation of any two algorithms' mistakes.
KINSHIP = 0.3  # Further correlation, for those that vary together over datasets.


def to_angle(error: np.ndarray | float) -> np.ndarray:
    return 2 * arcsine(error)


def to_error(angle: np.ndarray) -> np.ndarray:
    return from_arcsine(angle / 2)


class Beliefs:
    """The state is each algorithm's true error, then its running mean after each fold."""

    def __init__(
        self, expected: np.ndarray, covariance: np.ndarray, fold_sizes: np.ndarray
    ) -> None:
        self.algorithms, self.folds = len(expected), len(fold_sizes)
        tested = np.cumsum(fold_sizes)
        same, total = np.eye(self.algorithms), tested[-1]
        spread = np.sqrt(np.diag(covariance)) + 1e-9
        kin = covariance / np.outer(spread, spread)
        own = 1 - AGREEMENT - KINSHIP
        mistakes = AGREEMENT + KINSHIP * kin + own * same
        # A running mean strays from the final one less and less, and at the last fold not at all.
        stray = 1 / np.maximum.outer(tested, tested) - 1 / total
        noise = np.kron(mistakes, stray) + np.kron(same, np.full_like(stray, SPLIT_LUCK / total))
        owner = np.r_[np.arange(self.algorithms), np.repeat(np.arange(self.algorithms), self.folds)]
        priors = [LEVEL + s * covariance + same * SAMPLE_LUCK / total for s in SPREADS]
        # One Gaussian per spread, weighted by how well it has foreseen the results.
        self.covariances = np.array([prior[np.ix_(owner, owner)] for prior in priors])
        self.covariances[:, self.algorithms :, self.algorithms :] += noise
        self.means = np.tile(to_angle(expected)[owner], (len(priors), 1))
        self.log_weights = np.zeros(len(priors))

    def observe(self, algorithm: int, folds_done: int, running_mean: float) -> None:
        place = self._place(algorithm, folds_done)
        link = self.covariances[:, place].copy()
        variance = link[:, place] + 1e-9
        surprise = to_angle(running_mean) - self.means[:, place]
        self.log_weights -= (np.log(variance) + surprise**2 / variance) / 2
        gain = link / variance[:, None]
        self.means += gain * surprise[:, None]
        self.covariances -= gain[:, :, None] * link[:, None, :]

    @property
    def weights(self) -> np.ndarray:
        odds = np.exp(self.log_weights - self.log_weights.max())
        return odds / odds.sum()

    @property
    def errors(self) -> np.ndarray:
        return to_error(self.weights @ self.means[:, : self.algorithms])

    def gains(
        self, algorithms: np.ndarray, folds_done: np.ndarray, rivals: np.ndarray
    ) -> np.ndarray:
        """By how much the error of the final choice should fall, if each such result were known."""
        places = self._place(algorithms, folds_done)
        errors = self.errors
        leader = rivals[errors[rivals].argmin()]
        gains = np.zeros((len(places), len(rivals)))
        for weight, mean, covariance in zip(
            self.weights, self.means, self.covariances, strict=True
        ):
            if weight > 0.01:
                shift = np.abs(
                    covariance[np.ix_(places, rivals)] - covariance[places, leader, None]
                )
                shift = shift / np.sqrt(covariance[places, places, None] + 1e-9) + 1e-12
                gains += (
                    weight * shift * _expected_excess(np.abs(mean[rivals] - mean[leader]) / shift)
                )
        slope = np.sqrt(max(errors[leader] * (1 - errors[leader]), 0.005))
        return slope * gains.max(axis=1)

    def _place(self, algorithm: np.ndarray | int, folds_done: np.ndarray | int) -> np.ndarray:
        return np.asarray(self.algorithms + algorithm * self.folds + folds_done - 1)


def _expected_excess(threshold: np.ndarray) -> np.ndarray:
    """Of a standard normal variable over a threshold."""
    return np.exp(-(threshold**2) / 2) / np.sqrt(2 * np.pi) - threshold * ndtr(-threshold)
