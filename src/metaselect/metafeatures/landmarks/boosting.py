"""Gradient boosting in few, large steps, with one tree for all classes in each."""

import numpy as np
from numba import njit

from metaselect.metafeatures.landmarks.sample import Sample, softmax

FOLDS = 5
ROUNDS = 30
RATE = 0.3
DEPTH = 5
MIN_LEAF = 10
BINS = 32
CELLS = 80_000  # Each tree sees a sample of the attributes, of about this many cells.


def boosting(sample: Sample) -> np.ndarray:
    """Trees are grown on the gradient's leading direction, so their cost is the same for any k.

    The idea is SketchBoost's (Iosipoi and Vakhrushev 2022).
    """
    random, fold = sample.table.random(), sample.folds(FOLDS)[0]
    halve = sample.bins.max(axis=1, keepdims=True) >= BINS
    bins = sample.bins >> halve
    trains = fold != np.arange(FOLDS)[:, None]
    targets = sample.onehot.T.astype(np.float32, order="C")
    priors = np.log(trains @ sample.onehot + 0.5).astype(np.float32)
    scores = np.repeat(priors[:, :, None], sample.n, axis=2)
    for _ in range(ROUNDS):
        probabilities = softmax(scores, axis=1)
        residuals = (targets - probabilities) * trains[:, None]
        projected = random.standard_normal((1, sample.k), np.float32) @ residuals
        direction = projected @ residuals.mT
        projected = direction / (np.abs(direction).max() + 1e-30) @ residuals
        seen = np.ascontiguousarray(bins[random.permutation(sample.p)[: CELLS // sample.n]].T)
        for f in range(FOLDS):
            _add_tree(seen, trains[f], projected[f, 0], residuals[f], probabilities[f], scores[f])
    return softmax(scores[fold, :, np.arange(sample.n)].astype(float))


@njit(cache=True, error_model="numpy")
def _add_tree(
    bins: np.ndarray,
    trains: np.ndarray,
    target: np.ndarray,
    residuals: np.ndarray,
    probabilities: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Grow a least-squares tree level by level, and take a Newton step in each leaf."""
    (n, p), k = bins.shape, len(scores)
    node_of = np.zeros(n, np.int64)
    for depth in range(DEPTH):
        nodes = 1 << depth
        sums = np.zeros((nodes, p, BINS, 2), np.float32)
        for row in range(n):
            if trains[row]:
                node, value = node_of[row], target[row]
                for j in range(p):
                    sums[node, j, bins[row, j], 0] += value
                    sums[node, j, bins[row, j], 1] += np.float32(1)
        tested, cut = np.zeros(nodes, np.int64), np.zeros(nodes, np.int64)
        for node in range(nodes):
            total = size = best = 0.0
            for b in range(BINS):
                total, size = total + sums[node, 0, b, 0], size + sums[node, 0, b, 1]
            cut[node] = BINS
            for j in range(p if size >= 2 * MIN_LEAF else 0):
                left = count = 0.0
                for b in range(BINS):
                    left, count = left + sums[node, j, b, 0], count + sums[node, j, b, 1]
                    if count > size - MIN_LEAF:
                        break
                    excess, balance = left * size - total * count, count * (size - count)
                    if count >= MIN_LEAF and excess * excess > best * balance * 1.000001:
                        best, tested[node], cut[node] = excess * excess / balance, j, b
        for row in range(n):
            node = node_of[row]
            node_of[row] = 2 * node + (bins[row, tested[node]] > cut[node])
    for label in range(k):
        leaves = np.zeros((1 << DEPTH, 2))
        for row in range(n):
            probability = probabilities[label, row]
            leaves[node_of[row], 0] += residuals[label, row]
            leaves[node_of[row], 1] += trains[row] * probability * (1 - probability)
        for row in range(n):
            step = leaves[node_of[row], 0] / (leaves[node_of[row], 1] + 1)
            scores[label, row] += RATE * (k - 1) / k * step
