"""Near-copies that differ a little in every measurement, found by their nearest neighbours."""

from collections.abc import Iterator

import numpy as np

from metaselect.evaluation.structure.cells import AGREEMENT, MAX_COLUMNS, Cells, Related, at_most
from metaselect.numerics.distances import squared_distances

FEWEST_COLUMNS, FEWEST_VALUES = 3, 20
PROBES, SEARCHED = 150, 10_000  # Rows whose neighbours are found, and rows that may be those.
OUTSIDE_NEIGHBOUR = 32  # The neighbour that is taken to lie outside a row's clump.
# In a smooth density of any dimension, the log distance grows about three times as much from the
# first neighbour to the 32nd as from there to the 128th.
MIN_GAP_RATIO = 7
MAX_RADIUS_RATIO = 0.5  # Of the distance to the neighbour beyond the clump.
CLUMPED_SHARE, LARGEST_SHARE = 0.3, 0.2  # Of the rows: in clumps, and at most in one.
TREES, LEAF = 5, 256

Knots = dict[int, np.ndarray]  # Some quantiles of each column that holds a measurement.


def find(cells: Cells, distinct: np.ndarray, random: np.random.Generator) -> Related | None:
    """Group the rows that lie in tight clumps, if many do and their classes agree."""
    knots, rows = _knots(cells, at_most(1000, distinct, random), random), distinct
    if len(knots) < FEWEST_COLUMNS:
        return None
    # One region of the space keeps its rows' neighbours, which a random sample would lose.
    for j in np.resize(list(knots), max(int(np.ceil(np.log2(len(rows) / SEARCHED))), 0)):
        rows = rows[np.argpartition(cells.values[j, rows], len(rows) // 2)[len(rows) // 2 :]]
    probes = at_most(PROBES, np.arange(len(rows)), random)
    points, beyond = _points(cells, knots, rows), min(OUTSIDE_NEIGHBOUR, len(rows) // 8)
    # The floor is what float32 can still tell from 0.
    distances = np.maximum(squared_distances(points[probes], points), 1e-5)
    distances[np.arange(len(probes)), probes] = np.inf
    ranked = np.sort(np.partition(distances, 4 * beyond, axis=1)[:, : 4 * beyond + 1], axis=1)
    near, outside, far = ranked[:, [0, beyond, -1]].T
    clumped = (np.log(outside / near) > MIN_GAP_RATIO * np.log(far / outside)) & (
        near < MAX_RADIUS_RATIO**2 * outside
    )
    pairs = rows[probes][clumped], rows[distances.argmin(axis=1)][clumped]
    if clumped.mean() < CLUMPED_SHARE or cells.class_agreement(*pairs) < AGREEMENT:
        return None
    radius = np.median(np.sqrt(near * outside)[clumped])
    groups = _linked(_points(cells, knots, np.arange(len(cells.y))), radius, random)
    return Related(groups) if np.bincount(groups).max() < LARGEST_SHARE * len(groups) else None


def _knots(cells: Cells, rows: np.ndarray, random: np.random.Generator) -> Knots:
    knots = {}
    for j in at_most(2 * MAX_COLUMNS, np.flatnonzero(cells.numeric & ~cells.dates), random):
        known = np.sort(cells.values[j, rows])
        known = known[np.isfinite(known)]
        if np.count_nonzero(np.diff(known)) >= FEWEST_VALUES:
            knots[j] = known[np.linspace(0, len(known) - 1, 9).astype(np.int64)]
    return knots


def _points(cells: Cells, knots: Knots, rows: np.ndarray) -> np.ndarray:
    """Return the rows scaled, with each column's tails drawn in so that skew makes no clump."""
    points = np.empty((len(rows), len(knots)), np.float32)
    for place, (j, own) in enumerate(knots.items()):
        values = cells.values[j, rows]
        # A dense stretch is not blown up, or noise around a common value would look large.
        places = np.r_[0, np.minimum(np.diff(own) / (own[-1] / 4 - own[0] / 4), 1 / 8).cumsum()]
        points[:, place] = np.interp(np.where(np.isinf(values), own[4], values), own, 2 * places)
    return points


def _linked(points: np.ndarray, radius: float, random: np.random.Generator) -> np.ndarray:
    """Return the connected components of rows within a squared distance of `radius`."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    n, links = len(points), []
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
    """Return the leaves of a random projection tree, in which near rows mostly stay together.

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
