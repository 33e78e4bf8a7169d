"""Training rows, sorted once for all the trees that are grown from them."""

import numpy as np
from sklearn.utils import check_random_state

from metaselect.classifiers.symbolic import testable
from metaselect.classifiers.trees.growth import Growth, grow_nodes
from metaselect.classifiers.trees.tree import Tree
from metaselect.numerics.dependence import INDEPENDENT, Dependence
from metaselect.numerics.resampling import Masks, deal_folds, k_fold
from metaselect.preprocessing.columns import Levels, count_levels


class TrainingSet:
    """The rows from which trees are grown, sorted once by each attribute."""

    def __init__(
        self,
        matrix: np.ndarray,
        y: np.ndarray,
        levels: Levels,
        dependence: Dependence = INDEPENDENT,
    ) -> None:
        self._dependence = dependence
        self.matrix, self.y, self.n_classes = matrix, y, int(y.max()) + 1
        self._nominal = count_levels(levels) > 0
        self._tested = testable(matrix, levels)
        # The engine lists a node's rows by column, so it needs one, if only a constant.
        columns = matrix.T[self._tested] if len(self._tested) else np.zeros((1, len(y)))
        self._columns = np.ascontiguousarray(columns)
        self._order = np.argsort(self._columns, axis=1).astype(np.int32)

    def grow(self, how: Growth, rows: np.ndarray | None = None) -> Tree:
        """Return an unpruned tree of the rows under a mask, or of all."""
        order = self._order
        if rows is not None:
            order = order[rows[order]].reshape(len(order), -1)
        nominal = self._nominal[self._tested]
        nodes, counts, keys, branches = grow_nodes(
            self._columns, nominal, self.y, self.n_classes, order, how
        )
        parent, column, n_keys = nodes.reshape(-1, 3).T.copy()
        attribute = np.append(self._tested, -1)[column]
        counts = counts.reshape(-1, self.n_classes)
        return Tree(parent, attribute, counts, n_keys, keys, branches, self._nominal, how.fractions)

    def folds(self, count: int, random_state: int | None) -> list[Masks]:
        """Return the training and test masks of at most `count` folds."""
        return k_fold(self.y, count, check_random_state(random_state), self._dependence)

    def last_fold(self, count: int, random_state: int | None) -> Masks:
        """Return masks of the rows kept and of those held out, which are one in `count`.

        A single row is not held out.
        """
        folds = deal_folds(self.y, count, check_random_state(random_state), self._dependence)
        held_out = folds == max(folds.max(), 1)
        return ~held_out, held_out

    def mistakes(self, tree: Tree, held_out: np.ndarray) -> np.ndarray:
        """Return the errors that each node would make, as a leaf, on the held-out rows."""
        counts = tree.count(self.matrix[held_out], self.y[held_out])
        return counts.sum(axis=1) - counts[np.arange(len(counts)), tree.counts.argmax(axis=1)]
