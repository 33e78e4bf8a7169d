"""The quadratic discriminant."""

import numpy as np
from scipy.linalg.lapack import dtrtri

from metaselect.classifiers.encoded import SoftmaxClassifier
from metaselect.classifiers.geometry import Projection, principal_axes, shrinkage


class QuaDisc(SoftmaxClassifier):
    """A Gaussian per class, on at most `max_axes` principal axes.

    Each covariance borrows `pooling` rows per axis from the pooled one, as in Friedman's
    regularised discriminant analysis, so a singular or one-member class has a density too.
    scikit-learn's version refuses such classes.

    References
    ----------
    Friedman (1989). Regularized discriminant analysis. JASA 84.
    """

    def __init__(self, pooling: float = 3.0, max_axes: int = 200) -> None:
        self.pooling = pooling
        self.max_axes = max_axes

    def _fit(self, X: np.ndarray, codes: np.ndarray) -> None:
        self.projection_, _ = principal_axes(X, self.max_axes)
        self.spheres_ = sphere_classes(self.projection_.apply(X), codes, self.pooling)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        Z = self.projection_.apply(X)
        densities = [log_jacobian(s) - (s.apply(Z) ** 2).sum(axis=1) / 2 for s in self.spheres_]
        return np.column_stack(densities) + np.log(self.class_prior_)


def sphere_classes(Z: np.ndarray, codes: np.ndarray, pooling: float) -> list[Projection]:
    """Return for each class the triangular map that whitens its regularised covariance."""
    rows, width = Z.shape
    members = [Z[codes == c] for c in range(codes.max() + 1)]
    means = [own.mean(axis=0) for own in members]
    scatters = [(d := own - mean).T @ d for own, mean in zip(members, means, strict=True)]
    weight = shrinkage(width, rows)
    sphere = (Z.var(axis=0).mean() or 1.0) * np.eye(width)
    pooled = (1 - weight) * sum(scatters) / max(rows - len(members), 1) + weight * sphere
    borrowed = pooling * width
    spheres = []
    for own, mean, scatter in zip(members, means, scatters, strict=True):
        root = np.linalg.cholesky((scatter + borrowed * pooled) / (len(own) - 1 + borrowed))
        spheres.append(Projection(mean, dtrtri(root, lower=True)[0].T))
    return spheres


def log_jacobian(sphere: Projection) -> float:
    """Return the log-determinant of a triangular map."""
    return float(np.log(np.diag(sphere.axes)).sum())
