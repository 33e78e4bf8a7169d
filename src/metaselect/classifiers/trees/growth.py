"""The compiled engine that grows every tree.

Rows are sorted by each attribute once, and splits keep that order. At a node an attribute becomes
a table of class weights with a row per value, and a test is a way to group the table's rows into
branches. It is all one file because Numba's cache does not notice a change in another.
"""

import math
from typing import NamedTuple

import numpy as np

from metaselect.numerics.jit import njit

GINI, ENTROPY, GAIN_RATIO, EVIDENCE = range(4)
PER_VALUE, BINARY, INTERVALS = range(3)

MAX_DEPTH = 100  # Peeling off a row at a time would otherwise take quadratic time.
# A row with missing values is cut into pieces, but none so small that a level of the tree could
# hold more than MAX_PIECES, within these limits on the least weight of a piece.
MAX_PIECES, FINEST, COARSEST = 50_000, 0.02, 0.25
MAX_ORDERINGS = 8  # Classes by whose share nominal values are ordered, in search of two subsets.
TINY = 1e-9


class Growth(NamedTuple):
    """The settings by which a tree is grown."""

    criterion: int
    branching: int  # PER_VALUE and BINARY differ on nominal attributes only.
    fractions: bool = True  # A missing value goes down every branch, or else down the largest.
    min_leaf: float = 1.0  # The weight that at least two branches must have.
    min_gain: float = TINY
    prior: float = 1.0  # EVIDENCE: the Dirichlet weight of each class.
    prior_total: float = 2.0  # EVIDENCE: that of all classes.
    dominance: float = 1.0  # INTERVALS: the share that a class must pass.
    alpha: float = 0.5  # INTERVALS: the error level of the confidence bounds.


@njit(cache=True)
def _term(weight: float, how: Growth) -> float:
    """Return what one class adds to the purity of a branch."""
    if how.criterion == GINI:
        return weight * weight
    if how.criterion == EVIDENCE:
        return math.lgamma(max(weight, 0.0) + how.prior) - math.lgamma(how.prior)
    return weight * math.log(weight) if weight > TINY else 0.0


@njit(cache=True, inline="always")
def _quick_term(weight: float, how: Growth, terms: np.ndarray) -> float:
    whole = int(weight)
    return terms[whole] if whole == weight else _term(weight, how)


@njit(cache=True, error_model="numpy")
def _purity(term_sum: float, size: float, size_term: float, how: Growth) -> float:
    """Return a score of one branch, whose sum over the branches a good test raises."""
    if how.criterion == GINI:
        return term_sum / size
    if how.criterion == EVIDENCE:
        return term_sum - math.lgamma(size + how.prior_total) + math.lgamma(how.prior_total)
    return term_sum - size_term


@njit(cache=True)
def _tabulate(
    column: np.ndarray,
    rows: np.ndarray,
    label: np.ndarray,
    weight: np.ndarray,
    values: np.ndarray,
    table: np.ndarray,
) -> int:
    """Fill in the distinct known values of sorted rows and their class weights, and count them."""
    last, previous = -1, np.nan
    for row in rows:
        value = column[row]
        if value != previous:
            if np.isnan(value):
                break
            last += 1
            values[last] = previous = value
            for c in range(table.shape[1]):
                table[last, c] = 0.0
        table[last, label[row]] += weight[row]
    return last + 1


@njit(cache=True)
def _best_cut(
    table: np.ndarray, sequence: np.ndarray, least: float, how: Growth, terms: np.ndarray
) -> tuple[float, int, int]:
    """Return the purity and place of the purest cut of some table rows, and the cuts tried."""
    k = table.shape[1]
    sides = np.zeros((4, k))  # Class weights on the left and right, then their terms.
    for v in range(len(table)):
        for c in range(k):
            sides[1, c] += table[v, c]
    left = right = left_sum = right_sum = 0.0
    for c in range(k):
        sides[3, c] = _term(sides[1, c], how)
        right += sides[1, c]
        right_sum += sides[3, c]
    best, place, tried = -np.inf, 0, 0
    for i in range(len(table) - 1):
        for c in range(k):
            moved = table[sequence[i], c]
            if moved > 0:
                left, right = left + moved, right - moved
                sides[0, c] += moved
                sides[1, c] -= moved
                left_term = _quick_term(sides[0, c], how, terms)
                right_term = _quick_term(sides[1, c], how, terms)
                left_sum += left_term - sides[2, c]
                right_sum += right_term - sides[3, c]
                sides[2, c], sides[3, c] = left_term, right_term
        if min(left, right) >= least - TINY:
            tried += 1
            purity = _purity(left_sum, left, _quick_term(left, how, terms), how)
            purity += _purity(right_sum, right, _quick_term(right, how, terms), how)
            if purity > best + TINY:
                best, place = purity, i + 1
    return best, place, tried


