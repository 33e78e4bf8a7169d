"""Every kind of pruning finds the subtree whose leaves cost least. They differ in the cost."""

from dataclasses import replace

import numpy as np

from metaselect.classifiers.trees.growth import Growth
from metaselect.classifiers.trees.training import TrainingSet
from metaselect.classifiers.trees.tree import Tree
from metaselect.numerics.jit import njit
from metaselect.numerics.resampling import Masks

PENALTY_STEP = 1.2  # The ratio between the penalties that cost-complexity pruning tries.


def prune(tree: Tree, cost: np.ndarray) -> Tree:
    """Return the smallest of the cheapest subtrees, given what each node would cost as a leaf."""
    kept, leaf = _cheapest(tree.parent, cost)
    kept_keys = np.repeat(kept & ~leaf, tree.n_keys)
    renumbered = np.append(np.cumsum(kept) - 1, -1)
    return replace(
        tree,
        parent=renumbered[tree.parent[kept]],
        attribute=np.where(leaf, -1, tree.attribute)[kept],
        counts=tree.counts[kept],
        n_keys=np.where(leaf, 0, tree.n_keys)[kept],
        keys=tree.keys[kept_keys],
        branches=tree.branches[kept_keys],
    )


def training_errors(tree: Tree) -> np.ndarray:
    """Return the errors that each node would make, as a leaf, on its own rows."""
    return tree.counts.sum(axis=1) - tree.counts.max(axis=1)


def cost_complexity_tree(
    training: TrainingSet, how: Growth, folds: list[Masks], standard_errors: float
) -> Tree:
    """Grow a tree on all rows, and prune it with a cross-validated penalty per leaf.

    The penalty is the largest whose errors are within `standard_errors` of the fewest.
    """
    whole = training.grow(how)
    penalties = _penalties(whole)
    mistakes = np.zeros(len(penalties))
    for rows, held_out in folds:
        tree = training.grow(how, rows)
        errors, held_out_errors = training_errors(tree), training.mistakes(tree, held_out)
        for i, penalty in enumerate(penalties * (1 - (~rows).mean())):
            mistakes[i] += held_out_errors[_cheapest(tree.parent, errors + penalty)[1]].sum()
    fewest, tested = max(mistakes.min(), 0), max(sum(test.sum() for _, test in folds), 1)
    slack = standard_errors * np.sqrt(fewest * max(1 - fewest / tested, 0))
    good = np.flatnonzero(mistakes <= fewest + slack + 1e-9)
    return prune(whole, training_errors(whole) + penalties[good[-1]])


def _penalties(tree: Tree) -> np.ndarray:
    """Return a penalty for each of a tree's nested prunings, in ascending order.

    Each is from the middle of the range that gives its pruning. At the edge, a tree of other rows
    would often keep a split that this one drops.
    """
    errors = training_errors(tree)
    grid = PENALTY_STEP ** np.arange(np.log(4 * tree.counts[0].sum()) / np.log(PENALTY_STEP)) / 4
    leaves = np.array([_cheapest(tree.parent, errors + penalty)[1].sum() for penalty in grid])
    starts = np.flatnonzero(np.diff(leaves, prepend=0))
    return np.append(np.sqrt(grid[starts[:-1]] * grid[starts[1:] - 1]), grid[-1])


@njit(cache=True)
def _cheapest(parent: np.ndarray, cost: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return masks of the nodes and of the leaves of the cheapest subtree."""
    n = len(parent)
    below, kept, leaf = np.zeros(n), np.empty(n, np.bool_), np.empty(n, np.bool_)
    for node in range(n - 1, -1, -1):
        childless = node == n - 1 or parent[node + 1] != node
        leaf[node] = childless or cost[node] <= below[node] + 1e-9
        if node:
            below[parent[node]] += cost[node] if leaf[node] else below[node]
    for node in range(n):
        kept[node] = node == 0 or (kept[parent[node]] and not leaf[parent[node]])
        leaf[node] &= kept[node]
    return kept, leaf
