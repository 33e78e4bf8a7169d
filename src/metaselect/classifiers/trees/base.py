"""The estimator that every tree algorithm specialises."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from metaselect.classifiers.native import NativeClassifier
from metaselect.classifiers.symbolic import Phrase, plain_phrase, smoothed, verdict
from metaselect.classifiers.trees.training import TrainingSet
from metaselect.classifiers.trees.tree import Tree
from metaselect.numerics.dependence import Dependence


class TreeClassifier(NativeClassifier):
    """Subclasses give `_build`. Fitting sets `tree_`, and `probabilities_` by node and class."""

    def fit(self, X: Any, y: Any, groups: Any = None, order: Any = None) -> Self:
        """Rows that are held out to tune it are whole `groups`, and the later ones by `order`."""
        matrix, codes = self._read_training(X, y)
        check_consistent_length(codes, groups, order)
        training = TrainingSet(matrix, codes, self.levels_, Dependence.of(groups, order))
        self.tree_ = self._build(training)
        self.probabilities_ = self._estimate(self.tree_)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """The smoothed class shares of the leaf, or leaves, that each row reaches."""
        matrix = self._read(X)
        return self.tree_.route(matrix) @ self.probabilities_

    def to_text(self, phrase: Phrase | None = None) -> str:
        """The tree, a line per branch. `phrase(attribute, operator, value)` words one test."""
        check_is_fitted(self)
        tree, names = self.tree_, self._attribute_names()
        first_key = np.cumsum(tree.n_keys) - tree.n_keys
        unused: dict[int, Iterator[str]] = {}  # By node: the tests of branches yet to print.
        lines, depths, word = [], {-1: -1}, phrase or plain_phrase
        for node, (parent, j) in enumerate(zip(tree.parent, tree.attribute, strict=True)):
            depths[node] = depths[parent] + 1
            parts = ["|   " * (depths[node] - 1) + next(unused[parent])] if node else []
            if j < 0:
                predicted = self.probabilities_[node].argmax()
                parts.append(verdict(self.classes_, predicted, tree.counts[node]))
            else:
                run = slice(first_key[node], first_key[node] + tree.n_keys[node])
                tests = _branch_tests(tree.keys[run], tree.branches[run], self.levels_[j])
                unused[node] = iter([" and ".join(word(names[j], *t) for t in b) for b in tests])
            if parts:
                lines.append(": ".join(parts))
        return "\n".join(lines)

    def _build(self, training: TrainingSet) -> Tree:
        raise NotImplementedError

    def _estimate(self, tree: Tree) -> np.ndarray:
        return smoothed(tree.counts, tree.counts[np.maximum(tree.parent, 0)])


def _branch_tests(
    keys: np.ndarray, branches: np.ndarray, levels: list[str] | None
) -> Iterator[list[tuple[str, Any]]]:
    """For each branch of a node, the operators and values that lead into it."""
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
