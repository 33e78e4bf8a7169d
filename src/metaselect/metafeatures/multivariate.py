"""Measure the covariance structure, working in logarithms and in the subspace that has variance."""

from collections.abc import Iterator

import numpy as np

from metaselect.metafeatures.measure import require, require_classes, require_variation, shared
from metaselect.metafeatures.table import MeasuredTable

# Time grows with the square of the columns, and the cube of the table's shorter side.
MAX_SHORTER_SIDE = 2000
MAX_COLUMNS = 10_000
BLOCK_CELLS = 2**20
NO_VARIANCE = 1e-11  # Of the largest eigenvalue; below it is rounding error.


def max_columns(table: MeasuredTable) -> int:
    """Return how many columns a measure of several attributes may use."""
    return MAX_COLUMNS if table.n <= MAX_SHORTER_SIDE else MAX_SHORTER_SIDE


def sampling_notes(table: MeasuredTable) -> list[str]:
    """Return a sentence that says so if the columns are sampled."""
    limit, width = max_columns(table), table.encoded.shape[1]
    note = f"Measures of several attributes use a seeded sample of {limit:,} of {width:,} columns."
    return [note] if width > limit else []


def sample_columns(matrix: np.ndarray, table: MeasuredTable) -> np.ndarray:
    """Return the matrix, or a seeded sample of its columns if they are too many."""
    if matrix.shape[1] <= max_columns(table):
        return matrix
    return matrix[:, table.random().permutation(matrix.shape[1])[: max_columns(table)]]


@shared
def scores(table: MeasuredTable) -> np.ndarray:
    """Return the encoded attributes, each with mean 0 and length 1."""
    require_variation(table)
    return unit_columns(sample_columns(table.encoded, table))


def unit_columns(matrix: np.ndarray) -> np.ndarray:
    """Return the columns that vary, centred and of length 1, whose products are correlations."""
    varies = (matrix != matrix[0]).any(axis=0)
    centred = matrix.compress(varies, axis=1)
    centred -= centred.mean(axis=0)
    centred /= np.sqrt(np.einsum("ij,ij->j", centred, centred))
    return centred


def gram(matrix: np.ndarray) -> np.ndarray:
    """Return the smaller of MᵀM and MMᵀ, which have the same non-zero eigenvalues."""
    return matrix.T @ matrix if matrix.shape[0] >= matrix.shape[1] else matrix @ matrix.T


def orthonormal_basis(matrix: np.ndarray, scale: float = 0.0) -> np.ndarray:
    """Return an orthonormal basis of the columns, without directions negligible beside `scale`."""
    values, vectors = np.linalg.eigh(gram(matrix))
    kept = values > NO_VARIANCE * max(values[-1], scale)
    if matrix.shape[0] < matrix.shape[1]:
        return vectors[:, kept]
    return matrix @ (vectors[:, kept] / np.sqrt(values[kept]))


def pair_products(matrix: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the absolute product of each pair of columns in blocks, to avoid a p-by-p matrix."""
    width = matrix.shape[1]
    step = min(max(BLOCK_CELLS // max(width, 1), 1), 512)
    for start in range(0, width, step):
        block = matrix[:, start : start + step]
        yield np.abs((block.T @ block)[np.tri(block.shape[1], k=-1, dtype=bool)])
        yield np.abs(block.T @ matrix[:, start + step :]).ravel()


def class_means(matrix: np.ndarray, table: MeasuredTable) -> np.ndarray:
    """Return the mean of each class's rows of the matrix."""
    return np.array([matrix[rows].mean(axis=0) for rows in table.members])


@shared
def _basis(table: MeasuredTable) -> np.ndarray:
    return orthonormal_basis(scores(table))


@shared
def canonical_correlations(table: MeasuredTable) -> np.ndarray:
    """Return the canonical correlations of the attributes with the classes, largest first."""
    require_classes(table)
    basis = _basis(table)
    between = class_means(basis, table) * np.sqrt(table.counts)[:, None]
    found = np.linalg.svd(between, compute_uv=False)[: table.k - 1]
    return np.where(found > 1 - 1e-10, 1.0, np.where(found < 1e-10, 0.0, found))


@shared
def sd_ratio(table: MeasuredTable) -> float:
    """Return exp(M / (p Σ(nᵢ − 1))) for Box's M, over the classes that can have a covariance."""
    require_classes(table)
    basis = _basis(table)
    classes = [basis[rows] for rows in table.members if len(rows) > basis.shape[1]]
    require(len(classes) > 1, "fewer than two classes have more examples than there are dimensions")
    whitened = orthonormal_basis(np.vstack([rows - rows.mean(axis=0) for rows in classes]), 1.0)
    p, k = whitened.shape[1], len(classes)
    require(p > 0, "no attribute varies within a class")
    freedom = np.array([len(rows) - 1 for rows in classes])
    statistic = 0.0
    for rows, df in zip(np.split(whitened, (freedom + 1).cumsum()[:-1]), freedom, strict=True):
        # The eigenvalues of S⁻¹Sᵢ. Over all classes, the terms λ − 1 cancel; with them no term
        # is negative, so a direction in which the class is constant can be left out.
        ratios = np.linalg.eigvalsh(gram(rows)) * freedom.sum() / df
        ratios = ratios[ratios > 1e-9]
        statistic += df * (ratios - 1 - np.log(ratios)).sum()
    small_sample = (1 / freedom).sum() - 1 / freedom.sum()
    gamma = 1 - (2 * p**2 + 3 * p - 1) / (6 * (p + 1) * (k - 1)) * small_sample
    return np.exp(gamma * statistic / (p * freedom.sum()))
