"""Scoring many rows with LightGBM's trees, in loops that the compiler turns into vector code.

Walking a tree costs a mispredicted branch at most nodes. Here a block of rows starts in leaf 0,
and meets the splits in the order in which they were grown: split k moves some rows of one leaf to
the new leaf k + 1. Values are replaced by their bins, so that an instruction tests 32 rows.
"""

import re
from typing import Any, NamedTuple

import numpy as np

from metaselect.numerics.jit import njit

BLOCK_ROWS = 2048
ZERO = np.float32(1e-35)  # LightGBM reads a value that is no larger than this as 0.
# The bits of a split's `decision_type`.
CATEGORICAL, GAPS_LEFT, ZERO_IS_GAP, HAS_GAPS = 1, 2, 4, 8


class Bins(NamedTuple):
    """A value's bin is the number of its feature's edges below it. A gap is in the last of all."""

    starts: np.ndarray  # Of each feature's edges, and the end of the last one's.
    edges: np.ndarray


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


class Leaves(NamedTuple):
    """A leaf has a value. A linear one uses that only for a row that lacks one of its features."""

    starts: np.ndarray  # Of each tree's leaves, and the end of the last one's.
    value: np.ndarray
    intercept: np.ndarray  # This and the rest are empty unless the leaves are linear.
    terms: np.ndarray  # The most that a leaf of each tree has.
    feature: np.ndarray  # By leaf and term. A spare term reads a last column of zeros.
    slope: np.ndarray


class TreeScorer:
    """Gives the raw scores that LightGBM would, from the text of its model."""

    def __init__(self, model: str) -> None:
        text = _ModelText(model)
        self._width = int(text.read("max_feature_idx")[0]) + 1
        self._outputs = int(text.read("num_tree_per_iteration")[0])
        self._leaves = _read_leaves(text, self._width)
        self._bins, self._moves = _read_splits(text, self._width)
        _require(self._outputs > 0)

    def scores(self, matrix: np.ndarray) -> np.ndarray:
        """Return a score for each row, or a row of scores if there are more than two classes."""
        if matrix.shape[1:] != (self._width,):
            raise ValueError(f"The trees take {self._width} columns, not {matrix.shape[1:]}.")
        matrix = np.require(matrix, np.float32, ["C", "W"])
        totals = np.zeros((self._outputs, len(matrix)))
        gap = np.array([-1]).astype(self._moves.low.dtype)[0]
        _add_scores(matrix, self._bins, gap, self._moves, self._leaves, totals)
        return totals[0] if self._outputs == 1 else np.ascontiguousarray(totals.T)


class _ModelText:
    def __init__(self, model: str) -> None:
        self._text = model.partition("\nend of trees")[0]

    def read(self, key: str, dtype: Any = np.int64) -> np.ndarray:
        """Return the numbers that all the trees have under a key."""
        return np.array(" ".join(re.findall(f"\n{key}=(.*)", self._text)).split(), dtype)


def _read_leaves(text: _ModelText, width: int) -> Leaves:
    sizes, terms = text.read("num_leaves"), text.read("num_features")
    value, intercept, slope = (
        text.read(f"leaf_{key}", float) for key in ("value", "const", "coeff")
    )
    feature = text.read("leaf_features")
    _require(
        (sizes > 0).all() and (sizes <= len(value)).all() and sizes.sum() == len(value),
        len(terms) == len(intercept) and len(terms) in (0, len(value)),
        _within(terms, len(slope) + 1) and terms.sum() == len(slope) == len(feature),
        _within(feature, width),
    )
    # With as many terms in every leaf of a tree, the processor can foresee where their loop ends.
    is_used, starts = np.arange(terms.max(initial=0)) < terms[:, None], _starts(sizes)
    features, slopes = np.full(is_used.shape, width, np.uint32), np.zeros(is_used.shape)
    features[is_used], slopes[is_used] = feature, slope
    most = np.maximum.reduceat(terms, starts[:-1]) if len(terms) else terms
    return Leaves(starts, value, intercept, most, features, slopes)


