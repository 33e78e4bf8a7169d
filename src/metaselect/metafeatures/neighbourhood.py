"""Measure how the classes mingle among near neighbours.

References
----------
Ho and Basu (2002). Complexity measures of supervised classification problems. IEEE TPAMI 24.
Lorena, Garcia, Lehmann, Souto and Ho (2019). How complex is your classification problem? ACM
Computing Surveys 52.
Leyva, González and Pérez (2014). A set of complexity measures designed for applying meta-learning
to instance selection. IEEE TKDE 27. The source of LSC.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from metaselect.metafeatures import gower, raw
from metaselect.metafeatures.measure import (
    Measure,
    require,
    require_classes,
    require_variation,
    shared,
)
from metaselect.metafeatures.table import MeasuredTable

MAX_ROWS = 20_000
MAX_WORK = 2e10  # Rows squared, times attributes.


class GowerPoints(NamedTuple):
    """This holds the sampled rows in the form that `gower` takes."""

    points: np.ndarray
    numeric: int
    unit: int
    y: np.ndarray

    def distances(self, queries: np.ndarray) -> Iterator[np.ndarray]:
        """Yield the distances from each column of `queries` to the points, in one reused array."""
        out = np.empty(len(self.y), np.int32)
        for query in queries.T:
            gower.distances(self.points, self.numeric, self.unit, query.copy(), out)
            yield out


class FriendsAndEnemies(NamedTuple):
    """This describes each row's nearest rows of its own class (friend) and of another (enemy)."""

    friend: np.ndarray  # Keys, as in `gower`, of the nearest row of the same class.
    enemy: np.ndarray
    on_border: int


def _size(table: MeasuredTable) -> int:
    return min(MAX_ROWS, int((MAX_WORK / table.p) ** 0.5))


@shared
def _gower_points(table: MeasuredTable) -> GowerPoints:
    require_classes(table)
    require_variation(table)
    rows, varies = table.sample(_size(table)), table.distinct_known > 1
    unit = gower.LONGEST // int(varies.sum())
    # Halves keep the range of the largest numbers finite.
    numbers = raw.fill_with_medians(table.cells[varies & ~table.nominal] / 2)
    numbers -= numbers.min(axis=1, keepdims=True)
    numbers = np.rint(numbers[:, rows] / numbers.max(axis=1, keepdims=True).clip(5e-324) * unit)
    points = np.vstack([numbers, table.codes[varies & table.nominal][:, rows]])
    return GowerPoints(points.astype(np.int32, order="C"), len(numbers), unit, table.y[rows])


@shared
def _neighbours(table: MeasuredTable) -> FriendsAndEnemies:
    points, numeric, unit, y = _gower_points(table)
    state = np.full((7, len(y)), gower.FAR, np.int32)
    _, salt, friend, enemy, _, identity, parent = state
    state[0], salt[:], identity[:] = y, table.random().integers(256, size=len(y)), range(len(y))
    gower.span(points.copy(), numeric, unit, state)
    # The root ends last, and has no parent.
    edges = np.array([identity[:-1], parent[:-1]])
    on_border = len(np.unique(edges[:, y[edges[0]] != y[edges[1]]]))
    order = np.argsort(identity)
    return FriendsAndEnemies(friend[order], enemy[order], on_border)


def _distance_ratio(table: MeasuredTable) -> float:
    friend, enemy, _ = _neighbours(table)
    has_friend = friend < gower.FAR
    require(has_friend.any(), "no class has two examples")
    within, between = ((keys[has_friend] >> gower.TIE_BITS).sum() for keys in (friend, enemy))
    require(between, "it is infinite: every example has a copy in another class")
    return within / between


def _neighbour_error(table: MeasuredTable) -> float:
    friend, enemy, _ = _neighbours(table)
    return np.mean((enemy < friend) + 0.5 * (enemy == friend))


def _interpolated_error(table: MeasuredTable) -> float:
    sampled, random = _gower_points(table), table.random()
    partner = np.empty(len(sampled.y), int)
    partner[np.argsort(sampled.y)] = np.argsort(sampled.y + random.random(len(sampled.y)))
    share, others = random.random(len(sampled.y)), sampled.points[:, partner]
    between = np.rint(sampled.points + share * (others - sampled.points)).astype(np.int32)
    between[sampled.numeric :] = np.where(share < 0.5, sampled.points, others)[sampled.numeric :]
    nearest = [row.argmin() for row in sampled.distances(between)]
    return np.mean(sampled.y[nearest] != sampled.y)


@shared
def _local_sets(table: MeasuredTable) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's nearest enemy, and how many rows are nearer than that."""
    sampled = _gower_points(table)
    limits = _neighbours(table).enemy >> gower.TIE_BITS
    enemies, sizes = np.empty((2, len(sampled.y)), int)
    for i, row in enumerate(sampled.distances(sampled.points)):
        # Each attribute's rounding can move a distance by one, which must not break a tie.
        sizes[i] = np.count_nonzero(row < limits[i] - len(sampled.points))
        tied = np.flatnonzero(row == limits[i])
        enemies[i] = tied[sampled.y[tied] != sampled.y[i]][0]
    return enemies, sizes


def _radii(table: MeasuredTable) -> np.ndarray:
    """Return the radii of spheres around the rows, each grown to touch its nearest enemy's."""
    enemies, gaps = _local_sets(table)[0], _neighbours(table).enemy >> gower.TIE_BITS
    # Ties go to the first row, so every chain of nearest enemies ends in a mutual pair.
    radii = np.where(enemies[enemies] == np.arange(len(gaps)), gaps / 2, np.nan)
    while (waiting := np.flatnonzero(np.isnan(radii))).size:
        radii[waiting] = gaps[waiting] - radii[enemies[waiting]]
    return radii.astype(np.int32)


def _sphere_share(table: MeasuredTable) -> float:
    """Return the share of spheres left once each, fullest first, absorbs those centred in it."""
    sampled, radii = _gower_points(table), _radii(table)
    rows = zip(sampled.distances(sampled.points), radii, strict=True)
    masses = np.array([np.count_nonzero(row <= radius) for row, radius in rows])
    left = np.ones(len(radii), bool)
    for i in np.argsort(-masses, kind="stable")[: (masses > 1).sum()]:
        if left[i]:
            left &= next(sampled.distances(sampled.points[:, i : i + 1])) > radii[i]
            left[i] = True
    return left.mean()


MEASURES: dict[str, Measure] = {
    "N1": lambda table: _neighbours(table).on_border / len(_gower_points(table).y),
    "N2": _distance_ratio,
    "N3": _neighbour_error,
    "N4": _interpolated_error,
    "T1": _sphere_share,
    "LSC": lambda table: 1 - _local_sets(table)[1].mean() / len(_gower_points(table).y),
}


def notes(table: MeasuredTable) -> list[str]:
    """Return a sentence for each sample that this group takes."""
    note = f"Neighbours use a seeded, stratified sample of {_size(table):,} of {table.n:,} rows."
    return [note] if table.n > _size(table) else []
