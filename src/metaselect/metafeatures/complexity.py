"""Measure how hard classes are to separate, by overlap, linearity, dimensionality and balance.

Larger is harder, except for C1. Overlap and linearity are measured on each pair of classes.

References
----------
Ho and Basu (2002). Complexity measures of supervised classification problems. IEEE TPAMI 24.
Lorena, Garcia, Lehmann, Souto and Ho (2019). How complex is your classification problem? ACM
Computing Surveys 52.
"""

import warnings
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from metaselect.metafeatures import entropy, multivariate, raw
from metaselect.metafeatures.measure import Measure, require_classes, shared, summarised
from metaselect.metafeatures.table import MeasuredTable

MAX_CLASSES = 32  # The pairs grow with the square of this.
MAX_LINEARITY_ROWS = 2500  # Per class.
EXPLAINED = 0.95


def _pairs(table: MeasuredTable) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    require_classes(table)
    X = multivariate.scores(table) * np.sqrt(table.n)
    chosen = np.sort(table.random().permutation(table.k)[:MAX_CLASSES])
    classes = [np.asfortranarray(X[table.members[label]]) for label in chosen]
    for position, first in enumerate(classes):
        for second in classes[position + 1 :]:
            yield first, second


def _over_pairs(
    measure: Callable[[np.ndarray, np.ndarray], float], table: MeasuredTable
) -> np.ndarray:
    return np.array([measure(first, second) for first, second in _pairs(table)])


def _fisher(table: MeasuredTable) -> np.ndarray:
    """1 / (1 + Fisher's ratio) is the share of an attribute's variance that is within classes."""
    require_classes(table)
    between = table.counts @ multivariate.class_means(multivariate.scores(table), table) ** 2
    return (1 - between).clip(0)


def _directional_fisher(first: np.ndarray, second: np.ndarray) -> float:
    first, second = np.split(_narrowed(np.vstack([first, second])), [len(first)])
    # The ridge makes a direction that has no spread within the classes a perfect separator.
    within = 1e-12 * np.eye(first.shape[1])
    for rows in (first, second):
        centred = rows - rows.mean(axis=0)
        weight = len(rows) / (len(first) + len(second)) / max(len(rows) - 1, 1)
        within += weight * centred.T @ centred
    gap = first.mean(axis=0) - second.mean(axis=0)
    return 1 / (1 + abs(gap @ np.linalg.solve(within, gap)))


def _overlap(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the ends of the interval of each attribute that both classes cover."""
    low = np.maximum(first.min(axis=0), second.min(axis=0))
    return low, np.minimum(first.max(axis=0), second.max(axis=0))


def _overlap_volume(first: np.ndarray, second: np.ndarray) -> float:
    low, high = _overlap(first, second)
    span = np.ptp(np.vstack([first, second]), axis=0)
    return np.prod((high - low).clip(0)[span > 0] / span[span > 0])


def _unseparated(first: np.ndarray, second: np.ndarray, steps: int | None = None) -> float:
    """Return the share of rows left once each best attribute in turn removes all it separates."""
    size, unused = len(first) + len(second), np.ones(first.shape[1], bool)
    for _ in range(steps or len(unused)):
        if not (len(first) and len(second)):
            return 0.0
        low, high = _overlap(first, second)
        inside = [(rows >= low) & (rows <= high) for rows in (first, second)]
        left = np.where(unused, inside[0].sum(axis=0) + inside[1].sum(axis=0), size + 1)
        best = left.argmin()
        if left[best] == len(first) + len(second):
            break
        first, second, unused[best] = first[inside[0][:, best]], second[inside[1][:, best]], False
    return (len(first) + len(second)) / size


@shared
def _linearity(table: MeasuredTable) -> np.ndarray:
    """Return L1, L2 and L3, with a column per pair of classes."""
    random, found = table.random(), []
    for pair in _pairs(table):
        margins = _margins(*(rows[:MAX_LINEARITY_ROWS] for rows in pair))
        # The classifier is linear, so a point between two rows has a margin between theirs.
        between = np.concatenate(
            [own + random.random(len(own)) * (random.permutation(own) - own) for own in margins]
        )
        both = np.concatenate(margins)
        shortfall = (-both).clip(0).mean()
        found.append([shortfall / (1 + shortfall), _error(both), _error(between)])
    return np.transpose(found)


def _margins(first: np.ndarray, second: np.ndarray) -> list[np.ndarray]:
    """Return how far each class's rows lie on their own side of a linear support vector machine."""
    sides = np.repeat([1, -1], [len(first), len(second)])
    X = _narrowed(multivariate.unit_columns(np.vstack([first, second])) * np.sqrt(len(sides)))
    if not X.size:
        return np.split(sides * sides.mean(), [len(first)])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        model = LinearSVC(dual=False, tol=1e-3).fit(X, sides)
    return np.split(sides * (X @ model.coef_[0] + model.intercept_), [len(first)])


def _error(margins: np.ndarray) -> float:
    return (1 - np.sign(margins)).mean() / 2


def _narrowed(rows: np.ndarray) -> np.ndarray:
    """Return the same points, in no more coordinates than there are points."""
    return rows if len(rows) >= rows.shape[1] else np.transpose(np.linalg.qr(rows.T, mode="r"))


def _components(table: MeasuredTable) -> int:
    explained = raw.spectrum(table).cumsum()
    return int((explained <= EXPLAINED * explained[-1]).sum()) + 1


def _class_balance(table: MeasuredTable) -> float:
    require_classes(table)
    return entropy.class_entropy(table) / np.log2(table.k)


def _imbalance_ratio(table: MeasuredTable) -> float:
    require_classes(table)
    return 1 - table.k / (table.k - 1) / np.sum(table.counts / (table.n - table.counts))


MEASURES: dict[str, Measure] = {
    **summarised(
        {
            "F1": _fisher,
            "F1v": partial(_over_pairs, _directional_fisher),
            "F2": partial(_over_pairs, _overlap_volume),
            "F3": partial(_over_pairs, partial(_unseparated, steps=1)),
            "F4": partial(_over_pairs, _unseparated),
            "L1": lambda table: _linearity(table)[0],
            "L2": lambda table: _linearity(table)[1],
            "L3": lambda table: _linearity(table)[2],
        }
    ),
    "T2": lambda table: len(raw.columns(table)) / table.n,
    "T3": lambda table: _components(table) / table.n,
    "T4": lambda table: _components(table) / len(raw.spectrum(table)),
    "C1": _class_balance,
    "C2": _imbalance_ratio,
}


def notes(table: MeasuredTable) -> list[str]:
    """Return a sentence for each sample that this group takes."""
    found = multivariate.sampling_notes(table)
    if table.k > MAX_CLASSES:
        found.append(f"Pairs come from a seeded sample of {MAX_CLASSES} of {table.k:,} classes.")
    if table.counts.max() > MAX_LINEARITY_ROWS:
        found.append(f"L1 to L3 use a seeded sample of {MAX_LINEARITY_ROWS:,} rows per class.")
    return found
