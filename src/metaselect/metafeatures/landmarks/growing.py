"""Grow Gini trees on binned attributes in compiled code, so that hundreds take milliseconds."""

from typing import Any

import numpy as np

from metaselect.numerics.jit import njit

BINS = 64
CONFIDENCE_Z = 0.69  # The normal deviate of C4.5's 25% confidence level.
# Helpers that Python never calls compile faster without their wrappers.
HELPER_OPTIONS: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}


@njit(cache=True, error_model="numpy")
def cross_predict(
    values: np.ndarray,
    y: np.ndarray,
    folds: np.ndarray,
    tries: int,
    max_depth: int,
    at_random: bool,
    pruned: bool,
    seed: int,
    votes: np.ndarray,
    importance: np.ndarray,
) -> None:
    """Grow a tree without each fold of each repeat, and add its predictions there to `votes`.

    `values` has a row per attribute. A node takes the best cut of `tries` attributes, whose values
    must be bin numbers; with `at_random`, the best of a random cut each, between any values.
    `importance` has a row per fold.
    """
    np.random.seed(seed)
    (p, n), k = values.shape, votes.shape[1]
    rows, links, attributes = np.empty(n, np.int64), np.empty(n, np.int64), np.empty(p, np.int64)
    heads, left = np.empty(BINS, np.int64), np.empty(k, np.int64)
    # Per node: its range of `rows`, its depth, its attribute, and its first child or 0.
    start, stop = np.empty(2 * n, np.int64), np.empty(2 * n, np.int64)
    depth, tested = np.empty(2 * n, np.int64), np.empty(2 * n, np.int64)
    child, counts = np.empty(2 * n, np.int64), np.empty((2 * n, k), np.int64)
    cut, cost = np.empty(2 * n), np.empty(2 * n)
    for j in range(p):
        attributes[j] = j
    for b in range(BINS):
        heads[b] = -1
    for tree in range(len(folds) * len(importance)):
        fold_of, fold = folds[tree // len(importance)], tree % len(importance)
        size = 0
        for row in range(n):
            rows[size] = row
            size += fold_of[row] != fold
        start[0], stop[0], depth[0] = 0, size, 0
        node, nodes = -1, 1
        while node + 1 < nodes:
            node += 1
            own, total = rows[start[node] : stop[node]], counts[node]
            squares = _count(own, y, total)
            child[node] = 0
            if squares == len(own) * len(own) or depth[node] == max_depth:
                continue
            best = 0.0
            for draw in range(p):
                other = draw + int(np.random.random() * (p - draw))
                j = attributes[other]
                attributes[other], attributes[draw] = attributes[draw], j
                if at_random:
                    score, at = _random_cut(values[j], own, y, total, left)
                else:
                    score, at = _best_cut(values[j], own, y, total, squares, left, heads, links)
                if score > best:
                    best, tested[node], cut[node] = score, j, at
                if best and draw + 1 >= tries:
                    break
            if best:
                importance[fold, tested[node]] += best - squares / len(own)
                middle = start[node] + _partition(own, values[tested[node]], cut[node])
                start[nodes], stop[nodes] = start[node], middle
                start[nodes + 1], stop[nodes + 1] = middle, stop[node]
                depth[nodes] = depth[nodes + 1] = depth[node] + 1
                child[node] = nodes
                nodes += 2
        if pruned:
            _prune(counts, child, cost, nodes)
        for row in range(n):
            if fold_of[row] == fold:
                node = 0
                while child[node]:
                    node = child[node] + (values[tested[node], row] > cut[node])
                share = 1 / (stop[node] - start[node])
                for label in range(k):
                    votes[row, label] += counts[node, label] * share


@njit(**HELPER_OPTIONS)
def _count(rows: np.ndarray, y: np.ndarray, total: np.ndarray) -> int:
    """Fill in the class counts, and return the sum of their squares."""
    squares = 0
    for label in range(len(total)):
        total[label] = 0
    for row in rows:
        squares += 2 * total[y[row]] + 1
        total[y[row]] += 1
    return squares


@njit(**HELPER_OPTIONS)
def _best_cut(
    column: np.ndarray,
    rows: np.ndarray,
    y: np.ndarray,
    total: np.ndarray,
    squares: int,
    left: np.ndarray,
    heads: np.ndarray,
    links: np.ndarray,
) -> tuple[float, float]:
    """Return the best cut's purity and its place. The purity is 0 if there is no cut.

    Purity is Σ count² / size, summed over both sides.
    """
    low, high = BINS, 0
    for row in rows:  # Chain each bin's rows, which sorts them in one pass.
        b = int(column[row])
        links[row], heads[b] = heads[b], row
        low, high = min(low, b), max(high, b)
    for label in range(len(left)):
        left[label] = 0
    best, at, size, last, on_left, on_right = 0.0, 0.0, 0, 0, 0, squares
    for b in range(low, high + 1):
        row = heads[b]
        if row < 0:
            continue
        if size:
            purity = on_left / size + on_right / (len(rows) - size)
            if purity > best:
                best, at = purity, (last + b) / 2
        heads[b], last = -1, b
        while row >= 0:
            label = y[row]
            on_left += 2 * left[label] + 1
            on_right -= 2 * (total[label] - left[label]) - 1
            left[label] += 1
            size += 1
            row = links[row]
    return best, at


@njit(**HELPER_OPTIONS)
def _random_cut(
    column: np.ndarray, rows: np.ndarray, y: np.ndarray, total: np.ndarray, left: np.ndarray
) -> tuple[float, float]:
    low = high = column[rows[0]]
    for row in rows:
        low, high = min(low, column[row]), max(high, column[row])
    at = low + np.random.random() * (high - low)
    if at >= high:
        return 0.0, 0.0
    for label in range(len(left)):
        left[label] = 0
    for row in rows:
        left[y[row]] += column[row] <= at
    size = on_left = on_right = 0
    for label in range(len(left)):
        size += left[label]
        on_left += left[label] * left[label]
        on_right += (total[label] - left[label]) * (total[label] - left[label])
    return on_left / size + on_right / (len(rows) - size), at


@njit(**HELPER_OPTIONS)
def _partition(rows: np.ndarray, column: np.ndarray, cut: float) -> int:
    """Move the rows at or below the cut to the front, without branching, and count them."""
    front = 0
    for i in range(len(rows)):
        row = rows[i]
        rows[i], rows[front] = rows[front], row
        front += column[row] <= cut
    return front


@njit(**HELPER_OPTIONS)
def _prune(counts: np.ndarray, child: np.ndarray, cost: np.ndarray, nodes: int) -> None:
    """Make a leaf of each node whose pessimistic count of errors is no worse than its subtree's."""
    z = CONFIDENCE_Z
    for node in range(nodes - 1, -1, -1):
        size = most = 0
        for count in counts[node]:
            size, most = size + count, max(most, count)
        wrong = size - most + 0.5
        spread = z * np.sqrt(wrong * (1 - wrong / size) + z * z / 4)
        cost[node] = size * (wrong + z * z / 2 + spread) / (size + z * z)
        if child[node] and cost[child[node]] + cost[child[node] + 1] < cost[node]:
            cost[node] = cost[child[node]] + cost[child[node] + 1]
        else:
            child[node] = 0
