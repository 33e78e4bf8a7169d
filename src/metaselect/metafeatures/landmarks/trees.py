"""Fit stumps, a pruned tree and forests, and learners on the attributes that the tree picks."""

from typing import NamedTuple

import numpy as np

from metaselect.metafeatures.landmarks.growing import cross_predict
from metaselect.metafeatures.landmarks.sample import Sample
from metaselect.metafeatures.measure import shared

# Trees that vote on each row: fewer where rows are many, since more rows average out the noise.
VOTES = (24, 60)
VOTES_BY_ROWS = 25_000
TREE_DEPTH = 32  # Sparse attributes peel off a few rows at a time, at the cost of a full scan each.


class TreeResults(NamedTuple):
    """This holds the held-out probabilities of some trees, and each attribute's gain in them."""

    probabilities: np.ndarray
    importance: np.ndarray  # Each attribute's Gini gain, with a row per fold.


def stump(sample: Sample) -> np.ndarray:
    """Return the held-out probabilities of a stump on the best attribute."""
    return _grow(sample, sample.bins, sample.fold[None], max_depth=1).probabilities


def random_stump(sample: Sample) -> np.ndarray:
    """Return the held-out probabilities of a stump on an attribute drawn afresh for each fold."""
    return _grow(sample, sample.bins, sample.fold[None], tries=1, max_depth=1).probabilities


def worst_stump(sample: Sample) -> np.ndarray:
    """Return the probabilities of a stump on the attribute that each fold's tree uses least."""
    worst = _tree(sample).importance.argmin(axis=1)[sample.fold]
    probabilities = np.empty((sample.n, sample.k))
    for j in np.unique(worst):
        grown = _grow(sample, sample.bins[[j]], sample.fold[None], max_depth=1)
        probabilities[worst == j] = grown.probabilities[worst == j]
    return probabilities


def elite_neighbour(sample: Sample) -> np.ndarray:
    """Return the nearest row's class on the attribute that matters most to each fold's tree."""
    probabilities = np.empty((sample.n, sample.k))
    for fold, j in enumerate(_tree(sample).importance.argmax(axis=1)):
        held = sample.fold == fold
        values, first = np.unique(sample.X[~held, j], return_index=True)
        nearest = np.searchsorted((values[1:] + values[:-1]) / 2, sample.X[held, j])
        probabilities[held] = sample.onehot[~held][first[nearest]]
    return probabilities


def pruned_tree(sample: Sample) -> np.ndarray:
    """Return the held-out probabilities of a tree with pessimistic pruning."""
    return _tree(sample).probabilities


def forest(sample: Sample) -> np.ndarray:
    """Return the held-out probabilities of a random forest."""
    # Two thirds of the rows is about what a bootstrap sample holds.
    folds = sample.folds(3, _votes(sample))
    return _grow(sample, sample.bins, folds, tries=int(sample.p**0.5)).probabilities


def extra_trees(sample: Sample) -> np.ndarray:
    """Return the held-out probabilities of extremely randomised trees."""
    folds = sample.folds(5, _votes(sample))
    return _grow(sample, sample.X.T, folds, tries=int(sample.p**0.5), at_random=True).probabilities


def _votes(sample: Sample) -> int:
    return int(np.clip(VOTES_BY_ROWS // sample.n, *VOTES))


@shared
def _tree(sample: Sample) -> TreeResults:
    return _grow(sample, sample.bins, sample.fold[None], max_depth=TREE_DEPTH, pruned=True)


def _grow(
    sample: Sample,
    values: np.ndarray,
    folds: np.ndarray,
    tries: int | None = None,
    max_depth: int = -1,
    at_random: bool = False,
    pruned: bool = False,
) -> TreeResults:
    votes, importance = np.zeros((sample.n, sample.k)), np.zeros((folds.max() + 1, len(values)))
    values = np.ascontiguousarray(values, np.float32)
    options = (tries or len(values), max_depth, at_random, pruned)
    seed = int(sample.table.random().integers(2**31))
    cross_predict(values, sample.y, folds, *options, seed, votes, importance)
    return TreeResults(votes / len(folds), importance)