@njit(cache=True)
def _group_subsets(table: np.ndarray, branch: np.ndarray, how: Growth, terms: np.ndarray) -> None:
    """Divide nominal values into two subsets, which for two classes are the best ones."""
    n, k = table.shape
    best, shares = -np.inf, np.empty(n)
    for c in range(1 if k == 2 else min(k, MAX_ORDERINGS)):
        for v in range(n):
            shares[v] = table[v, c] / _total(table[v])
        sequence = np.argsort(shares)
        purity, place, _ = _best_cut(table, sequence, how.min_leaf, how, terms)
        if purity > best + TINY:
            best = purity
            for i in range(n):
                branch[sequence[i]] = i >= place


@njit(cache=True)
def _total(weights: np.ndarray) -> float:
    total = 0.0
    for weight in weights:
        total += weight
    return total


@njit(cache=True)
def _largest(weights: np.ndarray) -> int:
    top = 0
    for i in range(len(weights)):
        if weights[i] > weights[top]:
            top = i
    return top


@njit(cache=True, error_model="numpy")
def _bounds(count: float, size: float, alpha: float) -> tuple[float, float]:
    """Return Chebyshev's confidence bounds on a class's share."""
    centre, scale = 2 * alpha * count + 1, 2 * alpha * size + 2
    spread = math.sqrt(4 * alpha * count * (1 - count / size) + 1)
    return (centre - spread) / scale, (centre + spread) / scale


@njit(cache=True)
def _group_intervals(table: np.ndarray, nominal: bool, branch: np.ndarray, how: Growth) -> None:
    """Group as Cal5 does: extend an interval until it can be judged, then merge like ones."""
    n, k = table.shape
    counts = np.zeros(k)
    # Intervals are of a kind: their commonest class, plus k if it surely dominates.
    branch_of_kind = np.zeros(2 * k, np.int64)  # Counted from one.
    start, branches, previous = 0, 0, 2 * k
    for v in range(n):
        for c in range(k):
            counts[c] += table[v, c]
        top, size = _largest(counts), _total(counts)
        low, high = _bounds(counts[top], size, how.alpha)
        if low < how.dominance <= high and not nominal and v < n - 1:
            continue
        kind = top + k * (low >= how.dominance)
        # Chance would cut a mixed stretch to shreds, so a class keeps one until it surely loses.
        mixed = not nominal and kind < k and previous < k
        if mixed and _bounds(counts[previous], size, how.alpha)[1] >= 0.5:
            kind = previous
        if branch_of_kind[kind] == 0 or (kind != previous and not nominal):
            branches += 1
            branch_of_kind[kind] = branches
        for i in range(start, v + 1):
            branch[i] = branch_of_kind[kind] - 1
        for c in range(k):
            counts[c] = 0.0
        start, previous = v + 1, kind


@njit(cache=True, error_model="numpy")
def _group(
    table: np.ndarray,
    nominal: bool,
    size: float,
    n_classes: int,
    ascending: np.ndarray,
    branch: np.ndarray,
    how: Growth,
    terms: np.ndarray,
) -> float:
    """Fill in the branch of each value, and return the price in nats of choosing a cut."""
    for v in range(len(table)):
        branch[v] = v if nominal and how.branching == PER_VALUE else 0
    if how.branching == INTERVALS:
        _group_intervals(table, nominal, branch, how)
    elif not nominal:
        least = how.min_leaf
        if how.criterion == GAIN_RATIO:  # The ratio would otherwise favour slivers.
            least = max(least, min(25.0, 0.1 * size / n_classes))
        _, place, tried = _best_cut(table, ascending, least, how, terms)
        for v in range(place, len(table)):
            branch[v] = tried > 0
        if tried and how.criterion in (GAIN_RATIO, EVIDENCE):
            return math.log(tried)
    elif how.branching == BINARY:
        _group_subsets(table, branch, how, terms)
    return 0.0


