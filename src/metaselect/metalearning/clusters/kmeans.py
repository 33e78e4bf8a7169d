"""Run k-means, with k chosen by the Davies–Bouldin index."""

from dataclasses import dataclass

import numpy as np

MIN_PER_CLUSTER = 2  # On average. The index always favours clusters of one, which have no spread.


@dataclass(frozen=True, eq=False)
class Clustering:
    labels: np.ndarray  # From 0, the largest cluster.
    centroids: np.ndarray
    indices: dict[int, float]  # Davies–Bouldin, for each k tried. Lower is better.

    def distances(self, points: np.ndarray) -> np.ndarray:
        """Return the distance from each point to each centroid."""
        return np.linalg.norm(points[:, None] - self.centroids, axis=2)


def cluster(points: np.ndarray, min_k: int, max_k: int, restarts: int, seed: int) -> Clustering:
    """Return the best clustering with k in the range, or one cluster if the points are too few."""
    distinct = len({row.tobytes() for row in points})
    largest = min(max_k, distinct, len(points) // MIN_PER_CLUSTER)
    labels = np.zeros(len(points), dtype=int)
    indices: dict[int, float] = {}
    if largest >= min_k:
        # Imported here, so that a study too small to cluster does not pay for it.
        from sklearn.cluster import KMeans
        from sklearn.metrics import davies_bouldin_score

        found = {
            k: KMeans(k, n_init=restarts, random_state=seed).fit_predict(points)
            for k in range(min_k, largest + 1)
        }
        indices = {k: davies_bouldin_score(points, found[k]) for k in found}
        labels = _number_by_size(found[min(indices, key=indices.__getitem__)])
    centroids = [points[labels == label].mean(axis=0) for label in np.unique(labels)]
    return Clustering(labels, np.reshape(centroids, (len(centroids), points.shape[1])), indices)


def _number_by_size(labels: np.ndarray) -> np.ndarray:
    _, first, members, sizes = np.unique(labels, True, True, True)
    return np.lexsort((first, -sizes)).argsort()[members]
