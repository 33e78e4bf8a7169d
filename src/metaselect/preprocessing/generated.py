"""Choosing pairs of codes, and arithmetic on two numbers, by what they add to the columns alone.

Each candidate is judged on the residuals of an additive model, so that two columns which each say
nothing can still be found together. A chosen feature is taken out of the residuals, so that the
next one says something else.

References
----------
Zhang and others (2023), OpenFE: automated feature generation with expert-level performance.
"""

import heapq

import numpy as np
import pandas as pd

from metaselect.preprocessing.target_encoding import class_sums, keys_of, smoothing_of

OPERATIONS = np.divide, np.subtract, np.multiply, np.add
BINS = 12
SWEEPS = 2  # Of backfitting.
# So many of the columns that are best alone are tried with each other.
RATIO_PARENTS, PAIR_PARENTS = 100, 24
MANY_VALUES = 200  # With more, a column's pairs are also judged beside the column alone.
SCREENING_ROWS = 800
SCREENING_BINS = 8
FINALISTS = 4  # For each feature that is wanted, so many are judged again on all the rows,
FEWEST_FINALISTS = 40  # and at least so many in all.
BLOCK = 128  # Candidates that are screened at once, and fit the processor's cache.


def explained(codes: np.ndarray, centred: np.ndarray) -> float:
    """Return the fall in squared error from knowing the code, with each row left out in turn."""
    counts, sums = class_sums(codes, centred, 0)
    own = np.bincount(codes, np.einsum("ij,ij->i", centred, centred))
    weight = 1 / (counts - 1 + smoothing_of(counts, sums, own.sum() / len(codes)))
    squares = (sums**2).sum(axis=1)
    return float((2 * weight * (squares - own) - weight**2 * ((counts - 2) * squares + own)).sum())


def best_pairs(values: np.ndarray, centred: np.ndarray, count: int) -> np.ndarray:
    """Return the pairs of columns whose joint value adds most to the columns alone.

    An additive model explains away much of a column with many values, so any room that is left
    goes to such columns' pairs that explain more than either of their columns.
    """
    codes = [pd.factorize(keys_of(column))[0] for column in values.T]
    pairs, alone, residuals = _candidates(codes, centred, PAIR_PARENTS)
    joints = [codes[a] * (codes[b].max() + 1) + codes[b] for a, b in pairs]
    joints = [pd.factorize(joint)[0] if joint.max() > len(joint) else joint for joint in joints]
    chosen = _stagewise(joints, residuals, count)
    has_many = np.array([column.max() > MANY_VALUES for column in codes], bool)
    others = np.setdiff1d(np.flatnonzero(has_many[pairs].any(axis=1)), chosen)
    gains = [explained(joints[j], centred) for j in others] - alone[pairs[others]].max(axis=1)
    others = others[np.argsort(-gains, kind="stable")[: (gains > 0).sum()]]
    return pairs[[*chosen, *others][:count]]


def best_ratios(numbers: np.ndarray, centred: np.ndarray, count: int) -> np.ndarray:
    """Return the ratios, differences, products and sums that add most to the columns alone.

    Each is a row of two columns and an operation.
    """
    codes = [_quantiles(column) for column in numbers.T]
    pairs, _, residuals = _candidates(codes, centred, RATIO_PARENTS)
    recipes = np.vstack([np.insert(pairs, 2, o, axis=1) for o in range(len(OPERATIONS))])
    most = max(FINALISTS * count, FEWEST_FINALISTS)
    if len(recipes) > most and residuals.any():
        recipes = recipes[np.argsort(-_screen(numbers, pairs, residuals), kind="stable")]
    recipes = recipes[:most]
    finalists = [_quantiles(column) for column in combine(numbers, recipes).T]
    return recipes[_stagewise(finalists, residuals, count)]


def combine(numbers: np.ndarray, recipes: np.ndarray) -> np.ndarray:
    """Return a column per recipe. A result that is not finite is missing."""
    made = np.empty((len(recipes), len(numbers)))
    with np.errstate(all="ignore"):
        for row, (a, b, operation) in zip(made, recipes, strict=True):
            OPERATIONS[operation](numbers[:, a], numbers[:, b], out=row)
    return np.where(np.isfinite(made), made, np.nan).T


