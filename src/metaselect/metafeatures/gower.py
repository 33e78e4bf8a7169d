"""Compute Gower's distance in whole numbers, a row at a time, so that no n-by-n matrix exists.

Points have a row per attribute, the `numeric` ones first. These are scaled to span `unit`, which is
also the distance between two nominal values. Integer sums are exact, and compile to vector code.

References
----------
Gower (1971). A general coefficient of similarity and some of its properties. Biometrics 27.
"""

import numpy as np

from metaselect.numerics.jit import njit

TIE_BITS = 4  # The low bits of a key break ties at random; the others hold the distance.
LONGEST = 2 ** (31 - TIE_BITS) - 2
FAR = 2**31 - 1


@njit(cache=True)
def distances(
    points: np.ndarray, numeric: int, unit: int, point: np.ndarray, out: np.ndarray
) -> None:
    """Fill `out` with the distances from `point` to the first `len(out)` of the points."""
    for i in range(len(out)):
        out[i] = 0
    fours = numeric - numeric % 4
    for j in range(0, fours, 4):  # Four at once, to save loading and storing the sums.
        a, b, c, d = points[j], points[j + 1], points[j + 2], points[j + 3]
        w, x, y, z = point[j], point[j + 1], point[j + 2], point[j + 3]
        for i in range(len(out)):
            out[i] += _gap(a[i], w) + _gap(b[i], x) + _gap(c[i], y) + _gap(d[i], z)
    for j in range(fours, len(points)):
        a, w = points[j], point[j]
        if j < numeric:
            for i in range(len(out)):
                out[i] += _gap(a[i], w)
        else:
            for i in range(len(out)):
                out[i] += unit * (a[i] != w)


@njit(cache=True)
def span(points: np.ndarray, numeric: int, unit: int, state: np.ndarray) -> None:
    """Build the minimum spanning tree by Prim's method, which meets each pair of points once.

    `state` has a column per point, which moves with it. Its rows are the class, a random salt, and
    three keys: to the nearest friend, to the nearest enemy, and to the tree. Then come the point's
    identity and that of its neighbour in the tree. `points` is reordered too.
    """
    y, salt, friend, enemy = state[0], state[1], state[2], state[3]
    reach, identity, parent = state[4], state[5], state[6]
    point, keys = np.empty(len(points), np.int32), np.empty(len(y), np.int32)
    nearest = 0
    for last in range(len(y) - 1, 0, -1):
        for j in range(len(points)):
            point[j], points[j, nearest] = points[j, nearest], points[j, last]
        for j in range(len(state)):
            state[j, last], state[j, nearest] = state[j, nearest], state[j, last]
        distances(points, numeric, unit, point, keys[:last])
        label, own_salt, own = y[last], salt[last], identity[last]
        to_friend, to_enemy, shortest = friend[last], enemy[last], np.int32(FAR)
        for i in range(last):
            keys[i] = keys[i] << TIE_BITS | (salt[i] + own_salt) & (2**TIE_BITS - 1)
        for i in range(last):
            as_friend = np.int32(keys[i] if y[i] == label else FAR)
            as_enemy = np.int32(FAR if y[i] == label else keys[i])
            friend[i], to_friend = min(friend[i], as_friend), min(to_friend, as_friend)
            enemy[i], to_enemy = min(enemy[i], as_enemy), min(to_enemy, as_enemy)
        for i in range(last):
            key, known, before = keys[i], reach[i], parent[i]
            parent[i] = own if key < known else before
            reach[i], shortest = min(key, known), min(shortest, min(key, known))
        friend[last], enemy[last] = to_friend, to_enemy
        nearest = 0
        while reach[nearest] != shortest:
            nearest += 1


@njit(inline="always")
def _gap(a: np.int32, b: np.int32) -> np.int32:
    return np.int32(max(a, b) - min(a, b))
