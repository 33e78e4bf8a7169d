"""Scores of any kind, turned into probabilities that can be taken at their word."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from metaselect.numerics.newton import Evaluation, minimise
from metaselect.numerics.probabilities import softmax, softmax_and_normaliser

UNSEEN_MARGIN = -1e30  # The decision value of a class that had no training rows.
MAX_CELLS = 100_000  # Rows times classes, on which it is fitted.
MIN_ROWS = 2000
IMPOSSIBLE = 1e-4
LOGIT_FLOOR = -200  # Below the highest, so that no class has a probability of 0.
SLOPES = 0.01, 30.0  # Never 0, which would lose the ranking.
SLOPE_PRECISION = 2.0  # Of the priors that hold a fit on few rows near the scores as they are.
OFFSET_PRECISION = 2.0


@dataclass
class Calibration:
    """The softmax of `slope` times the log-probabilities or margins, plus an offset per class.

    For two classes this is Platt scaling.

    References
    ----------
    Platt (1999), Probabilistic outputs for support vector machines.
    Alexandari, Kundaje and Shrikumar (2020), Maximum likelihood with bias-corrected calibration.
    """

    is_margin: bool
    floor: float  # The least margin, or what is added to a probability before its logarithm.
    slope: float
    offsets: np.ndarray

    @classmethod
    def fit(
        cls,
        scores: np.ndarray,
        score_kind: str,
        truth: np.ndarray,
        drifts: bool = False,
        weights: np.ndarray | None = None,
    ) -> Self:
        """Return the calibration that fits these out-of-fold scores best.

        Where the classes' shares drift, probabilities get no offsets. Those would be the lag of the
        fold models, which a model of all the rows does not have.
        """
        classes = scores.shape[1]
        step = max(len(truth) // max(MAX_CELLS // classes, MIN_ROWS), 1)
        weights = np.ones(len(truth)) if weights is None else weights / weights.mean()
        prior = (np.bincount(truth, weights, classes) + 0.5) / (len(truth) + classes / 2)
        weights = weights[::step] / weights[::step].mean()
        scores, truth = scores[::step].astype(np.float64), truth[::step]
        rows, is_margin = np.arange(len(truth)), score_kind == "margin"
        if is_margin:
            floor = float(scores[scores > UNSEEN_MARGIN].min())
        else:
            # An algorithm that calls the truth impossible is doubted as often as it does so.
            blunders = np.count_nonzero(scores[rows, truth] < IMPOSSIBLE)
            floor = (blunders + 0.02) / len(truth) / classes
        logits = cls(is_margin, floor, 1.0, np.zeros(classes))._logits(scores)
        # With the slope at 0, what is left is the prior.
        centre = logits.mean(axis=1) if is_margin else np.log(prior)
        logits -= centre[:, None]
        logits -= logits.mean(axis=0)
        unit = max(logits.std(), 1e-9) if is_margin else 1.0
        logits /= unit
        # Doubting one label keeps the slope finite when the scores separate the classes.
        wanted = np.tile(prior[:, None] / (len(truth) + 1), len(truth))
        wanted[truth, rows] += len(truth) / (len(truth) + 1)
        wanted *= weights
        wanted_sums = np.r_[np.vdot(wanted, logits), wanted.sum(axis=1)]
        start = np.r_[1.0, np.zeros(classes)]
        precision = np.r_[SLOPE_PRECISION, np.full(classes, OFFSET_PRECISION)]
        precision *= 0.05 if is_margin else 1

        def objective(point: np.ndarray) -> Evaluation:
            scaled = point[0] * logits + (point[1:] + np.log(prior))[:, None]
            shares, normaliser = softmax_and_normaliser(scaled, 0, LOGIT_FLOOR)
            pull = precision * (point - start)

            def derivatives() -> tuple[np.ndarray, np.ndarray]:
                sums, covariance = _moments(shares, logits, weights)
                return sums - wanted_sums + pull, covariance + np.diag(precision)

            loss = normaliser @ weights - point @ wanted_sums + pull @ (point - start) / 2
            return loss, derivatives

        free = np.r_[True, np.full(classes, is_margin or not drifts)]
        best = minimise(objective, start, free)
        if (allowed := np.clip(best[0], *SLOPES)) != best[0]:
            best = minimise(objective, np.r_[allowed, best[1:]], np.r_[False, free[1:]])
        slope = float(best[0] / unit)
        return cls(is_margin, floor, slope, best[1:] + np.log(prior) - slope * centre)

    def apply(self, scores: np.ndarray) -> np.ndarray:
        """Return a row of probabilities for each row of scores."""
        return softmax(self.slope * self._logits(scores) + self.offsets[:, None], 0, LOGIT_FLOOR).T

    def _logits(self, scores: np.ndarray) -> np.ndarray:
        """Return the logits with a row per class, since sums along long rows are quicker."""
        scores = np.ascontiguousarray(scores.T, np.float64)
        if self.is_margin:
            return np.where(scores > UNSEEN_MARGIN, scores, self.floor)
        return np.log(scores.clip(0) + self.floor)


def _moments(
    shares: np.ndarray, logits: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean and covariance of the logit and the class indicators, summed over the rows.

    They are the gradient and the Hessian of the softmax's normaliser in the slope and the offsets.
    """
    weighted = shares * weights
    expected = np.einsum("ij,ij->j", shares, logits)
    apart = logits - expected
    totals, links = weighted.sum(axis=1), np.einsum("ij,ij->i", weighted, apart)
    covariance = np.diag(np.r_[np.einsum("ij,ij,ij->", weighted, apart, apart), totals])
    covariance[0, 1:] = covariance[1:, 0] = links
    covariance[1:, 1:] -= weighted @ shares.T
    return np.r_[expected @ weights, totals], covariance


def held_out_probabilities(
    scores: np.ndarray,
    score_kind: str,
    truth: np.ndarray,
    parts: np.ndarray,
    drifts: bool = False,
    weights: np.ndarray | None = None,
) -> np.ndarray:
    """Calibrate the scores of each part on the other parts, so that none is fitted to its classes.

    `parts` has a number for each row of scores, and at least two different ones.
    """
    probabilities = np.empty(scores.shape)
    for part in np.unique(parts):
        held = parts == part
        own = None if weights is None else weights[~held]
        calibration = Calibration.fit(scores[~held], score_kind, truth[~held], drifts, own)
        probabilities[held] = calibration.apply(scores[held])
    return probabilities