@njit(cache=True, error_model="numpy")
def _score(
    table: np.ndarray, branch: np.ndarray, size: float, how: Growth, terms: np.ndarray
) -> tuple[float, float]:
    """Return a grouping's gain on the rows with known values, and the entropy of its branches."""
    n, k = table.shape
    branches = 0
    for v in range(n):
        branches = max(branches, branch[v] + 1)
    merged = np.zeros((branches + 1, k))  # The last row is the whole.
    for v in range(n):
        for c in range(k):
            merged[branch[v], c] += table[v, c]
    gain, spread, large, unknown = 0.0, _quick_term(size, how, terms), 0, size
    for b in range(branches + 1):
        weight = term_sum = 0.0
        for c in range(k):
            weight += merged[b, c]
            term_sum += _quick_term(merged[b, c], how, terms)
            merged[branches, c] += merged[b, c]
        weight_term = _quick_term(weight, how, terms)
        if b == branches:
            gain -= _purity(term_sum, weight, weight_term, how)
        else:
            gain += _purity(term_sum, weight, weight_term, how)
            spread -= weight_term
            unknown -= weight
            large += weight >= how.min_leaf - TINY
    return gain if large >= 2 else -np.inf, spread - _term(unknown, how)


@njit(cache=True, error_model="numpy")
def _choose(gains: np.ndarray, spreads: np.ndarray, inherited: np.ndarray, how: Growth) -> int:
    """Return the attribute to test, or -1.

    A tie goes to the one that did better higher up the tree.
    """
    total, usable = 0.0, 0
    for gain in gains:
        if gain >= min(how.min_gain, 0.0):
            total, usable = total + gain, usable + 1
    best, chosen = -np.inf, -1
    for j, gain in enumerate(gains):
        if gain < how.min_gain or (how.criterion == GAIN_RATIO and gain < total / usable - TINY):
            continue
        merit = gain / spreads[j] if how.criterion == GAIN_RATIO else gain
        if merit > best + TINY or (merit > best - TINY and inherited[j] > inherited[chosen]):
            best, chosen = merit, j
    return chosen


