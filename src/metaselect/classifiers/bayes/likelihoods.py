"""What Naive Bayes learns: the class priors, and each attribute's distribution in each class."""

from typing import Self

import numpy as np
from scipy.fft import dct, idct

GRID = 64  # Cells along the rank scale of a numeric attribute.


class Likelihoods:
    """A table of log P(value | class), with a row per cell and a column per class.

    A nominal attribute has a cell per value, and a numeric one `GRID` cells of equal frequency.
    The last row, all zeros, is where a missing value points, so that it counts for no class.
    """

    def __init__(self, level_counts: np.ndarray, n_classes: int, alpha: float) -> None:
        self.numeric = level_counts == 0
        self.sizes = np.where(self.numeric, GRID, level_counts)
        self.n_classes = n_classes
        self.alpha = alpha

    def fit(self, matrix: np.ndarray, y: np.ndarray) -> Self:
        """Estimate the class priors and the table from the training rows."""
        k = self.n_classes
        self.log_prior_ = np.log((np.bincount(y, minlength=k) + 1) / (len(y) + k))
        self.quantiles_ = _quantiles(matrix[:, self.numeric])
        pairs = self.cells(matrix) * k + y
        counts = np.bincount(pairs.ravel(), minlength=(self.sizes.sum() + 1) * k).reshape(-1, k)
        counts = counts[:-1]
        on_grid = np.repeat(self.numeric, self.sizes)
        smoothed = counts + float(self.alpha)
        if on_grid.any():
            histograms = counts[on_grid].reshape(-1, GRID, k)
            smoothed[on_grid] = _kernel_counts(histograms, self.alpha).reshape(-1, k)
        totals = np.add.reduceat(smoothed, self._starts())
        shares = smoothed / np.repeat(totals, self.sizes, axis=0)
        self.table_ = np.vstack([np.log(shares), np.zeros(k)])
        return self

    def cells(self, matrix: np.ndarray) -> np.ndarray:
        """Return the table's row for each value, indexed by attribute and then by example."""
        positions = matrix.T.copy()
        missing = np.isnan(positions)
        for j, quantiles in zip(np.flatnonzero(self.numeric), self.quantiles_, strict=True):
            # A tied value takes the middle of the ranks that it spans.
            below = quantiles.searchsorted(positions[j], "left")
            positions[j] = (below + quantiles.searchsorted(positions[j], "right")) // 2
        positions += self._starts()[:, None]
        positions[missing] = self.sizes.sum()
        return positions.astype(np.int64)

    def joint(self, matrix: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Return log P(c) + Σ wⱼ log P(xⱼ | c) for each example and class."""
        joint = np.tile(self.log_prior_, (len(matrix), 1))
        for weight, cells in zip(weights, self.cells(matrix), strict=True):
            joint += weight * self.table_.take(cells, axis=0)
        return joint

    def _starts(self) -> np.ndarray:
        return np.cumsum(self.sizes) - self.sizes


def _quantiles(numbers: np.ndarray) -> np.ndarray:
    """Return the values that cut each column's known ones into `GRID` equal parts."""
    known = (~np.isnan(numbers)).sum(axis=0)
    ranks = known[:, None] * np.arange(1, GRID) // GRID
    return np.take_along_axis(np.sort(numbers.T, axis=1), ranks, axis=1)


def _kernel_counts(counts: np.ndarray, alpha: float) -> np.ndarray:
    """Return smoothed histograms with no empty cell, by attribute, cell and class."""
    # Diffusion along the grid is a Gaussian kernel that loses no mass at the ends.
    decay = np.cos(np.pi * np.arange(GRID) / GRID) - 1
    damping = np.exp(_bandwidths(counts)[:, None] ** 2 * decay)
    smooth = idct(dct(counts, axis=1) * damping[:, :, None], axis=1).clip(min=0)
    # Each class gains `alpha` examples that are spread as all the classes together are.
    pooled = smooth.sum(axis=2, keepdims=True) + 1 / GRID
    return smooth + alpha * pooled / pooled.sum(axis=1, keepdims=True)


def _bandwidths(counts: np.ndarray) -> np.ndarray:
    """Return bandwidths by Silverman's rule, in cells.

    The classes share them, or a tied value would favour the narrowest.
    """
    cell = np.arange(GRID, dtype=float)
    sizes, sums, squares = (cell**power @ counts for power in range(3))
    known = sizes.sum(axis=1).clip(min=1)
    within = (squares - sums**2 / sizes.clip(min=1)).sum(axis=1).clip(min=0) / known
    return 0.9 * np.sqrt(within) * (known / counts.shape[2]) ** -0.2
