"""The best small tree, as a rule per leaf, and how it does where the blend was tested."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from metaselect.advice.explanation.held_out import held_out_folds
from metaselect.advice.verification.conclusion import Verification
from metaselect.classifiers.symbolic import smoothed
from metaselect.classifiers.trees.growth import BINARY, ENTROPY, Growth
from metaselect.classifiers.trees.pruning import prune
from metaselect.classifiers.trees.training import TrainingSet
from metaselect.classifiers.trees.tree import Tree
from metaselect.data.dataset import without_text
from metaselect.numerics.sampling import as_weighted, stratified_sample
from metaselect.numerics.screening import strongest_columns
from metaselect.preprocessing.columns import find_levels, to_codes
from metaselect.targets.classes.gains import is_rare
from metaselect.targets.outcomes import Outcomes

LEAVES, MOST_LEAVES = 10, 30  # More classes than the first figure get a leaf each.
MOST_COLUMNS, MOST_CELLS = 100, 150_000  # Of what a tree is grown on.
COUNTED = 20_000  # Rows from which the shares of its leaves are taken.
LEAST_LEAF, LEAST_RARE_LEAF = 0.002, 0.02  # Shares of the rows. A few rare rows meet by chance.
TESTED = 1000  # Rows of the rarer classes.
PENALTIES = np.geomspace(1e-4, 1, 60)  # Per leaf, as shares of the root's deviance.

Condition = tuple[float, float] | list[str]  # Above one bound and up to the other, or some names.


class Rule(NamedTuple):
    """One leaf of the tree."""

    conditions: dict[str, Condition]
    decided: Any  # The position of a class, or a number.
    scores: np.ndarray  # The class shares, or the mean, of the training rows that it covers.
    covered: float  # Their share of all the training rows.


@dataclass(frozen=True, eq=False)
class Readable:
    rules: list[Rule]
    outcomes: Outcomes  # Of such trees, each on rows that it was not grown on.
    blend_outcomes: Outcomes  # On the same rows.


def readable_model(verification: Verification, seed: int) -> Readable | None:
    """None for time series, whose columns no rule can test."""
    dataset, decision = verification.design.dataset, verification.blend.decision
    if dataset.is_temporal:
        return None
    table = without_text(dataset.X)
    levels = find_levels(table)
    matrix, target = to_codes(table, levels), dataset.target
    size = MOST_CELLS // int(np.clip(table.shape[1], 10, MOST_COLUMNS))
    rare = target.positive if is_rare(verification.outcomes) else None
    leaves = int(np.clip(target.width, LEAVES, MOST_LEAVES))

    def grown(rows: np.ndarray) -> tuple[Tree, np.ndarray, np.ndarray]:
        """Return a tree of the strata, with each node's mean target and its scores."""
        some = rows[_sample(dataset.strata[rows], size, rare, seed)]
        X, y = matrix[some], dataset.strata[some]
        training = TrainingSet(_screened(X, y), y, levels, dataset.dependence.take(some))
        tree = _small_tree(training, leaves, LEAST_LEAF if rare is None else LEAST_RARE_LEAF, seed)
        # The leaves are counted again, since the sample may favour a class and has no weights.
        rows = rows[stratified_sample(dataset.strata[rows], COUNTED, seed)]
        rows = rows[dataset.strata[rows] < training.n_classes]
        rows = rows[
            as_weighted(len(rows), None if dataset.weights is None else dataset.weights[rows])
        ]
        tree = replace(tree, counts=tree.count(matrix[rows], dataset.strata[rows]))
        reached = tree.route(matrix[rows])
        sizes = np.maximum(reached.sum(axis=0), 1e-9)[:, None]
        means = reached.T @ target.encode(dataset.y[rows]) / sizes
        if not target.classes:
            return tree, means, means
        counts = np.pad(tree.counts, ((0, 0), (0, target.width - training.n_classes)))
        return tree, means, _probabilities(replace(tree, counts=counts))

    parts = []
    for fold in held_out_folds(verification, TESTED):
        split = fold.split
        tree, _, scores = grown(split.train)
        parts.append(tree.route(matrix[split.test]) @ scores)
    held_out = np.vstack(parts)
    blend = verification.outcomes.take(slice(len(held_out)))
    tree, means, scores = grown(np.arange(len(dataset.y)))
    decided = target.decide(target.predictions(scores), decision)
    covered = tree.counts.sum(axis=1) / tree.counts[0].sum()
    rules = [
        Rule(
            _conditions(tree, leaf, list(table), levels), decided[leaf], means[leaf], covered[leaf]
        )
        for leaf in np.flatnonzero(tree.attribute < 0).tolist()
    ]
    return Readable(rules, blend.with_scores(held_out, decision), blend)


