"""ALLOC80: discrimination by kernel density estimates."""

import numpy as np
from sklearn.utils import check_random_state

from metaselect.classifiers.discriminants.quadisc import log_jacobian, sphere_classes
from metaselect.classifiers.encoded import (
    SoftmaxClassifier,
    TunedClassifier,
    fit_sharpness,
    indicators,
)
from metaselect.classifiers.geometry import Projection, principal_axes
from metaselect.numerics.dependence import INDEPENDENT, Dependence
from metaselect.numerics.distances import squared_distances
from metaselect.numerics.kernel_sums import log_gaussian_sums
from metaselect.numerics.probabilities import softmax
from metaselect.numerics.resampling import hold_out
from metaselect.numerics.sampling import training_sample

BANDWIDTHS = 2.0 ** np.arange(-4, 1.1, 5 / 7)  # In standard deviations.
MAX_AXES = 200
TUNING_ROWS = 300


class ALLOC80(TunedClassifier, SoftmaxClassifier):
    """A Gaussian kernel density per class, on at most about `max_rows` rows.

    The kernel is a product over the attributes, or over each class's own principal axes. That
    choice and the bandwidth minimise the Brier score of rows left out one at a time.

    References
    ----------
    Hermans, Habbema, Kasanmoentalib and Raatgever (1982). Manual for the ALLOC80 discriminant
    analysis program. University of Leiden.
    """

    def __init__(self, max_rows: int = 10_000, random_state: int | None = None) -> None:
        self.max_rows = max_rows
        self.random_state = random_state

    def _fit(self, X: np.ndarray, codes: np.ndarray, dependence: Dependence = INDEPENDENT) -> None:
        random = check_random_state(self.random_state)
        rows = training_sample(codes, self.max_rows, random)
        self.projection_, _ = principal_axes(X, MAX_AXES)
        Z, codes = self.projection_.apply(X[rows]), codes[rows]
        self.members_ = [Z[codes == c] for c in range(len(self.classes_))]
        self.sphered_, self.bandwidth_ = False, 0.5
        held = hold_out(codes, min(1 / 3, TUNING_ROWS / len(codes)), random, dependence.take(rows))
        if held.any():
            self._tune(Z, codes, held, together=bool(dependence))
        self.shapes_ = _shapes(Z, codes, self.sphered_)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        Z, gamma = self.projection_.apply(X), 0.5 / self.bandwidth_**2
        scores = np.empty((len(Z), len(self.shapes_)))
        for c, (shape, members) in enumerate(zip(self.shapes_, self.members_, strict=True)):
            sums = log_gaussian_sums(shape.apply(Z), shape.apply(members), gamma)
            scores[:, c] = self._log_weight(c, shape) + sums
        return scores

    def _log_weight(self, c: int, shape: Projection) -> float:
        """Return the logarithm of the factor on each of a class's kernels."""
        return np.log(self.class_prior_[c] / len(self.members_[c])) + log_jacobian(shape)

    def _tune(self, Z: np.ndarray, codes: np.ndarray, held: np.ndarray, together: bool) -> None:
        """Choose the bandwidth on the held rows.

        They are left out one at a time or, where rows depend on others, `together`.
        """
        truth = indicators(codes[held], len(self.classes_))
        least = np.inf
        for sphered in (False, True):
            # A covariance that had seen the tuning rows would flatter the sphered kernel.
            shapes = _shapes(Z[~held], codes[~held], sphered)
            own = [
                (slice(None) if together else codes[held] == c, held[codes == c])
                for c in range(len(shapes))
            ]
            candidates = self._left_out_scores(Z[held], shapes, own)
            for bandwidth, scores in zip(BANDWIDTHS, candidates, strict=True):
                brier = ((softmax(scores) - truth) ** 2).sum()
                if brier < least:
                    least, best = brier, scores
                    self.sphered_, self.bandwidth_ = sphered, float(bandwidth)
        self.sharpness_ = fit_sharpness(best, codes[held])

    def _left_out_scores(
        self,
        Z: np.ndarray,
        shapes: list[Projection],
        own: list[tuple[np.ndarray | slice, np.ndarray]],
    ) -> np.ndarray:
        """Return the log joint densities by bandwidth, row and class.

        For each class, `own` masks the rows and members that are left out of each other.
        """
        scores = np.empty((len(BANDWIDTHS), len(Z), len(shapes)))
        for c, (shape, members) in enumerate(zip(shapes, self.members_, strict=True)):
            distances = squared_distances(shape.apply(Z), shape.apply(members))
            distances[own[c]] = np.inf
            nearest = distances.min(axis=1)
            distances -= nearest[:, None]
            distances = distances.astype(np.float32)  # Faster, and ample for a choice.
            weight = self._log_weight(c, shape)
            for b, rate in enumerate((-0.5 / BANDWIDTHS**2).tolist()):
                # Underflow is slow, and such terms add nothing to the nearest one's 1.
                kernels = np.exp(np.maximum(rate * distances, -60))
                scores[b, :, c] = weight + rate * nearest + np.log(kernels.sum(axis=1))
        return scores


def _shapes(Z: np.ndarray, codes: np.ndarray, sphered: bool) -> list[Projection]:
    """Return for each class the map under which its kernel is round."""
    if sphered:
        return sphere_classes(Z, codes, pooling=1.0)
    spread = np.sqrt(Z.var(axis=0).mean()) or 1.0
    return [Projection(Z.mean(axis=0), np.eye(Z.shape[1]) / spread)] * (codes.max() + 1)
