"""The estimator that every tree algorithm specialises."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from metaselect.classifiers.native import UNSEEN, NativeClassifier
from metaselect.classifiers.symbolic import Phrase, plain_phrase, smoothed, verdict
from metaselect.classifiers.trees.combinations import Combinations
from metaselect.classifiers.trees.training import TrainingSet
from metaselect.classifiers.trees.tree import Tree
from metaselect.numerics.dependence import Dependence
from metaselect.preprocessing.columns import count_levels


class TreeClassifier(NativeClassifier):
    """The base of the tree classifiers, whose subclasses give `_build`.

    Fitting sets `tree_`, and `probabilities_` by node and class.
    """

    linear_combinations = False
    combinations_: Combinations | None = None  # The tree numbers them after the attributes.

    def fit(self, X: Any, y: Any, groups: Any = None, order: Any = None) -> Self:
        """Learn from the rows of `X` and their classes `y`.

        The rows that are held out for tuning are whole `groups`, and the later ones by `order`.
        """
        matrix, codes = self._read_training(X, y)
        check_consistent_length(codes, groups, order)
        numeric = count_levels(self.levels_) == 0
        self.combinations_ = (
            Combinations.fit(matrix, codes, numeric) if self.linear_combinations else None
        )
        matrix = self._extend(matrix)
        levels = self.levels_ + [None] * (matrix.shape[1] - len(self.levels_))
        training = TrainingSet(matrix, codes, levels, Dependence.of(groups, order))
        self.tree_ = self._build(training)
        self.probabilities_ = self._estimate(self.tree_)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the smoothed class shares of the leaf, or leaves, that each row reaches."""
        matrix = self._extend(self._read(X, unseen=UNSEEN))
        return self.tree_.route(matrix) @ self.probabilities_

    def to_text(self, phrase: Phrase | None = None) -> str:
        """Return the tree as text, with a line per branch.

        `phrase(attribute, operator, value)` words one test.
        """
        check_is_fitted(self)
        tree, names = self.tree_, self._attribute_names()
        formulas = self.combinations_.formulas(names) if self.combinations_ else []
        first_key = np.cumsum(tree.n_keys) - tree.n_keys
        unused: dict[int, Iterator[str]] = {}  # By node: the tests of branches yet to print.
        lines, depths = [], {-1: -1}
        for node, (parent, j) in enumerate(zip(tree.parent, tree.attribute, strict=True)):
            depths[node] = depths[parent] + 1
            parts = ["|   " * (depths[node] - 1) + next(unused[parent])] if node else []
            if j < 0:
                predicted = self.probabilities_[node].argmax()
                parts.append(verdict(self.classes_, predicted, tree.counts[node]))
            else:
                run = slice(first_key[node], first_key[node] + tree.n_keys[node])
                levels, word = (
                    (None, plain_phrase)
                    if j >= len(names)
                    else (self.levels_[j], phrase or plain_phrase)
                )
                tests = _branch_tests(tree.keys[run], tree.branches[run], levels)
                name = (names + formulas)[j]
                unused[node] = iter([" and ".join(word(name, *t) for t in b) for b in tests])
            if parts:
                lines.append(": ".join(parts))
        return "\n".join(lines)

    def _extend(self, matrix: np.ndarray) -> np.ndarray:
        return self.combinations_.extend(matrix) if self.combinations_ else matrix

    def _build(self, training: TrainingSet) -> Tree:
        raise NotImplementedError

    def _estimate(self, tree: Tree) -> np.ndarray:
        return smoothed(tree.counts, tree.counts[np.maximum(tree.parent, 0)])


def _branch_tests(
    keys: np.ndarray, branches: np.ndarray, levels: list[str] | None
) -> Iterator[list[tuple[str, Any]]]:
    """Return for each branch of a node the operators and values that lead into it."""
    if levels is None:
        cuts = keys[:-1].tolist()
        for low, high in zip([None, *cuts], [*cuts, None], strict=True):
            yield [(op, cut) for op, cut in ((">", low), ("<=", high)) if cut is not None]
    else:
        groups: list[list[str]] = [[] for _ in range(branches.max() + 1)]
        for code, branch in zip(keys, branches, strict=True):
            groups[branch].append(levels[int(code)])
        for group in groups:
            yield [("=", group[0]) if len(group) == 1 else ("in", group)]
