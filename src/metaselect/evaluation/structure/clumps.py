"""Near-copies that differ a little in every measurement, found by their nearest neighbours."""

from collections.abc import Iterator
from typing import Self

import numpy as np

from metaselect.evaluation.structure.cells import AGREEMENT, MAX_COLUMNS, Cells, at_most, is_sorted
from metaselect.numerics.distances import squared_distances

FEWEST_COLUMNS, FEWEST_VALUES = 3, 20
PROBES, SEARCHED = 150, 10_000  # Rows whose neighbours are found, and rows that may be those.
BEYOND = 32  # The neighbour that is taken to lie outside a row's clump.
# In a smooth density of any dimension, the log distance grows about three times as much from the
# first neighbour to the 32nd as from there to the 128th.
GAP = 7
NEAR = 0.5  # Of the distance to the neighbour beyond the clump.
CLUMPED_SHARE, LARGEST_SHARE = 0.3, 0.2  # Of the rows: in clumps, and at most in one.
TREES, LEAF = 3, 256
NEARBY, NEARBY_SHARE = 20, 0.6  # In runs, so many rows have their neighbour so few lines away.
RUNS, SHORTEST_RUN = 30, 8
MOST_OF_A_CLASS = 1 / 3  # Longer runs would leave too little of their class to learn from.


class Neighbours:
    """The nearest neighbours of some rows, by the columns that hold measurements."""

    def __init__(self, cells: Cells, knots: dict[int, np.ndarray], rows: np.ndarray) -> None:
        self.cells, self.knots = cells, knots
        # One region of the space keeps its rows' neighbours, which a random sample would lose.
        for j in np.resize(list(knots), max(int(np.ceil(np.log2(len(rows) / SEARCHED))), 0)):
            rows = rows[np.argpartition(cells.values[j, rows], len(rows) // 2)[len(rows) // 2 :]]
        probes = at_most(PROBES, np.arange(len(rows)), np.random.default_rng(0))
        points, beyond = self._points(rows), min(BEYOND, len(rows) // 8)
        # The floor is what float32 can still tell from 0.
        distances = np.maximum(squared_distances(points[probes], points), 1e-5)
        distances[np.arange(len(probes)), probes] = np.inf
        self.rows, self.nearest = rows[probes], rows[distances.argmin(axis=1)]
        ranked = np.sort(np.partition(distances, 4 * beyond, axis=1)[:, : 4 * beyond + 1], axis=1)
        self.near, self.outside, self.far = ranked[:, [0, beyond, -1]].T

    @classmethod
    def among(cls, cells: Cells, rows: np.ndarray, random: np.random.Generator) -> Self | None:
        """None for a table with too few measurements."""
        knots, sample = {}, at_most(1000, rows, random)
        for j in at_most(2 * MAX_COLUMNS, np.flatnonzero(cells.numeric & ~cells.dates), random):
            known = np.sort(cells.values[j, sample])
            known = known[np.isfinite(known)]
            if np.count_nonzero(np.diff(known)) >= FEWEST_VALUES:
                knots[j] = known[np.linspace(0, len(known) - 1, 9).astype(np.int64)]
        return cls(cells, knots, rows) if len(knots) >= FEWEST_COLUMNS else None

    def clumps(self, random: np.random.Generator) -> np.ndarray | None:
        """A group per row, where many rows have a neighbour that is oddly near."""
        near, outside = self.near, self.outside
        has_gap = np.log(outside / near) > GAP * np.log(self.far / outside)
        clumped = has_gap & (near < NEAR**2 * outside)
        if not self._are_many_and_agree(clumped, CLUMPED_SHARE):
            return None
        radius = np.median(np.sqrt(near * outside)[clumped])
        groups = _linked(self._points(np.arange(len(self.cells.y))), radius, random)
        return groups if np.bincount(groups).max() < LARGEST_SHARE * len(groups) else None

    def runs(self) -> np.ndarray | None:
        """A group per row, where near rows follow each other: runs that end at the large steps."""
        y, n = self.cells.y, len(self.cells.y)
        # In a file that is sorted by class, a small class is always nearby.
        reach = np.minimum(NEARBY, np.bincount(y)[y[self.rows]] / 8)
        if not self._are_many_and_agree(abs(self.rows - self.nearest) <= reach, NEARBY_SHARE):
            return None
        if any(is_sorted(self.cells.values[j]) for j in self.knots):
            return None
        steps, ends = _steps(self._points(np.arange(n))), [0]
        length = max(n // RUNS, SHORTEST_RUN)
        while (start := ends[-1] + length // 2) + length < n:
            ends.append(start + int(steps[start : start + length].argmax()))
        groups = np.searchsorted(ends[1:], np.arange(n))
        return groups if self.cells.share_of_class(groups) < MOST_OF_A_CLASS else None

    def _are_many_and_agree(self, probes: np.ndarray, share: float) -> bool:
        agreement = self.cells.class_agreement(self.rows[probes], self.nearest[probes])
        return probes.mean() >= share and agreement >= AGREEMENT

    def _points(self, rows: np.ndarray) -> np.ndarray:
        """The rows with each value as its rough quantile, so that skew makes no clump."""
        points = np.empty((len(rows), len(self.knots)), np.float32)
        for place, (j, knots) in enumerate(self.knots.items()):
            values = self.cells.values[j, rows]
            quantiles = np.interp(values, knots, np.linspace(-1, 1, len(knots)))
            points[:, place] = np.where(np.isinf(values), 0, quantiles)
        return points


def _steps(points: np.ndarray) -> np.ndarray:
    """The squared distance from each row to the next."""
    return np.square(np.diff(points, axis=0)).sum(axis=1)


def _linked(points: np.ndarray, radius: float, random: np.random.Generator) -> np.ndarray:
    """The connected components of the rows within a squared distance of `radius` of another."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    n = len(points)
    following = np.flatnonzero(_steps(points) < radius)
    links = [np.array([following, following + 1])]
    for _ in range(TREES):
        for leaf in _leaves(points, np.arange(n), random):
            first = (squared_distances(points[leaf], points[leaf]) <= radius).argmax(axis=1)
            links.append(np.array([leaf, leaf[first]]))
    ends = np.concatenate(links, axis=1)
    graph = coo_array((np.ones(ends.shape[1], bool), tuple(ends)), shape=(n, n))
    return connected_components(graph, directed=False)[1]


def _leaves(
    points: np.ndarray, rows: np.ndarray, random: np.random.Generator
) -> Iterator[np.ndarray]:
    """The leaves of a random projection tree, in which near rows mostly stay together.

    References
    ----------
    Dasgupta and Freund (2008). Random projection trees and low dimensional manifolds. STOC.
    """
    if len(rows) <= LEAF:
        yield rows
        return
    along = points.take(rows, axis=0) @ random.standard_normal(points.shape[1], np.float32)
    for half in np.array_split(rows[np.argpartition(along, len(rows) // 2)], 2):
        yield from _leaves(points, half, random)
