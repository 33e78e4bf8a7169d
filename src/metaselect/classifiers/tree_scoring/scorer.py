"""Scoring many rows with an ensemble of trees, in loops that the compiler turns into vector code.

Walking a tree costs a mispredicted branch at most nodes. Here a block of rows starts in leaf 0,
and meets the splits in the order in which they were grown, each of which moves some rows of one
leaf to a new one. Values are replaced by their bins, so that one instruction tests 32 rows.
"""

from typing import Any, NamedTuple

import numpy as np

from metaselect.numerics.jit import njit

BLOCK_ROWS = 2048


class Splits(NamedTuple):
    """The splits of all the trees, in order. Each sends some rows of a leaf to a new leaf."""

    tree: np.ndarray
    feature: np.ndarray
    source: np.ndarray  # The leaf that is divided, which keeps the rows that go left.
    target: np.ndarray
    threshold: np.ndarray  # In single precision. A greater number goes right.
    gaps_left: np.ndarray
    is_nominal: np.ndarray
    left_codes: np.ndarray  # A mask, with a row for each nominal split. All else goes right.


class Leaves(NamedTuple):
    """A leaf has a value. A linear one uses that only for a row that lacks one of its features."""

    starts: np.ndarray  # Of each tree's leaves, and the end of the last one's.
    value: np.ndarray
    intercept: np.ndarray = np.zeros(0)  # This and the rest are empty unless leaves are linear.
    terms: np.ndarray = np.zeros(0, np.int64)  # The most that a leaf of each tree has.
    feature: np.ndarray = np.zeros((0, 0), np.uint32)  # By leaf and term.
    slope: np.ndarray = np.zeros((0, 0))  # A spare term has 0, and a feature beyond the last.


class Bins(NamedTuple):
    """A value's bin is the number of its feature's edges that lie below it."""

    starts: np.ndarray  # Of each feature's edges, and the end of the last one's.
    edges: np.ndarray
    gap: Any  # The bin of a gap, which is the greatest number of the bins' type.


class Moves(NamedTuple):
    """A move sends the rows of a leaf to another, if their bins of a feature lie in a range.

    A split of a number is one move, and a split of categories is one for each run of codes.
    """

    starts: np.ndarray  # Of each tree's moves, and the end of the last one's.
    feature: np.ndarray
    low: np.ndarray
    high: np.ndarray
    source: np.ndarray
    target: np.ndarray


class TreeScorer:
    """Adds up the leaves that each row reaches, in the precision of their values.

    The trees take turns over the outputs, which start from `base`. Rows have `width` features, and
    a value that is no larger than `zero` is read as 0.
    """

    def __init__(
        self, splits: Splits, leaves: Leaves, base: np.ndarray, width: int, zero: float = 0.0
    ) -> None:
        sizes = np.diff(leaves.starts)
        require(
            len(base) > 0,
            (sizes > 0).all() and leaves.starts[-1] == len(leaves.value),
            within(splits.feature, width) and within(splits.target, sizes[splits.tree]),
        )
        self._bins, self._moves = _as_moves(splits, len(sizes), width)
        self._leaves, self._base, self._width, self._zero = leaves, base, width, np.float32(zero)

    def scores(self, matrix: np.ndarray) -> np.ndarray:
        """Return a score for each row, or a row of scores if there are several outputs."""
        if matrix.shape[1:] != (self._width,):
            raise ValueError(f"The trees take {self._width} columns, not {matrix.shape[1:]}.")
        matrix = np.require(matrix, np.float32, ["C", "W"])
        totals = np.repeat(self._base[:, None], len(matrix), axis=1)
        _add_scores(matrix, self._zero, self._bins, self._moves, self._leaves, totals)
        return totals[0] if len(totals) == 1 else np.ascontiguousarray(totals.T)


def starts_of(sizes: Any) -> np.ndarray:
    """Return where consecutive runs of these sizes start, and where the last one ends."""
    return np.r_[0, np.cumsum(sizes, dtype=np.int64)]


def within(indices: np.ndarray, end: Any) -> bool:
    """Return whether every index is at least 0 and below `end`."""
    return bool(((indices >= 0) & (indices < end)).all())


def require(*conditions: Any) -> None:
    """Refuse a damaged model, since compiled code trusts its indices."""
    if not all(conditions):
        raise ValueError("The trees of this model are not of a kind that metaselect grows.")


