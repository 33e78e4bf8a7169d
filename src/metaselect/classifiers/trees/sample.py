"""Training rows, sorted once for all the trees that are grown from them."""

import numpy as np
from sklearn.utils import check_random_state

from metaselect.classifiers.symbolic import testable
from metaselect.classifiers.trees.growth import Growth, grow_nodes
from metaselect.classifiers.trees.tree import Tree
from metaselect.preprocessing.columns import Levels, count_levels


class Sample:
    def __init__(self, matrix: np.ndarray, y: np.ndarray, levels: Levels) -> None:
        self.matrix, self.y, self.n_classes = matrix, y, int(y.max()) + 1
        self._nominal = count_levels(levels) > 0
        self._tested = testable(matrix, levels)
        # The engine lists a node's rows by column, so it needs one, if only a constant.
        columns = matrix.T[self._tested] if len(self._tested) else np.zeros((1, len(y)))
        self._columns = np.ascontiguousarray(columns)
        self._order = np.argsort(self._columns, axis=1).astype(np.int32)

    def grow(self, how: Growth, held_out: np.ndarray | None = None) -> Tree:
        """An unpruned tree of all rows but those that the mask `held_out` marks."""
        order = self._order
        if held_out is not None:
            order = order[~held_out[order]].reshape(len(order), -1)
        nominal = self._nominal[self._tested]
        nodes, counts, keys, branches = grow_nodes(
            self._columns, nominal, self.y, self.n_classes, order, how
        )
        parent, column, n_keys = nodes.reshape(-1, 3).T.copy()
        attribute = np.append(self._tested, -1)[column]
        counts = counts.reshape(-1, self.n_classes)
        return Tree(parent, attribute, counts, n_keys, keys, branches, self._nominal, how.fractions)

    def folds(self, number: int, random_state: int | None) -> list[np.ndarray]:
        """Masks of stratified folds. Unlike scikit-learn's, they allow classes of any size."""
        n = len(self.y)
        shuffled = check_random_state(random_state).permutation(n)
        fold = np.empty(n, np.int64)
        fold[shuffled[np.argsort(self.y[shuffled], kind="stable")]] = np.arange(n) % number
        # A single row cannot be both learnt from and held out.
        return [fold == f for f in range(min(number, n))] if n > 1 else [np.zeros(1, bool)]

    def mistakes(self, tree: Tree, held_out: np.ndarray) -> np.ndarray:
        """The errors that each node would make, as a leaf, on the held-out rows."""
        counts = tree.count(self.matrix[held_out], self.y[held_out])
        return counts.sum(axis=1) - counts[np.arange(len(counts)), tree.counts.argmax(axis=1)]
