"""Reading the trees in the text of a LightGBM model."""

import re
from typing import Any

import numpy as np

from metaselect.classifiers.tree_scoring.scorer import (
    Leaves,
    Splits,
    TreeScorer,
    require,
    starts_of,
    within,
)

ZERO = 1e-35  # LightGBM reads a value that is no larger than this as 0.
# The bits of a split's `decision_type`.
CATEGORICAL, GAPS_LEFT, ZERO_IS_GAP, HAS_GAPS = 1, 2, 4, 8


def lightgbm_scorer(model: str) -> TreeScorer:
    """Return a scorer that gives the raw scores that LightGBM would."""
    text = model.partition("\nend of trees")[0]
    width = int(_read(text, "max_feature_idx")[0]) + 1
    base = np.zeros(_read(text, "num_tree_per_iteration")[0])
    leaves = _leaves(text, width)
    return TreeScorer(_splits(text, np.diff(leaves.starts) - 1), leaves, base, width, ZERO)


def _read(text: str, key: str, dtype: Any = np.int64) -> np.ndarray:
    """Return the numbers that all the trees have under a key."""
    return np.array(" ".join(re.findall(f"\n{key}=(.*)", text)).split(), dtype)


def _leaves(text: str, width: int) -> Leaves:
    sizes, value = _read(text, "num_leaves"), _read(text, "leaf_value", float)
    require(within(sizes - 1, len(value)), sizes.sum() == len(value))
    starts, terms = starts_of(sizes), _read(text, "num_features")
    if not len(terms):
        return Leaves(starts, value)
    intercept, feature = _read(text, "leaf_const", float), _read(text, "leaf_features")
    require(len(terms) == len(intercept) == len(value), within(terms, width + 1))
    require(within(feature, width))
    # With as many terms in every leaf of a tree, the processor can foresee where their loop ends.
    is_used = np.arange(terms.max()) < terms[:, None]
    features, slopes = np.full(is_used.shape, width, np.uint32), np.zeros(is_used.shape)
    features[is_used], slopes[is_used] = feature, _read(text, "leaf_coeff", float)
    most = np.maximum.reduceat(terms, starts[:-1])
    return Leaves(starts, value, intercept, most, features, slopes)


def _splits(text: str, sizes: np.ndarray) -> Splits:
    tree = np.repeat(np.arange(len(sizes)), sizes)
    first = starts_of(sizes)[tree]
    kind, threshold = _read(text, "decision_type"), _read(text, "threshold", float)
    require(not (kind & ZERO_IS_GAP).any())
    is_nominal = (kind & CATEGORICAL).astype(bool)
    return Splits(
        tree=tree,
        feature=_read(text, "split_feature"),
        source=_divided_leaves(_read(text, "left_child"), first),
        target=np.arange(len(tree)) - first + 1,
        threshold=_round_down(threshold),
        # Where training had no gaps, a gap is read as 0.
        gaps_left=np.where(kind & HAS_GAPS, kind & GAPS_LEFT, threshold >= 0).astype(bool),
        is_nominal=is_nominal,
        left_codes=_left_codes(text, tree[is_nominal], threshold[is_nominal].astype(np.int64)),
    )


def _divided_leaves(left_child: np.ndarray, first: np.ndarray) -> np.ndarray:
    """Return the leaf that each split divided, whose number passes down to the left.

    A child is a later split of its tree, which starts at `first`, or the complement of a leaf.
    """
    require(((left_child < 0) | (first + left_child > np.arange(len(first)))).all())
    link = np.where(left_child < 0, left_child, first + left_child)
    while (inner := link >= 0).any():
        link[inner] = link[link[inner]]
    return ~link


def _left_codes(text: str, tree: np.ndarray, number: np.ndarray) -> np.ndarray:
    """Return a mask of the codes that go left, for splits given by their tree and number in it."""
    counts, bounds = _read(text, "num_cat"), _read(text, "cat_boundaries")
    # Each tree that has such splits lists where their words of 32 bits start, and where they end.
    place = starts_of(counts + (counts > 0))[tree] + number
    lengths = bounds[place + 1] - bounds[place]
    words = np.zeros((len(tree), lengths.max(initial=0)), "<u4")
    words[np.arange(words.shape[1]) < lengths[:, None]] = _read(text, "cat_threshold")
    return np.unpackbits(words.view(np.uint8), axis=1, bitorder="little").astype(bool)


def _round_down(thresholds: np.ndarray) -> np.ndarray:
    """Return single-precision thresholds that part single-precision values as the given ones do."""
    with np.errstate(over="ignore"):
        near = thresholds.astype(np.float32)
        return np.where(near > thresholds, np.nextafter(near, np.float32(-np.inf)), near)