def _as_moves(splits: Splits, trees: int, width: int) -> tuple[Bins, Moves]:
    edges, low = [], np.zeros(len(splits.tree), np.int64)
    for column in range(width):
        own = np.flatnonzero(splits.feature == column)
        if splits.is_nominal[own].any():
            edges.append(np.arange(splits.left_codes.shape[1] + 1, dtype=np.float32) - 0.5)
        else:
            edges.append(np.unique(splits.threshold[own]))
            low[own] = edges[-1].searchsorted(splits.threshold[own]) + 1
    counts = [len(each) for each in edges]
    dtype = np.min_scalar_type(max(max(counts) + 1, splits.target.max(initial=0)))
    gap = np.iinfo(dtype).max

    numeric, nominal = np.flatnonzero(~splits.is_nominal), np.flatnonzero(splits.is_nominal)
    runs, run_low, run_high = _runs_to_the_right(splits.left_codes, gap)
    split, low = np.r_[numeric, nominal[runs]], np.r_[low[numeric], run_low]
    high = np.r_[np.where(splits.gaps_left[numeric], gap - 1, gap), run_high]
    order = np.argsort(split, kind="stable")
    split = split[order]
    narrow = low[order], high[order], splits.source[split], splits.target[split]
    moves = Moves(
        starts_of(np.bincount(splits.tree[split], minlength=trees)),
        splits.feature[split].astype(np.uint32),
        *(each.astype(dtype) for each in narrow),
    )
    return Bins(starts_of(counts), np.concatenate(edges), dtype.type(gap)), moves


def _runs_to_the_right(left_codes: np.ndarray, gap: int) -> tuple[np.ndarray, ...]:
    """Return each run of bins that goes right, as its split, its lowest bin and its highest."""
    # Code c is in bin c + 1. The bins on either side of the listed codes go right, as gaps do.
    goes_right = np.pad(~left_codes, ((0, 0), (1, 1)), constant_values=True)
    changes = np.diff(goes_right.astype(np.int8), prepend=0, append=0)
    (split, low), end = np.nonzero(changes > 0), np.nonzero(changes < 0)[1]
    return split, low, np.where(end == goes_right.shape[1], gap, end - 1)


@njit(cache=True, nogil=True)
def _add_scores(
    matrix: np.ndarray, zero: float, bins: Bins, moves: Moves, leaves: Leaves, totals: np.ndarray
) -> None:
    width = matrix.shape[1]
    # Rows of a power of two in length would compete for the same places in the processor's cache.
    binned = np.zeros((width, BLOCK_ROWS + 64), moves.low.dtype)
    columns = np.zeros((width + 1, BLOCK_ROWS + 16), np.float32)
    for start in range(0, len(matrix), BLOCK_ROWS):
        block = matrix[start : start + BLOCK_ROWS]
        for row in range(len(block)):
            for j in range(width):
                columns[j, row] = 0 if abs(block[row, j]) <= zero else block[row, j]
        for j in range(width):
            edges = bins.edges[bins.starts[j] : bins.starts[j + 1]]
            _bin(columns[j][: len(block)], edges, bins.gap, binned[j])
        leaf = np.zeros(len(block), moves.low.dtype)
        for tree in range(len(leaves.starts) - 1):
            _find_leaves(binned, moves, tree, leaf)
            _add_leaves(columns, leaf, leaves, tree, totals[tree % len(totals)][start:])


@njit(cache=True)
def _bin(values: np.ndarray, edges: np.ndarray, gap: Any, bins: np.ndarray) -> None:
    below = np.zeros(len(values), np.int32)
    for edge in edges:
        for row in range(len(values)):
            below[row] += values[row] > edge
    for row in range(len(values)):
        bins[row] = gap if np.isnan(values[row]) else below[row]


@njit(cache=True)
def _find_leaves(binned: np.ndarray, moves: Moves, tree: int, leaf: np.ndarray) -> None:
    starts, features, lows, highs, sources, targets = moves
    for row in range(len(leaf)):
        leaf[row] = 0
    for move in range(starts[tree], starts[tree + 1]):
        j, low, high = features[move], lows[move], highs[move]
        source, target = sources[move], targets[move]
        for row in range(len(leaf)):
            is_moved = (leaf[row] == source) & (low <= binned[j, row]) & (binned[j, row] <= high)
            leaf[row] = target if is_moved else leaf[row]


@njit(cache=True)
def _add_leaves(
    columns: np.ndarray, leaf: np.ndarray, leaves: Leaves, tree: int, total: np.ndarray
) -> None:
    starts, values, intercepts, terms, features, slopes = leaves
    own = slice(starts[tree], starts[tree + 1])
    values = values[own]
    if not len(intercepts):
        for row in range(len(leaf)):
            total[row] += values[leaf[row]]
        return
    intercepts, features, slopes = intercepts[own], features[own], slopes[own]
    for row in range(len(leaf)):
        at = leaf[row]
        line = intercepts[at]
        for term in range(terms[tree]):
            line += slopes[at, term] * columns[features[at, term], row]
        total[row] += values[at] if np.isnan(line) else line