@njit(cache=True, error_model="numpy")
def _divide(
    order: np.ndarray, weight: np.ndarray, goes: np.ndarray, sizes: np.ndarray, least: float
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return the sorted rows and their weights in each branch. `goes` is a row's branch, or -1."""
    known, by_size = _total(sizes), np.argsort(sizes)
    largest = by_size[-1]
    # A row is one piece, or several if its value is missing. Row i's start at first[i].
    piece_branch, piece_weight = [0] * 0, [0.0] * 0
    filled = np.zeros(len(sizes), np.int64)
    first = np.empty(order.shape[1] + 1, np.int64)
    for i, row in enumerate(order[0]):
        first[i] = len(piece_branch)
        rest = weight[row]
        if goes[row] < 0:
            for b in by_size[-2::-1]:
                piece = weight[row] * sizes[b] / known
                if piece < least:
                    break
                piece_branch.append(b)
                piece_weight.append(piece)
                rest -= piece
        piece_branch.append(largest if goes[row] < 0 else goes[row])
        piece_weight.append(rest)
        goes[row] = i  # From here on, the row's place.
    first[-1] = len(piece_branch)
    for b in piece_branch:
        filled[b] += 1
    p = len(order)
    starts, flat = np.zeros(len(sizes) + 1, np.int64), np.empty(p * len(piece_branch), np.int32)
    for b in range(len(sizes)):
        starts[b + 1] = starts[b] + filled[b]
        filled[b] = p * starts[b]
    weights = np.empty(len(piece_branch))
    for j in range(p):
        for row in order[j]:
            for piece_index in range(first[goes[row]], first[goes[row] + 1]):
                b = piece_branch[piece_index]
                flat[filled[b]] = row
                if j == 0:
                    weights[filled[b] - (p - 1) * starts[b]] = piece_weight[piece_index]
                filled[b] += 1
    return [
        (flat[p * starts[b] : p * starts[b + 1]].reshape(p, -1), weights[starts[b] : starts[b + 1]])
        for b in range(len(sizes))
    ]


@njit(cache=True, error_model="numpy")
def grow_nodes(
    columns: np.ndarray,
    nominal: np.ndarray,
    y: np.ndarray,
    n_classes: int,
    root: np.ndarray,
    how: Growth,
) -> tuple[np.ndarray, ...]:
    """Return the arrays of a `Tree`. `root` lists the rows to learn from, sorted by each column."""
    p, n = columns.shape
    terms, ascending, weights = np.empty(n + 2), np.empty(n + 2, np.int64), np.empty(n + 2)
    for i in range(n + 2):
        terms[i], ascending[i], weights[i] = _term(float(i), how), i, 1.0
    weight, values, spreads = np.empty(n), np.empty(n), np.empty(p)
    label, goes, branch = np.empty(n, np.int64), np.empty(n, np.int64), np.empty(n, np.int64)
    nodes, key_branches = [0] * 0, [0] * 0  # Parent, attribute and number of keys of each node.
    class_counts, keys = [0.0] * 0, [0.0] * 0
    least_piece = min(max(n / MAX_PIECES, FINEST), COARSEST) if how.fractions else np.inf
    stack = [(root, weights, np.zeros(p), -1, 0)]
    while stack:
        order, weights, inherited, parent, depth = stack.pop()
        counts, local = np.zeros(n_classes), np.zeros(n_classes, np.int64)
        for i, row in enumerate(order[0]):
            weight[row] = weights[i]
            counts[y[row]] += weights[i]
        present = 0  # Tables have a column for these classes only.
        for c in range(n_classes):
            class_counts.append(counts[c])
            local[c] = present
            present += counts[c] > 0
        for field in (parent, -1, 0):
            nodes.append(field)
        size = _total(counts)
        if present == 1 or depth == MAX_DEPTH or size < 2 * how.min_leaf - TINY:
            continue
        if _bounds(counts[_largest(counts)], size, how.alpha)[0] >= how.dominance:
            continue

        for row in order[0]:
            label[row] = local[y[row]]
        space, gains = np.empty((order.shape[1], present)), np.empty(p)
        for j in range(p):
            table = space[: _tabulate(columns[j], order[j], label, weight, values, space)]
            gains[j] = -np.inf
            if len(table) > 1:
                price = _group(table, nominal[j], size, n_classes, ascending, branch, how, terms)
                gain, spreads[j] = _score(table, branch, size, how, terms)
                gains[j] = gain - price
        j = _choose(gains, spreads, inherited, how)
        if j < 0:
            continue

        table = space[: _tabulate(columns[j], order[j], label, weight, values, space)]
        _group(table, nominal[j], size, n_classes, ascending, branch, how, terms)
        nodes[-2], branches = j, 0
        for v in range(len(table)):
            branches = max(branches, branch[v] + 1)
            if nominal[j]:
                keys.append(values[v])
            elif v == len(table) - 1:
                keys.append(np.inf)
            elif branch[v] != branch[v + 1]:
                middle = values[v] / 2 + values[v + 1] / 2
                keys.append(middle if values[v] <= middle < values[v + 1] else values[v])
            else:
                continue
            key_branches.append(branch[v])
            nodes[-1] += 1
        sizes, v = np.zeros(branches), 0
        for row in order[j]:
            goes[row] = -1
            if not np.isnan(columns[j, row]):
                v += columns[j, row] != values[v]
                goes[row] = branch[v]
                sizes[branch[v]] += weight[row]
        for a in range(p):
            gains[a] = max(gains[a], 0.0) + inherited[a] / 4
        parts = _divide(order, weight, goes, sizes, least_piece)
        while parts:
            order, weights = parts.pop()
            stack.append((order, weights, gains, len(nodes) // 3 - 1, depth + 1))
    return np.array(nodes), np.array(class_counts), np.array(keys), np.array(key_branches)