def _candidates(
    codes: list[np.ndarray], centred: np.ndarray, parents: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the pairs of the best columns, what each column explains alone, and the residuals.

    The residuals are those of an additive model of the best columns, fitted by backfitting.
    """
    alone = np.array([explained(column, centred) for column in codes])
    kept = np.argsort(-alone, kind="stable")[:parents]
    residuals, effects = centred.copy(), np.zeros((len(kept), *centred.shape))
    for _ in range(SWEEPS):
        for j, effect in zip(kept, effects, strict=True):
            residuals += effect
            effect[:] = _effect(codes[j], residuals)
            residuals -= effect
    return kept[np.column_stack(np.triu_indices(len(kept), 1))], alone, residuals


def _screen(numbers: np.ndarray, pairs: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """Return a rough gain for each operation on each pair, from a few rows and coarse bins.

    Rows are drawn in proportion to their residuals, which then all count alike.
    """
    sizes = np.linalg.norm(residuals, axis=1)
    marks = (np.arange(SCREENING_ROWS) + 0.5) * sizes.sum() / SCREENING_ROWS
    rows, draws = np.unique(np.searchsorted(np.cumsum(sizes), marks), return_counts=True)
    # Summed over a bin, these give the variance of its sums of residuals, and those sums.
    terms = np.column_stack([draws**2, residuals[rows] * (draws / sizes[rows])[:, None]])
    terms = terms.astype(np.float32)
    step = len(rows) // (8 * SCREENING_BINS) + 1
    gains = []
    with np.errstate(all="ignore"):
        columns = numbers[rows].T.astype(np.float32, order="C")
        for operation in OPERATIONS:
            for block in np.split(pairs, range(BLOCK, len(pairs), BLOCK)):
                made = operation(columns[block[:, 0]], columns[block[:, 1]])
                ordered = np.sort(made[:, ::step])
                edges = ordered.T[ordered.shape[1] * np.arange(1, SCREENING_BINS) // SCREENING_BINS]
                above = [(made > edge[:, None]).astype(np.float32) @ terms for edge in edges]
                whole = np.tile(terms.sum(axis=0), (1, len(block), 1))
                sums = -np.diff(above, axis=0, prepend=whole, append=0)
                squares, variances = np.square(sums[..., 1:]).sum(axis=2), 1 + sums[..., 0]
                gains.append((squares / variances).sum(axis=0))
    return np.concatenate(gains)


def _stagewise(codes: list[np.ndarray], residuals: np.ndarray, count: int) -> list[int]:
    """Return the positions of the columns that explain most, each of what the earlier ones left.

    A gain seldom grows as others are chosen, so only the leading candidate is judged again.
    """
    # A heap of the gains, negated so that the largest comes first.
    waiting = sorted((-explained(column, residuals), j) for j, column in enumerate(codes))
    chosen: list[int] = []
    while waiting and len(chosen) < count and waiting[0][0] < 0:
        j = heapq.heappop(waiting)[1]
        gain = explained(codes[j], residuals)
        if gain > 0 and not (waiting and gain < -waiting[0][0]):
            chosen.append(j)
            residuals = residuals - _effect(codes[j], residuals)
        elif gain > 0:
            heapq.heappush(waiting, (-gain, j))
    return chosen


def _effect(codes: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """Return each row's smoothed mean of the residuals that share its code."""
    counts, sums = class_sums(codes, residuals, 0)
    smoothing = smoothing_of(counts, sums, np.vdot(residuals, residuals) / len(codes))
    return (sums / (counts + smoothing)[:, None]).take(codes, axis=0)


def _quantiles(column: np.ndarray) -> np.ndarray:
    edges = np.sort(column)[len(column) * np.arange(1, BINS) // BINS]
    return np.where(np.isnan(column), BINS, (column > edges[:, None]).sum(axis=0, dtype=np.uint8))
