"""CASTLE: a tree-shaped Bayesian network over discretised attributes."""

from typing import Any, Self

import numpy as np
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree
from scipy.special import xlogy

from metaselect.classifiers.native import UNSEEN, NativeClassifier
from metaselect.numerics.jit import njit
from metaselect.numerics.probabilities import softmax
from metaselect.preprocessing.columns import count_levels

MAX_VALUES = 32  # Of a nominal attribute; rarer ones are pooled with the missing.
MAX_LINKED = 200  # Attributes that may have a parent, since pairs grow with the square.
BACK_OFF = 5.0  # Rows' worth of belief that an attribute ignores its parent.


class CASTLE(NativeClassifier):
    """A Chow-Liu forest over the attributes, with the class as a parent of every one.

    Numeric attributes are cut into `bins` of equal frequency: if None, from 3 to 16 as rows per
    class grow. Missing is a value of its own. A link must pay for its parameters (Akaike).

    References
    ----------
    Acid, de Campos, González, Molina and Pérez de la Blanca (1991). Learning with CASTLE. ECSQARU.
    Chow and Liu (1968). Approximating discrete probability distributions with dependence trees.
    IEEE Transactions on Information Theory 14.
    """

    def __init__(self, bins: int | None = None) -> None:
        self.bins = bins

    def fit(self, X: Any, y: Any) -> Self:
        """Learn the network and its conditional probabilities."""
        matrix, codes = self._read_training(X, y)
        self.class_prior_ = np.bincount(codes) / len(codes)
        bins = self.bins or int(np.clip(np.sqrt(len(codes) / len(self.classes_)) / 2.5, 3, 16))
        self.landmarks_ = [
            _cuts(column, bins) if names is None else _commonest(column)
            for column, names in zip(matrix.T, self.levels_, strict=True)
        ]
        values = self._discretise(matrix)
        sizes = np.array([len(landmarks) + 2 for landmarks in self.landmarks_])
        alone = [
            _count((codes, row), (len(self.classes_), size))
            for row, size in zip(values, sizes, strict=True)
        ]
        self.parents_ = _choose_parents(values, codes, sizes, alone)
        self.log_tables_ = []
        for j, parent in enumerate(self.parents_):
            table = _smooth(alone[j], _smooth(alone[j].sum(axis=0), 1 / sizes[j], 1.0), 1.0)
            if parent >= 0:
                shape = (sizes[parent], *table.shape)
                table = _smooth(_count((values[parent], codes, values[j]), shape), table, BACK_OFF)
            self.log_tables_.append(np.log(table))
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each class, in the order of `classes_`."""
        matrix = self._read(X, unseen=UNSEEN)
        values = self._discretise(matrix)
        # A value that training lacked is no evidence, and as a parent it may be any value.
        unseen = ((matrix == UNSEEN) & (count_levels(self.levels_) > 0)).T
        scores = np.tile(np.log(self.class_prior_), (len(matrix), 1))
        for j, (parent, table) in enumerate(zip(self.parents_, self.log_tables_, strict=True)):
            factor = table[values[parent], :, values[j]] if parent >= 0 else table[:, values[j]].T
            if parent >= 0 and (orphans := unseen[parent]).any():
                factor[orphans] = np.log(np.exp(table).mean(axis=0))[:, values[j, orphans]].T
            factor[unseen[j]] = 0
            scores += factor
        return softmax(scores)

    def _discretise(self, matrix: np.ndarray) -> np.ndarray:
        """Return a row of value numbers per attribute, in which 0 is missing."""
        values = np.empty(matrix.shape[::-1], np.int64)
        for j, (column, landmarks) in enumerate(zip(matrix.T, self.landmarks_, strict=True)):
            known = ~np.isnan(column) if self.levels_[j] is None else np.isin(column, landmarks)
            values[j] = known * (1 + np.searchsorted(landmarks, column))
        return values


def _cuts(column: np.ndarray, bins: int) -> np.ndarray:
    """Return the upper ends of all bins but the last. A column with few values keeps them apart."""
    known = np.sort(column[~np.isnan(column)])
    distinct = np.unique(known)
    if len(distinct) <= bins:
        return distinct[:-1]
    return np.unique(np.minimum(known[np.arange(1, bins) * len(known) // bins], distinct[-2]))


def _commonest(column: np.ndarray) -> np.ndarray:
    distinct, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    return np.sort(distinct[np.argsort(-counts, kind="stable")[:MAX_VALUES]])


def _count(indices: tuple[np.ndarray, ...], shape: tuple[int, ...]) -> np.ndarray:
    cells = np.ravel_multi_index(indices, shape)
    return np.bincount(cells, minlength=int(np.prod(shape))).reshape(shape)


def _smooth(counts: np.ndarray, prior: np.ndarray, weight: float) -> np.ndarray:
    return (counts + weight * prior) / (counts.sum(axis=-1, keepdims=True) + weight)


def _choose_parents(
    values: np.ndarray, codes: np.ndarray, sizes: np.ndarray, alone: list[np.ndarray]
) -> np.ndarray:
    """Return each attribute's parent in the best spanning forest, or -1."""
    n_log_n = xlogy(np.arange(len(codes) + 1), np.arange(len(codes) + 1))
    fits = np.array([n_log_n[counts].sum() for counts in alone])
    relevance = fits - [n_log_n[counts.sum(axis=0)].sum() for counts in alone]
    linked = np.argsort(-relevance, kind="stable")[:MAX_LINKED]
    joint = _joint_fits(values[linked], codes, sizes[linked], len(alone[0]), n_log_n)
    # The log-likelihood that a link gains: rows times conditional mutual information.
    gains = joint - fits[linked] - fits[linked, None] + n_log_n[np.bincount(codes)].sum()
    freedom = np.array([(alone[j] > 0).sum(axis=1) - 1 for j in linked])
    gains = np.triu(np.maximum(gains - freedom @ freedom.T, 0), 1)
    # A last node, faintly joined to all, roots each tree at its most relevant attribute.
    graph = np.pad(gains, (0, 1))
    graph[:-1, -1] = np.linspace(2e-6, 1e-6, len(linked))
    above = breadth_first_order(minimum_spanning_tree(-graph), len(linked), directed=False)[1]
    parents = np.full(len(values), -1)
    parents[linked] = np.append(linked, -1)[above[:-1]]
    return parents


@njit(cache=True)
def _joint_fits(
    values: np.ndarray, codes: np.ndarray, sizes: np.ndarray, n_classes: int, n_log_n: np.ndarray
) -> np.ndarray:
    """Return the sum of n·log(n) over the joint counts of each two attributes and the class."""
    fits = np.zeros((len(values), len(values)))
    for i in range(len(values)):
        for j in range(i + 1, len(values)):
            counts = np.zeros((n_classes, sizes[i], sizes[j]), np.int64)
            for row in range(len(codes)):
                counts[codes[row], values[i, row], values[j, row]] += 1
            for count in counts.flat:
                fits[i, j] += n_log_n[count]
    return fits
