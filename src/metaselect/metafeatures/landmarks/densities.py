"""These learners model each class's density, for which leaving a row out has a closed form."""

import numpy as np

from metaselect.metafeatures.landmarks.sample import LOGIT_FLOOR, Sample
from metaselect.numerics.probabilities import softmax

POOLING = 3.0  # Rows per dimension that each class's covariance borrows from the pooled one.
HISTOGRAM_BINS = (3, 5, 9)


def majority(sample: Sample) -> np.ndarray:
    """Return the shares of the classes for every row."""
    # All rows count: without its own row, each of two equal classes would always lose.
    return np.tile(sample.counts / sample.n, (sample.n, 1))


def linear_discriminant(sample: Sample) -> np.ndarray:
    """Return the leave-one-out probabilities of linear discriminant analysis."""
    residuals, means = _residuals(sample)
    covariance, weight = _pooled_covariance(residuals, sample)
    whiten = _whitening(covariance)
    residuals, means = residuals @ whiten, means @ whiten
    scores = [_log_density(residuals, means, label, weight, sample) for label in range(sample.k)]
    return _posterior(np.column_stack(scores), sample)


def quadratic_discriminant(sample: Sample) -> np.ndarray:
    """Return the leave-one-out probabilities of quadratic discriminant analysis.

    Each covariance is regularised toward the pooled one (Friedman 1989).
    """
    residuals, means = _residuals(sample)
    pooled, weight = _pooled_covariance(residuals, sample)
    borrowed = POOLING * len(pooled)
    scores = []
    for label, count in enumerate(sample.counts):
        own, freedom = sample.y == label, count - 1 + borrowed
        whiten = _whitening((residuals[own].T @ residuals[own] + borrowed * pooled) / freedom)
        weights = (own + borrowed * weight) / freedom
        density = _log_density(residuals @ whiten, means @ whiten, label, weights, sample)
        scores.append(density + np.log(whiten.diagonal()).sum())
    return _posterior(np.column_stack(scores), sample)


def gaussian_bayes(sample: Sample) -> np.ndarray:
    """Return the leave-one-out probabilities of Gaussian naive Bayes."""
    X, floor = sample.X, 1e-9
    log_densities = np.empty((sample.n, sample.k))
    for label, (count, stretch) in enumerate(
        zip(sample.counts, _stretch(sample.counts), strict=True)
    ):
        own = sample.y == label
        squares = np.square(X - X[own].mean(axis=0))
        scatter = squares[own].sum(axis=0)
        variance = scatter / count + floor
        log_densities[:, label] = squares @ (1 / variance) + np.log(variance).sum()
        variance = (scatter - stretch * squares[own]).clip(0) / max(count - 1, 1) + floor
        terms = stretch**2 * squares[own] / variance + np.log(variance)
        log_densities[own, label] = terms.sum(axis=1)
    return _posterior(-0.5 * log_densities, sample)


def histogram_bayes(sample: Sample) -> np.ndarray:
    """Return the leave-one-out probabilities of naive Bayes on histograms.

    Several bin widths are averaged, and missing values are skipped.
    """
    table, rows = sample.table, sample.rows
    codes, ranks = table.codes[:, rows], table.ranks[:, rows].astype(np.int64)
    known = ~np.isnan(table.cells[:, rows])
    log_densities = np.zeros((sample.n, sample.k))
    for count in HISTOGRAM_BINS:
        is_raw = table.nominal | (table.distinct_known <= count)
        bins = np.where(is_raw[:, None], codes, ranks * count // table.known.clip(1)[:, None])
        log_densities += _log_frequencies(bins * known, known, sample)
    return _posterior(log_densities / len(HISTOGRAM_BINS), sample)


def _log_frequencies(bins: np.ndarray, known: np.ndarray, sample: Sample) -> np.ndarray:
    """Return the sum over attributes of log P(bin | class), with Laplace's correction."""
    sizes = bins.max(axis=1, keepdims=True) + 1
    cells = bins + (sizes.cumsum()[:, None] - sizes)
    sums = np.empty((sample.n, sample.k))
    for label in range(sample.k):
        own = sample.y == label
        own_cells, own_known = cells[:, own], known[:, own]
        counts = np.bincount(own_cells[own_known], minlength=sizes.sum())
        totals = own_known.sum(axis=1, keepdims=True) + sizes
        shares = np.log((counts + 1) / np.repeat(totals, sizes[:, 0]))
        sums[:, label] = np.einsum("ij,ij->j", shares[cells], known)
        shares = np.log(counts.clip(1))[own_cells] - np.log((totals - 1).clip(1))
        sums[own, label] = np.einsum("ij,ij->j", shares, own_known)
    return sums


def _residuals(sample: Sample) -> tuple[np.ndarray, np.ndarray]:
    """Return each row less its class's mean, and those means."""
    means = sample.onehot.T @ sample.components / sample.counts[:, None]
    return sample.components - means[sample.y], means


def _pooled_covariance(residuals: np.ndarray, sample: Sample) -> tuple[np.ndarray, float]:
    """Return the pooled covariance, and the weight in it of one residual.

    It is shrunk toward a sphere as the number of dimensions approaches that of the rows.
    """
    width = residuals.shape[1]
    shrinkage = width**2 / (width**2 + sample.n**2)
    weight = (1 - shrinkage) / max(sample.n - 1 - sample.k, 1)
    sphere = (sample.components.var(axis=0).mean() or 1.0) * np.eye(width)
    return weight * residuals.T @ residuals + shrinkage * sphere, weight


def _whitening(covariance: np.ndarray) -> np.ndarray:
    """Return the triangular W for which WWᵀ is the inverse of the covariance."""
    return np.linalg.inv(np.linalg.cholesky(covariance)).T


def _log_density(
    residuals: np.ndarray,
    means: np.ndarray,
    label: int,
    weights: np.ndarray | float,
    sample: Sample,
) -> np.ndarray:
    """Return each whitened row's log density in one class that is estimated without the row.

    `weights` are the rows' in that covariance, whose inverse follows from Sherman–Morrison.
    """
    stretch = _stretch(sample.counts)[sample.y]
    offsets = residuals * np.where(sample.y == label, stretch, 1)[:, None]
    offsets += (means - means[label])[sample.y]
    removed = weights * stretch
    remaining = np.maximum(1 - removed * np.vecdot(residuals, residuals), 1e-12)
    distances = (
        np.vecdot(offsets, offsets) + removed * np.vecdot(offsets, residuals) ** 2 / remaining
    )
    return -0.5 * (distances + np.log(remaining))


def _stretch(counts: np.ndarray) -> np.ndarray:
    """Return how many times farther a row is from its class's mean once it is left out of it."""
    return counts / np.maximum(counts - 1, 1)


def _posterior(log_densities: np.ndarray, sample: Sample) -> np.ndarray:
    # A class's only example leaves nothing to learn that class from.
    priors = np.where(sample.counts > sample.onehot, np.log(sample.counts), -np.inf)
    return softmax(log_densities + priors, floor=LOGIT_FLOOR)
