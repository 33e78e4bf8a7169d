"""Stratified samples of rows, which keep every class."""

import numpy as np

from metaselect.numerics.dependence import INDEPENDENT, Dependence

Random = np.random.Generator | np.random.RandomState

FEWEST_GROUPS = 50  # Where a sample of whole groups would hold fewer, all groups are thinned.


def stratified_sample(
    y: np.ndarray, size: int | None, seed: int, dependence: Dependence = INDEPENDENT
) -> np.ndarray:
    """Return the sorted positions of `size` rows, drawn in the classes' shares.

    Two rows of each class are taken first.

    Groups are taken whole, which may give a few rows less. Rows in time order are thinned evenly.
    """
    if size is None or len(y) <= size:
        return np.arange(len(y))
    random, groups = np.random.default_rng(seed), dependence.groups
    if groups is not None:
        queue = _queue(rarest_classes(y, groups), random)
        taken = queue[np.cumsum(np.bincount(groups)[queue]) <= size]
        rows = np.flatnonzero(np.isin(groups, taken))
        if len(taken) >= FEWEST_GROUPS and 2 * len(rows) > size:
            return rows
    return np.sort(_queue(y, random)[:size])


def weighted_resample(weights: np.ndarray, random: Random, size: int | None = None) -> np.ndarray:
    """Return `size` sorted positions, in which each row occurs in proportion to its weight.

    The draw is systematic, so a row's count is its expected count rounded up or down.
    """
    size, shuffled = size or len(weights), random.permutation(len(weights))
    ends = np.cumsum(weights[shuffled])
    points = (random.random() + np.arange(size)) * ends[-1] / size
    return np.sort(shuffled[np.searchsorted(ends[:-1], points, "right")])


def relative_weights(weights: np.ndarray | None) -> np.ndarray | None:
    """Return positive weights scaled to a mean of 1, or None if they are all the same."""
    if weights is None:
        return None
    # Single precision, so that the rounding errors of another unit do not change a model.
    ratios = (weights / weights.max()).clip(1e-30).astype(np.float32).astype(np.float64)
    return ratios / ratios.mean() if np.ptp(ratios) else None


def as_weighted(count: int, weights: np.ndarray | None) -> np.ndarray:
    """Return the positions of rows whose quantiles are the weighted ones, or of all the rows."""
    return (
        np.arange(count)
        if weights is None
        else weighted_resample(weights, np.random.default_rng(0))
    )


def training_sample(y: np.ndarray, limit: int, random: Random) -> np.ndarray:
    """Return about `limit` rows in the classes' shares, but enough of a rare one to learn."""
    if len(y) <= limit:
        return np.arange(len(y))
    counts = np.bincount(y)
    quotas = np.maximum(counts * limit // len(y), max(limit // (10 * len(counts)), 1))
    return np.flatnonzero(draw(y, quotas, random))


def draw(y: np.ndarray, quotas: np.ndarray, random: Random) -> np.ndarray:
    """Return a mask of so many random rows of each class."""
    rows, places = by_class(y, np.argsort(random.random(len(y)), kind="stable"))
    drawn = np.empty(len(y), dtype=bool)
    drawn[rows] = places < quotas[y[rows]]
    return drawn


def by_class(y: np.ndarray, shuffled: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the shuffled rows, class after class, and the place of each within its class."""
    rows, counts = shuffled[np.argsort(y[shuffled], kind="stable")], np.bincount(y)
    return rows, np.arange(len(y)) - (np.cumsum(counts) - counts)[y[rows]]


def rarest_classes(y: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Return a stratum for each group: the rank, by size, of the rarest class that it holds."""
    ranks = np.argsort(np.argsort(np.bincount(y), kind="stable"))
    strata = np.full(groups.max() + 1, len(ranks))
    np.minimum.at(strata, groups, ranks[y])
    return strata


def _queue(y: np.ndarray, random: Random) -> np.ndarray:
    """Return all rows, in an order of which every beginning is a stratified sample."""
    rows, places = by_class(y, random.permutation(len(y)))
    turns = np.where(places < 2, places - 2, (places + 0.5) / np.bincount(y)[y[rows]])
    return rows[np.argsort(turns, kind="stable")]
