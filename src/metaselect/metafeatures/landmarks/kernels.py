"""These learners use the distances between sampled rows, and leave each row out in turn."""

import functools

import numpy as np
from scipy.linalg import lapack

from metaselect.metafeatures.landmarks.sample import Sample
from metaselect.metafeatures.measure import shared

NEIGHBOURS = 5
TUNING_ROWS = 400
QUARTERS = 4
# A setting is the kernel's steepness, in units of 1 / total variance, and the ridge.
Setting = tuple[float, float]
LIKE_SVM: Setting = (1.0, 1.0)
STEEPNESS = 3.0 ** np.arange(-4, 5)
RIDGES = 6.0 ** np.arange(-3, 2)


def nearest_neighbour(sample: Sample) -> np.ndarray:
    """Return the class of each row's nearest other row, as probabilities."""
    return _vote(sample, 1)


def nearest_neighbours(sample: Sample) -> np.ndarray:
    """Return the shares of the classes among each row's `NEIGHBOURS` nearest other rows."""
    return _vote(sample, min(NEIGHBOURS, sample.n - 1))


def kernel_ridge(sample: Sample) -> np.ndarray:
    """Return the probabilities of kernel ridge regression at an SVM's default width and ridge."""
    return _leave_one_out(_distances(sample), sample.onehot, LIKE_SVM)


def tuned_kernel_ridge(sample: Sample) -> np.ndarray:
    """Return the probabilities of kernel ridge regression at its tuned width and ridge."""
    return _leave_one_out(_distances(sample), sample.onehot, tuned_setting(sample))


def kernel_ridge_on_quarters(sample: Sample) -> np.ndarray:
    """Return `kernel_ridge` with each row predicted from only a quarter of the others."""
    quarter = sample.folds(QUARTERS)[0]
    probabilities = np.empty((sample.n, sample.k))
    for rows in (np.flatnonzero(quarter == part) for part in np.unique(quarter)):
        distances = _distances(sample)[rows][:, rows]
        probabilities[rows] = _leave_one_out(distances, sample.onehot[rows], LIKE_SVM)
    return probabilities


@shared
def tuned_setting(sample: Sample) -> Setting:
    """Walk a grid downhill in leave-one-out Brier score, on the first rows."""
    distances, onehot = _distances(sample)[:TUNING_ROWS, :TUNING_ROWS], sample.onehot[:TUNING_ROWS]

    @functools.cache
    def loss(at: tuple[int, int]) -> float:
        if not (0 <= at[0] < len(STEEPNESS) and 0 <= at[1] < len(RIDGES)):
            return np.inf
        setting = STEEPNESS[at[0]], RIDGES[at[1]]
        return np.square(_leave_one_out(distances, onehot, setting) - onehot).sum()

    best, previous = (len(STEEPNESS) // 2, len(RIDGES) // 2), None
    while best != previous:
        previous = best
        # A flatter kernel needs a smaller ridge, so the valley runs along the diagonal.
        for across, down in ((1, 0), (-1, 0), (0, -1), (0, 1), (-1, -1), (1, 1)):
            while loss(step := (best[0] + across, best[1] + down)) < loss(best) * 0.998:
                best = step
    return STEEPNESS[best[0]], RIDGES[best[1]]


@shared
def _distances(sample: Sample) -> np.ndarray:
    """Return the squared distances between the rows, in units of the total variance."""
    X = sample.X - sample.X.mean(axis=0)
    X = (X / np.sqrt(max(np.square(X).sum() / sample.n, 1e-12))).astype(np.float32)
    lengths = np.einsum("ij,ij->i", X, X)
    distances = X @ (-2 * X.T)
    distances += lengths
    distances += lengths[:, None]
    np.fill_diagonal(distances, 0)
    return np.maximum(distances, 0, out=distances)


def _vote(sample: Sample, count: int) -> np.ndarray:
    """Return the class shares among the nearest rows, and any that tie with the last of them."""
    votes, onehot = np.empty((sample.n, sample.k)), sample.onehot.astype(np.float32)
    for start in range(0, sample.n, 128):
        block = _distances(sample)[start : start + 128].copy()
        np.fill_diagonal(block[:, start:], np.inf)
        reach = block.min(axis=1) if count == 1 else np.partition(block, count - 1)[:, count - 1]
        votes[start : start + 128] = (block <= reach[:, None] * 1.0001 + 1e-6) @ onehot
    return votes / votes.sum(axis=1, keepdims=True)


def _leave_one_out(distances: np.ndarray, onehot: np.ndarray, setting: Setting) -> np.ndarray:
    """Return the leave-one-out probabilities of a ridge regression of the class indicators.

    Row i's residual is (K⁻¹Y)ᵢ / (K⁻¹)ᵢᵢ.
    """
    steepness, ridge = setting
    kernel = np.multiply(distances, np.float32(-steepness), order="C")
    np.exp(np.maximum(kernel, -40, out=kernel), out=kernel)
    kernel += 1  # The intercept.
    np.fill_diagonal(kernel, 2 + ridge)
    factor, failed = lapack.spotrf(kernel.T, lower=True, overwrite_a=True)
    if failed:  # Rounding outweighed the ridge.
        return _leave_one_out(distances, onehot, (steepness, 6 * ridge))
    inverse, _ = lapack.strtri(factor, lower=True, overwrite_c=True)
    weights = inverse.T @ (inverse @ onehot.astype(np.float32))
    fitted = onehot - weights / np.einsum("ij,ij->j", inverse, inverse)[:, None]
    fitted = np.maximum(fitted, 1e-6)
    return fitted / fitted.sum(axis=1, keepdims=True)
