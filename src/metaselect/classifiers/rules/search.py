"""The compiled beam search for one rule, from general to specific.

One pass over the rows that a rule covers counts their classes by bin, and that prices every
condition that could be added to it.
"""

import math
from typing import NamedTuple

import numpy as np

from metaselect.numerics.jit import njit

LAPLACE, J_MEASURE = range(2)
OPERATORS = ("<=", ">", "=", "!=")
AT_MOST, ABOVE, EQUAL, UNEQUAL = range(4)
TINY = 1e-9

# The columns of a candidate: a rule of the beam, and one more condition.
QUALITY, HITS, SIZE, CLASS, SOURCE, ATTRIBUTE, OPERATOR, BIN = range(8)


# Numba pickles this name into its cache, so a cache from before a renaming would fail to load.
class Search(NamedTuple):
    """The settings of the search: what makes a rule good, and how hard to look for it."""

    measure: int  # LAPLACE is for a rule's commonest class, and J_MEASURE for class 1 against 0.
    n_classes: int
    width: int
    max_conditions: int
    min_cover: float
    min_statistic: float  # Of the likelihood-ratio test of its class against the rest.


@njit(cache=True, error_model="numpy")
def _information(hits: float, size: float, prior: float) -> float:
    """Return the J-measure times the number of rows: half the likelihood-ratio statistic."""
    misses = size - hits
    if hits <= prior * size + TINY:
        return 0.0
    against = misses * math.log(misses / (size * (1 - prior))) if misses > TINY else 0.0
    return hits * math.log(hits / (size * prior)) + against


@njit(cache=True, error_model="numpy")
def _quality(hits: float, size: float, prior: float, how: Search) -> float:
    if how.measure == LAPLACE:
        return (hits + 1) / (size + how.n_classes)
    return _information(hits, size, prior)


@njit(cache=True)
def _passes(bin_: int, operator: int, wanted: int, missing: int) -> bool:
    if operator == AT_MOST:
        return bin_ <= wanted
    if operator == ABOVE:
        return wanted < bin_ < missing
    return bin_ == wanted if operator == EQUAL else bin_ != wanted and bin_ != missing


@njit(cache=True)
def _offer(top: np.ndarray, candidate: np.ndarray) -> None:
    """Insert a candidate among the best, unless its counts say that it is there already."""
    place = len(top)
    for i in range(len(top) - 1, -1, -1):
        if abs(top[i, HITS] - candidate[HITS]) + abs(top[i, SIZE] - candidate[SIZE]) < TINY:
            return
        if candidate[QUALITY] > top[i, QUALITY] + TINY:
            place = i
    for i in range(len(top) - 1, place - 1, -1):
        for field in range(len(candidate)):
            top[i, field] = top[i - 1, field] if i > place else candidate[field]


@njit(cache=True, error_model="numpy")
def _specialise(
    counts: np.ndarray,
    sizes: np.ndarray,
    totals: np.ndarray,
    first_bin: np.ndarray,
    nominal: np.ndarray,
    priors: np.ndarray,
    source: int,
    top: np.ndarray,
    how: Search,
) -> None:
    """Offer the best condition of each attribute and operator, and empty the bins."""
    classes = [c for c in range(len(totals)) if totals[c] > 0 and (c or how.measure == LAPLACE)]
    covered = 0.0
    for total in totals:
        covered += total
    inside, best = np.empty(len(totals)), np.zeros((2, 8))
    for j in range(len(nominal)):
        missing = first_bin[j + 1] - 1
        known, size_inside = covered - sizes[missing], 0.0
        best[0, QUALITY] = best[1, QUALITY] = 0.0
        for c in classes:
            inside[c] = 0.0
        last = -1
        for b in range(first_bin[j], missing):
            if sizes[b] == 0:
                continue
            # A cut is judged on reaching the next bin in use, and falls midway between the two.
            if nominal[j]:
                size_inside = sizes[b]
                for c in classes:
                    inside[c] = counts[b, c]
            for side in range(2 if nominal[j] or last >= 0 else 0):
                size = known - size_inside if side else size_inside
                if size < how.min_cover - TINY or size > covered - TINY:
                    continue
                hits, winner = 0.0, 0
                for c in classes:
                    count = totals[c] - counts[missing, c] - inside[c] if side else inside[c]
                    if count > hits:
                        hits, winner = count, c
                quality = _quality(hits, size, priors[winner], how)
                if quality > max(best[side, QUALITY], top[-1, QUALITY]) + TINY:
                    operator = side + (EQUAL if nominal[j] else AT_MOST)
                    best[side, QUALITY], best[side, HITS], best[side, SIZE] = quality, hits, size
                    best[side, CLASS], best[side, SOURCE], best[side, ATTRIBUTE] = winner, source, j
                    best[side, OPERATOR] = operator
                    best[side, BIN] = b if nominal[j] else (last + b - 1) // 2
            size_inside += sizes[b]
            for c in classes:
                inside[c] += counts[b, c]
                counts[b, c] = 0.0
            sizes[b], last = 0.0, b
        sizes[missing] = 0.0
        for c in classes:
            counts[missing, c] = 0.0
        for side in range(2):
            if best[side, QUALITY] > 0:
                _offer(top, best[side])


@njit(cache=True, error_model="numpy")
def best_conditions(
    bins: np.ndarray,
    first_bin: np.ndarray,
    nominal: np.ndarray,
    rows: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    how: Search,
) -> np.ndarray:
    """Return the best significant rule, as a row of attribute, operator and bin per condition."""
    counts, sizes = np.zeros((first_bin[-1], how.n_classes)), np.zeros(first_bin[-1])
    priors, whole = np.zeros(how.n_classes), 0.0
    for row in rows:
        priors[labels[row]] += weights[row]
        whole += weights[row]
    for c in range(how.n_classes):
        priors[c] /= whole
    best, best_quality = [0] * 0, 0.0
    beam = [(best, rows)]
    for _ in range(how.max_conditions):
        top = np.zeros((how.width, 8))
        for source, (_conditions, covered) in enumerate(beam):
            totals = np.zeros(how.n_classes)
            for row in covered:
                label, weight = labels[row], weights[row]
                totals[label] += weight
                for j in range(len(nominal)):
                    counts[bins[row, j], label] += weight
                    sizes[bins[row, j]] += weight
            _specialise(counts, sizes, totals, first_bin, nominal, priors, source, top, how)
        parents, beam = beam, beam[:0]
        for candidate in top:
            if candidate[QUALITY] == 0:
                break
            hits, prior = candidate[HITS], priors[int(candidate[CLASS])]
            j, operator, b = (
                int(candidate[ATTRIBUTE]),
                int(candidate[OPERATOR]),
                int(candidate[BIN]),
            )
            conditions, covered = parents[int(candidate[SOURCE])]
            conditions = conditions + [j, operator, b]  # noqa: RUF005 (Numba has no unpacking.)
            statistic = 2 * _information(hits, candidate[SIZE], prior)
            if candidate[QUALITY] > best_quality + TINY and statistic > how.min_statistic:
                best, best_quality = conditions, candidate[QUALITY]
            # At best, more conditions would shed every miss and keep every hit.
            if _quality(hits, hits, prior, how) > best_quality + TINY:
                kept, n = np.empty(len(covered), np.int64), 0
                for row in covered:
                    kept[n] = row
                    n += _passes(bins[row, j], operator, b, first_bin[j + 1] - 1)
                beam.append((conditions, kept[:n]))
        if not beam:
            break
    return np.array(best).reshape(-1, 3)