def _read_splits(text: _ModelText, width: int) -> tuple[Bins, Moves]:
    sizes = text.read("num_leaves") - 1
    feature, kind = text.read("split_feature"), text.read("decision_type")
    threshold = text.read("threshold", float)
    _require(_within(feature, width), not (kind & ZERO_IS_GAP).any())
    tree = np.repeat(np.arange(len(sizes)), sizes)
    first = _starts(sizes)[tree]
    source, target = _split_leaves(text.read("left_child"), first), np.arange(len(tree)) - first + 1

    nominal, numeric = np.flatnonzero(kind & CATEGORICAL), np.flatnonzero(~kind & CATEGORICAL)
    goes_left = _left_codes(text, tree[nominal], threshold[nominal].astype(np.int64))
    edge, edges, low = _round_down(threshold), [], np.zeros(len(tree), np.int64)
    for column in range(width):
        own = np.flatnonzero(feature == column)
        if (kind[own] & CATEGORICAL).any():
            edges.append(np.arange(goes_left.shape[1] + 1, dtype=np.float32) - 0.5)
        else:
            edges.append(np.unique(edge[own]))
            low[own] = edges[-1].searchsorted(edge[own]) + 1
    counts = np.array([len(each) for each in edges])
    dtype = np.min_scalar_type(max(counts.max() + 1, sizes.max(initial=0)))
    gap = np.iinfo(dtype).max

    # Where training had no gaps, a gap is read as 0.
    gaps_left = np.where(kind & HAS_GAPS, kind & GAPS_LEFT, threshold >= 0).astype(bool)
    runs, run_low, run_high = _runs_to_the_right(goes_left, gap)
    split = np.r_[numeric, nominal[runs]]
    order = np.argsort(split, kind="stable")
    low, high = np.r_[low[numeric], run_low], np.r_[gap - gaps_left[numeric].astype(int), run_high]
    split = split[order]
    small = (each.astype(dtype) for each in (low[order], high[order], source[split], target[split]))
    moves = Moves(_starts(np.bincount(tree[split], minlength=len(sizes))), feature[split], *small)
    return Bins(_starts(counts), np.concatenate(edges)), moves


def _split_leaves(left_child: np.ndarray, first: np.ndarray) -> np.ndarray:
    """Return the leaf that each split divided, whose number passes down to the left.

    A child is a later split of its tree, which starts at `first`, or the complement of a leaf.
    """
    _require(((left_child < 0) | (first + left_child > np.arange(len(first)))).all())
    link = np.where(left_child < 0, left_child, first + left_child)
    while (inner := link >= 0).any():
        link[inner] = link[link[inner]]
    return ~link


def _left_codes(text: _ModelText, tree: np.ndarray, number: np.ndarray) -> np.ndarray:
    """Return a mask of the codes that go left, for splits given by their tree and number in it."""
    counts, bounds = text.read("num_cat"), text.read("cat_boundaries")
    # Each tree that has such splits lists where their words of 32 bits start, and where they end.
    place = _starts(counts + (counts > 0))[tree] + number
    lengths = bounds[place + 1] - bounds[place]
    words = np.zeros((len(tree), lengths.max(initial=0)), "<u4")
    words[np.arange(words.shape[1]) < lengths[:, None]] = text.read("cat_threshold")
    return np.unpackbits(words.view(np.uint8), axis=1, bitorder="little").astype(bool)


def _runs_to_the_right(goes_left: np.ndarray, gap: int) -> tuple[np.ndarray, ...]:
    """Return each run of bins that goes right, as its split, its lowest bin and its highest."""
    # Code c is in bin c + 1. The bins on either side of the listed codes go right, as gaps do.
    goes_right = np.pad(~goes_left, ((0, 0), (1, 1)), constant_values=True)
    changes = np.diff(goes_right.astype(np.int8), prepend=0, append=0)
    (split, low), end = np.nonzero(changes > 0), np.nonzero(changes < 0)[1]
    return split, low, np.where(end == goes_right.shape[1], gap, end - 1)


