"""Training rows in the bins that the search counts, and the way back from bins to conditions."""

import numpy as np

from metaselect.classifiers.rules.rule import Condition
from metaselect.classifiers.rules.search import OPERATORS, Search, best_conditions
from metaselect.classifiers.symbolic import testable
from metaselect.preprocessing.columns import Levels

MAX_BINS = 256  # Per numeric attribute. With more distinct values, cuts fall at quantiles.


class RuleSpace:
    """Training rows in bins. Each attribute has a run of them, whose last is for gaps."""

    def __init__(self, matrix: np.ndarray, levels: Levels) -> None:
        self._tested = testable(matrix, levels)
        self._nominal = np.array([levels[j] is not None for j in self._tested], bool)
        self._bins = np.empty((len(matrix), len(self._tested)), np.int32)
        self._first_bin = np.zeros(len(self._tested) + 1, np.int64)
        self._values = []  # By attribute: the code or the upper end of each bin.
        for i, j in enumerate(self._tested):
            column = matrix[:, j]
            known = column[~np.isnan(column)]
            values = np.unique(known) if self._nominal[i] else _upper_ends(known)
            self._values.append(values)
            self._bins[:, i] = self._first_bin[i] + np.searchsorted(values, column)
            self._first_bin[i + 1] = self._first_bin[i] + len(values) + 1

    def best(
        self, rows: np.ndarray, labels: np.ndarray, weights: np.ndarray, how: Search
    ) -> list[Condition]:
        """Return the conditions of the best rule on `rows`, or none if no rule is good enough."""
        found = best_conditions(
            self._bins, self._first_bin, self._nominal, rows, labels, weights, how
        )
        conditions = {}
        for i, operator, b in found.tolist():
            value = float(self._values[i][b - self._first_bin[i]])
            # A later bound on an attribute is tighter than an earlier one, and replaces it.
            key = (i, operator, value if self._nominal[i] else None)
            conditions[key] = (int(self._tested[i]), OPERATORS[operator], value)
        return list(conditions.values())


def _upper_ends(known: np.ndarray) -> np.ndarray:
    """Return the points midway between neighbouring values, and then infinity."""
    distinct, counts = np.unique(known, return_counts=True)
    low, high = distinct[:-1], distinct[1:]
    middle = low / 2 + high / 2
    cuts = np.where((low <= middle) & (middle < high), middle, low)
    if len(distinct) > MAX_BINS:
        quantile = (np.cumsum(counts) - counts) * MAX_BINS // len(known)
        cuts = cuts[np.diff(quantile) > 0]
    return np.append(cuts, np.inf)
