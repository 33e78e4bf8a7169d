"""Linear combinations of the numeric attributes, which a tree may test like any attribute."""

from dataclasses import dataclass
from typing import Self

import numpy as np

ROWS_PER_WEIGHT = 10  # With fewer, a combination fits noise, and pruning cannot tell.
MAX_CLASSES = 9  # Directions that serve many classes at once suit no single node.
SHRINKAGE = 0.2  # Rows per attribute that pull the covariance towards a sphere.


@dataclass(frozen=True, eq=False)
class Combinations:
    """The canonical variates: the directions in which the classes' means lie furthest apart."""

    columns: np.ndarray
    means: np.ndarray  # What a missing value counts as.
    weights: np.ndarray  # By combination and column, in the attributes' own units.

    @classmethod
    def fit(cls, matrix: np.ndarray, y: np.ndarray, numeric: np.ndarray) -> Self | None:
        """Return the canonical variates of the training rows, or None.

        There are none with too many classes, too few rows or too few many-valued attributes.
        """
        low, high = np.fmin.reduce(matrix), np.fmax.reduce(matrix)
        is_plain = (np.fmax(-low, high) < 1e100) & (high / 2 - low / 2 > 1e-100)  # Safe to square.
        columns = np.flatnonzero(
            numeric & is_plain & ((low < matrix) & (matrix < high)).any(axis=0)
        )
        n, p, sizes = len(y), len(columns), np.bincount(y)
        count = min(len(sizes) - 1, p)
        if p < 2 or not 1 < len(sizes) <= MAX_CLASSES or n < ROWS_PER_WEIGHT * p * count:
            return None
        means, scales = (
            np.nanmean(matrix[:, columns], axis=0),
            np.nanstd(matrix[:, columns], axis=0),
        )
        Z = np.nan_to_num((matrix[:, columns] - means) / scales)
        centres = np.array([Z[y == c].mean(axis=0) for c in range(len(sizes))])
        within = np.cov(Z - centres[y], rowvar=False)
        root = np.linalg.cholesky(within + (SHRINKAGE * within.trace() / n + 1e-6) * np.eye(p))
        apart = np.linalg.svd(np.linalg.solve(root, centres.T * np.sqrt(sizes)), False)[0]
        return cls(columns, means, np.linalg.solve(root.T, apart[:, :count]).T / scales)

    def extend(self, matrix: np.ndarray) -> np.ndarray:
        """Return the matrix with a further column per combination."""
        values = matrix[:, self.columns]
        values = np.where(np.isnan(values), self.means, values)
        # Unlike a matrix product, this gives equal rows equal sums, to the last bit.
        return np.hstack([matrix, np.einsum("ij,kj->ik", values, self.weights)])

    def formulas(self, names: list[str]) -> list[str]:
        """Return each combination in writing, such as `0.31 age - 1.2 height`."""
        sums = (
            " + ".join(f"{w:.6g} {names[j]}" for w, j in zip(row, self.columns, strict=True))
            for row in self.weights
        )
        return [text.replace(" + -", " - ") for text in sums]
