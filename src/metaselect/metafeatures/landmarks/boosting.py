"""Fit gradient boosting in a few large steps, each of which has one tree for all classes."""

import numpy as np

from metaselect.metafeatures.landmarks.sample import LOGIT_FLOOR, Sample
from metaselect.numerics.jit import njit
from metaselect.numerics.probabilities import softmax

FOLDS = 5
ROUNDS = 30
RATE = 0.3
DEPTH = 5
RIDGE = 1.0
MIN_CURVATURE = 0.3  # Of a leaf.
BINS = 32
CELLS = 300_000  # Each tree sees 70% of the attributes, or as many as make this many cells.


def boosting(sample: Sample) -> np.ndarray:
    """Return the held-out probabilities of gradient boosting.

    Trees are grown on the gradient's leading direction, so they cost the same for any number of
    classes.

    The idea is SketchBoost's (Iosipoi and Vakhrushev 2022).
    """
    random, fold = sample.table.random(), sample.folds(FOLDS)[0]
    halve = sample.bins.max(axis=1, keepdims=True) >= BINS
    bins = sample.bins >> halve
    trains = fold != np.arange(FOLDS)[:, None]
    targets = sample.onehot.T.astype(np.float32, order="C")
    priors = np.log(trains @ sample.onehot + 0.5).astype(np.float32)
    scores = np.repeat(priors[:, :, None], sample.n, axis=2)
    width = min(max(int(0.7 * sample.p), 4), CELLS // sample.n)
    # Two classes' scores move in opposite ways, which doubles the step in the log-odds.
    rate = RATE / 2 if sample.k == 2 else RATE
    for _ in range(ROUNDS):
        probabilities = softmax(scores, axis=1, floor=LOGIT_FLOOR)
        residuals = (targets - probabilities) * trains[:, None]
        curvatures = probabilities * (1 - probabilities) * trains[:, None]
        direction = random.standard_normal((1, sample.k), np.float32) @ residuals @ residuals.mT
        direction /= np.linalg.norm(direction, axis=2, keepdims=True) + 1e-20
        projected = np.hstack([direction @ residuals, direction**2 @ curvatures])
        seen = np.ascontiguousarray(bins[random.permutation(sample.p)[:width]].T)
        for f in range(FOLDS):
            _add_tree(seen, projected[f], residuals[f], curvatures[f], rate, scores[f])
    return softmax(scores[fold, :, np.arange(sample.n)].astype(float), floor=LOGIT_FLOOR)


@njit(cache=True, error_model="numpy")
def _add_tree(
    bins: np.ndarray,
    projected: np.ndarray,
    residuals: np.ndarray,
    curvatures: np.ndarray,
    rate: float,
    scores: np.ndarray,
) -> None:
    """Grow a tree level by level, and take a Newton step in each leaf.

    `projected` is each row's residual and curvature along one direction; 0 for held-out rows.
    """
    n, p = bins.shape
    node_of = np.zeros(n, np.int64)
    for depth in range(DEPTH):
        nodes = 1 << depth
        sums = np.zeros((nodes, p, BINS, 2), np.float32)
        for row in range(n):
            node, residual, curvature = node_of[row], projected[0, row], projected[1, row]
            for j in range(p if curvature else 0):
                sums[node, j, bins[row, j], 0] += residual
                sums[node, j, bins[row, j], 1] += curvature
        tested, cut = np.zeros(nodes, np.int64), np.zeros(nodes, np.int64)
        for node in range(nodes):
            total = size = 0.0
            for b in range(BINS):
                total, size = total + sums[node, 0, b, 0], size + sums[node, 0, b, 1]
            best, cut[node] = total * total / (size + RIDGE), BINS
            for j in range(p if size >= 2 * MIN_CURVATURE else 0):
                left = weight = 0.0
                for b in range(BINS):
                    left, weight = left + sums[node, j, b, 0], weight + sums[node, j, b, 1]
                    if weight > size - MIN_CURVATURE:
                        break
                    right = total - left
                    gain = left * left / (weight + RIDGE) + right * right / (size - weight + RIDGE)
                    if gain > best and weight >= MIN_CURVATURE:
                        best, tested[node], cut[node] = gain, j, b
        for row in range(n):
            node = node_of[row]
            node_of[row] = 2 * node + (bins[row, tested[node]] > cut[node])
    for label in range(len(scores)):
        leaves = np.zeros((1 << DEPTH, 2))
        for row in range(n):
            leaves[node_of[row], 0] += residuals[label, row]
            leaves[node_of[row], 1] += curvatures[label, row]
        for row in range(n):
            scores[label, row] += rate * leaves[node_of[row], 0] / (leaves[node_of[row], 1] + RIDGE)
