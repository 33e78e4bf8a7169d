"""Dividing a space of event parameters into regions, each around a centroid."""

import warnings

import numpy as np

from metaselect.numerics.jit import njit

MIN_CENTROIDS, MAX_CENTROIDS = 2, 8
MAX_MEMBERSHIP = 3.0  # ln(d₂/d₁) is infinite at a centroid.
MIN_MEMBERSHIP = 1e-3  # On a border, so that zero always means "no such event".


def directed(
    points: np.ndarray, owners: np.ndarray, y: np.ndarray, trials: int, rng: np.random.Generator
) -> tuple[np.ndarray, float]:
    """Return the best of some random sets of centroids, and its dependence on the class."""
    sizes = rng.integers(MIN_CENTROIDS, MAX_CENTROIDS + 1, trials)
    sets = points[rng.integers(len(points), size=(trials, MAX_CENTROIDS))]
    return _best(points, owners, y, sets, sizes)


def kmeans(
    points: np.ndarray, owners: np.ndarray, y: np.ndarray, trials: int, rng: np.random.Generator
) -> tuple[np.ndarray, float]:
    """Return the centres of k-means clusters. The class only picks their number."""
    from scipy.cluster.vq import kmeans2

    distinct = len(np.unique(points, axis=0))
    sizes = np.unique(np.minimum(np.arange(MIN_CENTROIDS, MAX_CENTROIDS + 1), distinct))
    sets = np.zeros((len(sizes), MAX_CENTROIDS, points.shape[1]))
    with warnings.catch_warnings(action="ignore"):  # A cluster that ends up empty does no harm.
        for centres, size in zip(sets, sizes, strict=True):
            centres[:size] = kmeans2(points, size, minit="++", rng=rng)[0]
    return _best(points, owners, y, sets, sizes)


SEGMENTATIONS = {"directed": directed, "kmeans": kmeans}


def memberships(points: np.ndarray, centroids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each point's region, and ln(d₂/d₁) of its distances to the nearest two centroids."""
    return _memberships(np.ascontiguousarray(points), np.ascontiguousarray(centroids))


def _best(
    points: np.ndarray, owners: np.ndarray, y: np.ndarray, sets: np.ndarray, sizes: np.ndarray
) -> tuple[np.ndarray, float]:
    by_parameter = np.ascontiguousarray(points.T)
    scores = _dependence(by_parameter, owners, y, np.bincount(y), sets, sizes)
    best = scores.argmax()
    centroids = sets[best, : sizes[best]]
    # The order settles ties between centroids, so it stays as it was scored.
    first = np.sort(np.unique(centroids, axis=0, return_index=True)[1])
    return centroids[first], float(scores[best])


@njit(cache=True)
def _dependence(
    by_parameter: np.ndarray,
    owners: np.ndarray,
    y: np.ndarray,
    class_sizes: np.ndarray,
    sets: np.ndarray,
    sizes: np.ndarray,
) -> np.ndarray:
    """Return for each set of centroids the chi-square of class against having such events.

    It counts series, not events: the events of one series are not independent, and counting them
    would favour whichever view has the most noise. The sum over regions is given in standard
    deviations above chance, so that sets of all sizes compare.
    """
    width, n = by_parameter.shape
    scores = np.empty(len(sets))
    distance, least = np.empty(n), np.empty(n)
    region = np.empty(n, np.int64)
    having = np.empty((len(class_sizes), MAX_CENTROIDS), np.int64)
    for trial in range(len(sets)):
        for i in range(n):
            least[i], region[i] = np.inf, 0
        for k in range(sizes[trial]):
            for i in range(n):
                distance[i] = 0.0
            for j in range(width):
                centre = sets[trial, k, j]
                for i in range(n):
                    distance[i] += (by_parameter[j, i] - centre) ** 2
            for i in range(n):
                region[i] = k if distance[i] < least[i] else region[i]
                least[i] = min(least[i], distance[i])

        having.fill(0)
        visited = 0  # A bit per region.
        for i in range(n):
            visited |= 1 << region[i]
            if i + 1 == n or owners[i + 1] != owners[i]:
                for k in range(MAX_CENTROIDS):
                    having[y[owners[i]], k] += visited >> k & 1
                visited = 0

        chi_square, freedom = 0.0, 0
        for k in range(sizes[trial]):
            total = 0
            for c in range(len(class_sizes)):
                total += having[c, k]
            share = total / len(y)
            if 0 < share < 1:
                freedom += len(class_sizes) - 1
                for c in range(len(class_sizes)):
                    expected = share * class_sizes[c]
                    chi_square += (having[c, k] - expected) ** 2 / (expected * (1 - share))
        scores[trial] = (chi_square - freedom) / np.sqrt(2.0 * freedom) if freedom else -np.inf
    return scores


@njit(cache=True)
def _memberships(points: np.ndarray, centroids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    region = np.empty(len(points), np.int64)
    strength = np.empty(len(points))
    for i in range(len(points)):
        first = second = np.inf
        region[i] = 0
        for k in range(len(centroids)):
            squared = 0.0
            for j in range(points.shape[1]):
                squared += (points[i, j] - centroids[k, j]) ** 2
            if squared < first:
                first, second, region[i] = squared, first, k
            elif squared < second:
                second = squared
        ratio = 0.5 * np.log(second / first) if first > 0 else np.inf
        strength[i] = min(ratio, MAX_MEMBERSHIP) if ratio > MIN_MEMBERSHIP else MIN_MEMBERSHIP
    return region, strength