def _sample(strata: np.ndarray, size: int, rare: int | None, seed: int) -> np.ndarray:
    """Return the positions of `size` rows, of which a rare class gets as many as half."""
    if rare is None:
        return stratified_sample(strata, size, seed)
    own = np.random.default_rng(seed).permutation(np.flatnonzero(strata == rare))[: size // 2]
    others = np.flatnonzero(strata != rare)
    return np.union1d(own, others[stratified_sample(strata[others], size - len(own), seed)])


def _screened(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """With all but the columns of highest correlation ratio made constant, and so never tested."""
    if X.shape[1] <= MOST_COLUMNS:
        return X
    members = (y[:, None] == np.unique(y)).astype(float)
    kept = strongest_columns(X, members, MOST_COLUMNS, scales=members.mean(axis=0))
    return np.where(np.isin(np.arange(X.shape[1]), kept), X, 0)


def _small_tree(training: TrainingSet, leaves: int, least_leaf: float, seed: int) -> Tree:
    """Pruned by deviance, which keeps a split that changes a rare class's odds but no decision."""
    how = Growth(ENTROPY, BINARY, fractions=False, min_leaf=max(2.0, least_leaf * len(training.y)))
    kept, held_out = training.last_fold(3, seed)
    X, y = training.matrix[held_out], training.y[held_out]
    losses = {
        size: -(tree.count(X, y) * np.log(_probabilities(tree)))[tree.attribute < 0].sum()
        for size, tree in _prunings(training.grow(how, kept), leaves).items()
    }
    best = min(losses, key=losses.__getitem__)
    prunings = _prunings(training.grow(how), leaves)
    return prunings[min(prunings, key=lambda size: (size < best, abs(size - best)))]


def _prunings(tree: Tree, leaves: int) -> dict[int, Tree]:
    """By size, the subtrees of least deviance that have no more than so many leaves."""
    deviance = -(tree.counts * np.log(_probabilities(tree))).sum(axis=1)
    found = {}
    for penalty in PENALTIES[::-1] * deviance[0]:
        pruned = prune(tree, deviance + penalty)
        if pruned.n_leaves > leaves:
            break
        found[pruned.n_leaves] = pruned
    return found


def _probabilities(tree: Tree) -> np.ndarray:
    return smoothed(tree.counts, tree.counts[np.maximum(tree.parent, 0)])


def _conditions(
    tree: Tree, leaf: int, names: list[str], levels: list[list[str] | None]
) -> dict[str, Condition]:
    """What a row must satisfy to reach the leaf, with one condition for each attribute tested."""
    path = [leaf]
    while path[0]:
        path.insert(0, tree.parent[path[0]])
    first_key = np.cumsum(tree.n_keys) - tree.n_keys
    bounds = np.tile([-np.inf, np.inf], (len(names), 1))
    conditions: dict[str, Condition] = {}
    for node, child in pairwise(path):
        j, is_second = tree.attribute[node], child != node + 1
        run = slice(first_key[node], first_key[node] + tree.n_keys[node])
        if known := levels[j]:
            codes = tree.keys[run][tree.branches[run] == is_second]
            conditions[names[j]] = [known[int(code)] for code in codes]
        else:
            bounds[j, int(not is_second)] = tree.keys[run][0]
            conditions[names[j]] = tuple(bounds[j])
    return conditions
