"""Principal axes and cluster centres."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.random import RandomState
from scipy.cluster.vq import kmeans2

LLOYD_ROUNDS = 5


@dataclass
class Projection:
    """A linear map of centred rows."""

    centre: np.ndarray
    axes: np.ndarray

    def apply(self, X: np.ndarray) -> np.ndarray:
        """Return the rows centred and projected onto the axes."""
        return (X - self.centre) @ self.axes


def principal_axes(X: np.ndarray, limit: int) -> tuple[Projection, np.ndarray]:
    """Return the rotation onto at most `limit` leading principal axes, and their variances.

    Axes without variance are left out.
    """
    centre = X.mean(axis=0)
    centred = X - centre
    wide = X.shape[1] > len(X)
    squares, vectors = np.linalg.eigh(centred @ centred.T if wide else centred.T @ centred)
    kept = np.flatnonzero(squares > 1e-12 * squares[-1])[::-1][:limit]
    axes = centred.T @ vectors[:, kept] / np.sqrt(squares[kept]) if wide else vectors[:, kept]
    return Projection(centre, np.ascontiguousarray(axes)), squares[kept] / len(X)


def whiten(X: np.ndarray, limit: int, softness: float = 0.0) -> Projection:
    """Return the projection onto principal axes that gives each a variance of 1.

    Axes with less than `softness` times the mean variance stay small.
    """
    rotation, variances = principal_axes(X, limit)
    floor = (softness + shrinkage(len(variances), len(X))) * variances.mean()
    return Projection(rotation.centre, rotation.axes / np.sqrt(variances + floor))


def shrinkage(dimensions: int, rows: int) -> float:
    """Return the weight of a sphere in a regularised covariance.

    It is negligible on a tall table, and a half on a square one.
    """
    return dimensions**2 / (dimensions**2 + rows**2)


def cluster(X: np.ndarray, count: int, random: RandomState) -> tuple[np.ndarray, np.ndarray]:
    """Return at most `count` k-means centres, none of them empty, and each row's centre."""
    seeds = X[random.permutation(len(X))[:count]]
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # Of empty clusters.
        centres, labels = kmeans2(X, seeds, LLOYD_ROUNDS, minit="matrix", check_finite=False)
    used, labels = np.unique(labels, return_inverse=True)
    return centres[used], labels


def class_centres(
    X: np.ndarray, codes: np.ndarray, total: int, random: RandomState
) -> tuple[np.ndarray, np.ndarray]:
    """Return about `total` k-means centres, found class by class, and their sorted classes."""
    # Square roots give a rare class more than its share, which it needs to be outlined at all.
    weights = np.sqrt(np.bincount(codes))
    counts = np.maximum(np.round(total * weights / weights.sum()), 1).astype(np.int64)
    centres = [cluster(X[codes == c], count, random)[0] for c, count in enumerate(counts)]
    return np.vstack(centres), np.repeat(np.arange(len(counts)), [len(c) for c in centres])
