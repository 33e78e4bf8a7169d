"""Stochastic gradient descent on sparse rows, for a softmax model with at most one hidden layer.

A step touches only the weights of the row's own features, and those of all the classes lie side by
side in memory. So 150 classes take little longer than two.

References
----------
Duchi, Hazan and Singer (2011), Adaptive subgradient methods for online learning.
Wager, Wang and Liang (2013), Dropout training as adaptive regularization.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from metaselect.numerics.jit import njit
from metaselect.numerics.sampling import weighted_resample

LINEAR_RATE, FIRST_RATE, SECOND_RATE, INTERCEPT_RATE = 3.0, 1.0, 0.015, 0.01
DAMPING = 0.4  # Added to a feature's sum of squared gradients, so that its first steps are modest.
HIDDEN_DROPOUT, HIDDEN_BIAS = 0.3, 0.05
SETTLED = 1e-5  # A row whose squared error is less than this takes no step.
FEWEST_ROWS, MOST_REPEATS = 3000, 5  # Fewer rows are passed over more often.


class Layers(NamedTuple):
    """The weights of a model. A linear one has only `first`, and no rows in `second`."""

    first: np.ndarray
    second: np.ndarray
    intercept: np.ndarray

    def logits(self, X: sparse.csr_array) -> np.ndarray:
        """Return the score of each class for each row."""
        sums = (X @ self.first.astype(np.float32)).astype(np.float64)
        if len(self.second):
            sums = np.maximum(sums + HIDDEN_BIAS, 0) @ self.second
        return sums + self.intercept


def descend(
    X: sparse.csr_array,
    shares: np.ndarray,
    rows: np.ndarray,
    passes: int,
    random: np.random.Generator,
    width: int = 0,
    dropout: float = 0.3,
    droppable: int | None = None,
    weights: np.ndarray | None = None,
) -> Layers:
    """Fit a model to the given rows of `X`, whose `shares` in the classes add up to 1.

    In each step, a share `dropout` of the first `droppable` features is left out. The steps shrink
    to nothing by the last pass, which takes the place of a penalty. With `weights`, one for each of
    `rows`, every pass is over a new weighted resample.
    """
    classes = shares.shape[1]
    totals = (
        shares[rows].sum(axis=0) if weights is None else weights @ shares[rows] / weights.mean()
    )
    prior = (totals + 0.5) / (len(rows) + 0.5 * classes)
    layers = Layers(
        np.zeros((X.shape[1], width or classes), np.float32),
        random.uniform(-1.5, 1.5, (width, classes)).astype(np.float32)
        / np.float32(width or 1) ** 0.5,
        np.log(prior).astype(np.float32),
    )
    passes = round(passes * min(max(FEWEST_ROWS / max(len(rows), 1), 1) ** 0.5, MOST_REPEATS))
    visits = (
        rows if weights is None else rows[weighted_resample(weights, random)] for _ in range(passes)
    )
    order = np.concatenate([random.permutation(visited) for visited in visits])
    arrays = X.indptr.astype(np.int64), X.indices.astype(np.int32, copy=False), X.data
    limit = X.shape[1] if droppable is None else droppable
    _descend(*arrays, shares, order, *layers, float(dropout), limit, random.random(1 << 16))
    return layers


@njit(cache=True, fastmath=True)
def _descend(
    starts: np.ndarray,
    features: np.ndarray,
    values: np.ndarray,
    shares: np.ndarray,
    order: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    intercept: np.ndarray,
    dropout: float,
    droppable: int,
    draws: np.ndarray,
) -> None:
    """Take a step for each row of `order`. `draws` is a ring of uniform random numbers."""
    width, classes, is_linear = first.shape[1], len(intercept), len(second) == 0
    squares = np.full(len(first), DAMPING, np.float32)
    sums, errors = np.zeros(width, np.float32), np.zeros(classes, np.float32)
    kept, inputs = np.zeros(len(first) + 1, np.int32), np.zeros(len(first) + 1, np.float32)
    drawn, ring = 0, len(draws) - 1
    for step in range(len(order)):
        row, pace = order[step], np.float32(1 - step / len(order))
        count = 0
        for j in range(starts[row], starts[row + 1]):
            chance = dropout if features[j] < droppable else 0.0
            kept[count], inputs[count] = features[j], values[j] / (1 - chance)
            count += draws[drawn & ring] >= chance
            drawn += 1
        sums[:] = 0
        for j in range(count):
            _add(sums, first[kept[j]], inputs[j])

        errors[:] = 0
        _add(errors, intercept, np.float32(1))
        if is_linear:
            _add(errors, sums, np.float32(1))
        for unit in range(len(second)):
            is_kept = draws[(drawn + unit) & ring] >= HIDDEN_DROPOUT
            sums[unit] = is_kept * max(sums[unit] + HIDDEN_BIAS, 0) / (1 - HIDDEN_DROPOUT)
            if sums[unit] > 0:
                _add(errors, second[unit], sums[unit])
        drawn += len(second) + 1
        _softmax(errors)
        _add(errors, shares[row], np.float32(-1))
        if _dot(errors, errors) < SETTLED:
            continue

        _add(intercept, errors, np.float32(-INTERCEPT_RATE * pace))
        for unit in range(len(second)):
            output = sums[unit]
            if output > 0:
                sums[unit] = _dot(second[unit], errors) / (1 - HIDDEN_DROPOUT)
                _add(second[unit], errors, np.float32(-SECOND_RATE * pace * output))
        slopes = errors if is_linear else sums
        size = _dot(slopes, slopes)
        rate = np.float32((LINEAR_RATE if is_linear else FIRST_RATE) * pace)
        for j in range(count):
            feature, value = kept[j], inputs[j]
            squares[feature] += size * value * value
            _add(first[feature], slopes, -rate * value / np.sqrt(squares[feature]))


@njit(fastmath=True)
def _add(total: np.ndarray, term: np.ndarray, factor: float) -> None:
    for k in range(len(total)):
        total[k] += factor * term[k]


@njit(fastmath=True)
def _dot(left: np.ndarray, right: np.ndarray) -> np.float32:
    total = np.float32(0)
    for k in range(len(left)):
        total += left[k] * right[k]
    return total


@njit(fastmath=True)
def _softmax(scores: np.ndarray) -> None:
    highest, total = scores[0], np.float32(0)
    for score in scores:
        highest = max(highest, score)
    for k in range(len(scores)):
        scores[k] = np.exp(max(scores[k] - highest, np.float32(-30)))  # Subnormals are slow.
        total += scores[k]
    for k in range(len(scores)):
        scores[k] /= total
