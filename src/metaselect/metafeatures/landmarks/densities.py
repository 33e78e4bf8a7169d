"""Learners of each class's density, for which leaving a row out has a closed form."""

import numpy as np

from metaselect.metafeatures.landmarks.sample import Sample, softmax

LINEAR_RIDGE = 1e-3
QUADRATIC_RIDGE = 0.1
HISTOGRAM_BINS = (3, 5, 9)


def majority(sample: Sample) -> np.ndarray:
    # All rows count: without its own row, each of two equal classes would always lose.
    return np.tile(sample.counts / sample.n, (sample.n, 1))


def linear_discriminant(sample: Sample) -> np.ndarray:
    X, own = sample.components, (np.arange(sample.n), sample.y)
    means = sample.onehot.T @ X / sample.counts[:, None]
    residuals = X - means[sample.y]
    whiten = _whitening(residuals, LINEAR_RIDGE)
    residuals, means = residuals @ whiten, means @ whiten
    leverage = np.einsum("ij,ij->i", residuals, residuals)[:, None]
    stretch = _stretch(sample.counts)[sample.y, None]
    # With u a row's residual, its offset from another class's mean is u plus the means' offset.
    along = residuals @ means.T
    along = along[own][:, None] - along
    between = np.array([np.square(means - mean).sum(axis=1) for mean in means])[sample.y]
    distances, overlaps = leverage + 2 * along + between, leverage + along
    distances[own] *= stretch[:, 0] ** 2
    overlaps[own] *= stretch[:, 0]
    # Sherman–Morrison takes the row out of the pooled scatter.
    distances += stretch * overlaps**2 / np.maximum(1 - stretch * leverage, 1e-12)
    return _posterior(-0.5 * max(sample.n - 1 - sample.k, 1) * distances, sample)


def quadratic_discriminant(sample: Sample) -> np.ndarray:
    X = sample.components
    log_densities = np.empty((sample.n, sample.k))
    for label, (count, stretch) in enumerate(
        zip(sample.counts, _stretch(sample.counts), strict=True)
    ):
        own = sample.y == label
        offsets = X - X[own].mean(axis=0)
        whiten = _whitening(offsets[own], QUADRATIC_RIDGE)
        offsets = offsets @ whiten
        distances = np.einsum("ij,ij->i", offsets, offsets)
        remaining = np.where(own, np.maximum(1 - stretch * distances, 1e-12), 1)
        freedom = np.maximum(count - 1 - own, 1)
        distances *= freedom * np.where(own, stretch**2, 1) / remaining
        volume = np.log(remaining) - X.shape[1] * np.log(freedom)
        log_densities[:, label] = np.log(whiten.diagonal()).sum() - 0.5 * (distances + volume)
    return _posterior(log_densities, sample)


def gaussian_bayes(sample: Sample) -> np.ndarray:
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
    """Naive Bayes on counts, averaged over several bin widths. Missing values are skipped."""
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
    """The sum over attributes of log P(bin | class), with Laplace's correction."""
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


def _whitening(residuals: np.ndarray, ridge: float) -> np.ndarray:
    """The triangular W for which WWᵀ inverts the scatter matrix with a ridge."""
    scatter = residuals.T @ residuals + ridge * np.eye(residuals.shape[1])
    return np.linalg.inv(np.linalg.cholesky(scatter)).T


def _stretch(counts: np.ndarray) -> np.ndarray:
    """How many times farther a row is from its class's mean, once it is left out of that mean."""
    return counts / np.maximum(counts - 1, 1)


def _posterior(log_densities: np.ndarray, sample: Sample) -> np.ndarray:
    # A class's only example leaves nothing to learn that class from.
    priors = np.where(sample.counts > sample.onehot, np.log(sample.counts), -np.inf)
    return softmax(log_densities + priors)
