"""Sums of kernels around many centres, taken over a few rows at a time to stay in the cache."""

from collections.abc import Iterator

import numpy as np

from metaselect.numerics.bulk import is_worth_compiling

BLOCK_CELLS = 100_000
FEWEST_BLOCK_ROWS = 96  # Or the matrix product would spend its time on arranging the centres.
SECONDS_PER_EXPONENTIAL = 4e-9  # In NumPy.
GAUSSIAN_FLOOR = -40.0  # Of an exponent. Subnormal numbers are very slow, and add nothing.
DENSITY_FLOOR = -60.0


def kernel_sums(
    X: np.ndarray, centres: np.ndarray, weights: np.ndarray, gamma: float, kernel: str = "gaussian"
) -> np.ndarray:
    """Return the matrix of the kernel between rows and centres, times `weights`.

    The kernel is "gaussian", or "matern" for that of order 3/2.
    """
    sums = np.empty((len(X), *weights.shape[1:]))
    for rows, block, is_compiled in _exponents(X, centres, gamma):
        if is_compiled:
            from metaselect.numerics import exponentials

            in_place = exponentials.matern if kernel == "matern" else exponentials.gaussian
            in_place(block.ravel(), GAUSSIAN_FLOOR)
        elif kernel == "matern":
            radii = np.sqrt(-block.clip(-(GAUSSIAN_FLOOR**2), 0))
            block = (1 + radii) * np.exp(-radii)
        else:
            np.exp(block.clip(GAUSSIAN_FLOOR, 0, out=block), out=block)
        sums[rows] = block @ weights
    return sums


def log_gaussian_sums(X: np.ndarray, centres: np.ndarray, gamma: float) -> np.ndarray:
    """Return the logarithm of each row's sum of Gaussian kernels, however far off the row is."""
    logs, ones = np.empty(len(X)), np.ones(len(centres))
    for rows, block, is_compiled in _exponents(X, centres, gamma):
        nearest = block.max(axis=1)
        block -= nearest[:, None]
        if is_compiled:
            from metaselect.numerics import exponentials

            exponentials.gaussian(block.ravel(), DENSITY_FLOOR)
        else:
            np.exp(np.maximum(block, DENSITY_FLOOR, out=block), out=block)
        logs[rows] = nearest + np.log(block @ ones)
    return logs


def _exponents(
    X: np.ndarray, centres: np.ndarray, gamma: float
) -> Iterator[tuple[slice, np.ndarray, bool]]:
    """Yield blocks of rows with their squared distances times minus `gamma`."""
    is_compiled = is_worth_compiling(SECONDS_PER_EXPONENTIAL * len(X) * len(centres))
    # With two more columns, a single product gives 2ab - a² - b².
    left = np.column_stack([2 * X, -np.einsum("ij,ij->i", X, X), -np.ones(len(X))]) * gamma
    squares = np.einsum("ij,ij->i", centres, centres)
    right = np.column_stack([centres, np.ones(len(centres)), squares])
    step = max(BLOCK_CELLS // max(len(centres), 1), FEWEST_BLOCK_ROWS)
    space = np.empty((min(step, len(X)), len(centres)))
    for start in range(0, len(X), step):
        rows = slice(start, start + step)
        yield rows, np.matmul(left[rows], right.T, out=space[: len(left[rows])]), is_compiled