def _round_down(thresholds: np.ndarray) -> np.ndarray:
    """Return single-precision thresholds that part single-precision values as the given ones do."""
    with np.errstate(over="ignore"):
        near = thresholds.astype(np.float32)
        return np.where(near > thresholds, np.nextafter(near, np.float32(-np.inf)), near)


def _starts(sizes: np.ndarray) -> np.ndarray:
    return np.r_[0, np.cumsum(sizes)]


def _within(indices: np.ndarray, end: int) -> bool:
    return bool(((indices >= 0) & (indices < end)).all())


def _require(*conditions: Any) -> None:
    """Refuse a damaged model, since compiled code trusts its indices."""
    if not all(conditions):
        raise ValueError("The trees of this model are not of a kind that metaselect grows.")


@njit(cache=True, nogil=True)
def _add_scores(
    matrix: np.ndarray, bins: Bins, gap: Any, moves: Moves, leaves: Leaves, totals: np.ndarray
) -> None:
    # Rows of a power of two in length would compete for the same places in the processor's cache.
    binned = np.zeros((matrix.shape[1], BLOCK_ROWS + 64), moves.low.dtype)
    columns = np.zeros((matrix.shape[1] + 1, BLOCK_ROWS + 16), np.float32)
    leaf = np.zeros(BLOCK_ROWS, moves.low.dtype)
    for start in range(0, len(matrix), BLOCK_ROWS):
        block = matrix[start : start + BLOCK_ROWS]
        for row in range(len(block)):
            for j in range(block.shape[1]):
                columns[j, row] = 0 if abs(block[row, j]) <= ZERO else block[row, j]
        for j in range(block.shape[1]):
            _bin(columns[j], bins.edges[bins.starts[j] : bins.starts[j + 1]], gap, binned[j])
        for tree in range(len(leaves.starts) - 1):
            _find_leaves(binned, moves, tree, leaf)
            total = totals[tree % len(totals)][start : start + BLOCK_ROWS]
            _add_leaves(columns, leaf, leaves, tree, total)


@njit(cache=True)
def _bin(values: np.ndarray, edges: np.ndarray, gap: Any, bins: np.ndarray) -> None:
    below = np.zeros(BLOCK_ROWS, np.int32)
    for edge in edges:
        for row in range(BLOCK_ROWS):
            below[row] += values[row] > edge
    for row in range(BLOCK_ROWS):
        bins[row] = gap if np.isnan(values[row]) else below[row]


@njit(cache=True)
def _find_leaves(binned: np.ndarray, moves: Moves, tree: int, leaf: np.ndarray) -> None:
    starts, features, lows, highs, sources, targets = moves
    for row in range(BLOCK_ROWS):
        leaf[row] = 0
    for move in range(starts[tree], starts[tree + 1]):
        j, low, high = np.uint64(features[move]), lows[move], highs[move]
        source, target = sources[move], targets[move]
        for row in range(BLOCK_ROWS):
            is_moved = (leaf[row] == source) & (low <= binned[j, row]) & (binned[j, row] <= high)
            leaf[row] = target if is_moved else leaf[row]


@njit(cache=True)
def _add_leaves(
    columns: np.ndarray, leaf: np.ndarray, leaves: Leaves, tree: int, total: np.ndarray
) -> None:
    starts, values, intercepts, lengths, features, slopes = leaves
    own = slice(starts[tree], starts[tree + 1])
    values = values[own]
    if not len(intercepts):
        for row in range(len(total)):
            total[row] += values[leaf[row]]
        return
    intercepts, features, slopes = intercepts[own], features[own], slopes[own]
    for row in range(len(total)):
        at = leaf[row]
        line = intercepts[at]
        for term in range(lengths[tree]):
            line += slopes[at, term] * columns[features[at, term], row]
        total[row] += values[at] if np.isnan(line) else line
