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
    def fit(cls, predicted: np.ndarray, y: np.ndarray, weights: np.ndarray | None = None) -> Self:
        """Fit the line to out-of-fold predictions."""
        residuals, centre = y - predicted, np.average(predicted, weights=weights)
        centred, tilt = predicted - centre, 0.0
        roots = np.ones(len(y)) if weights is None else np.sqrt(weights)
        # Predictions that hardly vary differ only by their folds, and would be turned upside down.
        if centred.std() > 0.05 * y.std():
            level = np.average(residuals, weights=weights)
            tilt = max(_shrunk_coefficient(roots * centred, roots * (residuals - level)), -1.0)
        return cls(1 + tilt, _shrunk_coefficient(roots, roots * residuals) - tilt * centre)

    def apply(self, scores: np.ndarray) -> np.ndarray:
        """Return the corrected predictions."""
        return self.slope * scores + self.offset


def _shrunk_coefficient(x: np.ndarray, y: np.ndarray) -> float:
    """Regress `y` on `x` alone, and shrink the coefficient by its leave-one-out standard error."""
    weights = x / (x @ x)
    coefficient = weights @ y
    left_out = (y - coefficient * x) / np.maximum(1 - weights * x, 1e-6)
    noise = EVIDENCE * np.linalg.norm(weights * left_out)
    return (
        float(coefficient * (coefficient / np.hypot(coefficient, noise)) ** 2)
        if coefficient
        else 0.0
    )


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
