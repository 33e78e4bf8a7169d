"""Corrections of numeric predictions, fitted on out-of-fold rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

EVIDENCE = 2.0  # A correction of this many standard errors is made by half.
BAND_ROWS, MOST_BANDS = 100, 10


@dataclass
class LinearCalibration:
    """A straight line from predictions to true values, which mends a bias such as a log scale's.

    Each of its two corrections is shrunk toward none by how little the rows prove it, so that a few
    extreme values cannot tilt the line.
    """

    slope: float = 1.0
    offset: float = 0.0

    @classmethod
    def fit(cls, predicted: np.ndarray, y: np.ndarray) -> Self:
        """Fit the line to out-of-fold predictions."""
        residuals, centre = y - predicted, predicted.mean()
        centred, tilt = predicted - centre, 0.0
        # Predictions that hardly vary differ only by their folds, and would be turned upside down.
        if centred.std() > 0.05 * y.std():
            tilt = max(_shrunk_mean(residuals * centred / centred.var()), -1.0)
        return cls(1 + tilt, _shrunk_mean(residuals) - tilt * centre)

    def apply(self, scores: np.ndarray) -> np.ndarray:
        """Return the corrected predictions."""
        return self.slope * scores + self.offset


def _shrunk_mean(values: np.ndarray) -> float:
    mean, noise = values.mean(), EVIDENCE * values.std() / np.sqrt(len(values))
    return float(mean * (mean / np.hypot(mean, noise)) ** 2) if mean else 0.0


def bands_of(predicted: np.ndarray, rows: int, most: int) -> list[np.ndarray]:
    """Cut the rows, in the order of their predictions, into equal bands of at least `rows` each."""
    count = int(np.clip(len(predicted) // rows, 1, most))
    return np.array_split(np.argsort(predicted, kind="stable"), count)


def median_shifts(predicted: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return a row of typical predictions, and a row of the median residual near each."""
    bands = bands_of(predicted, BAND_ROWS, MOST_BANDS)
    return np.array(
        [[np.median(part[band]) for band in bands] for part in (predicted, y - predicted)]
    )
