"""NewId, a descendant of ID3."""

from dataclasses import replace

from metaselect.classifiers.symbolic import check_count
from metaselect.classifiers.trees.base import TreeClassifier
from metaselect.classifiers.trees.growth import ENTROPY, PER_VALUE, Growth
from metaselect.classifiers.trees.pruning import prune, training_errors
from metaselect.classifiers.trees.training import TrainingSet
from metaselect.classifiers.trees.tree import Tree

TRAINING_WEIGHT = 0.1  # Of a training error against a held-out one, which mostly settles ties.


class NewId(TreeClassifier):
    """An information-gain tree with a branch per nominal value, pruned on held-out rows.

    One row in `hold_one_in` is held out, and a subtree becomes a leaf where that would classify
    those rows better. They then join the class counts of the leaves.

    References
    ----------
    Quinlan (1986). Induction of decision trees. Machine Learning 1.
    Michie, Spiegelhalter and Taylor (1994). Machine Learning, Neural and Statistical
    Classification, chapter 5.
    """

    def __init__(self, hold_one_in: int = 10, random_state: int | None = 0) -> None:
        self.hold_one_in = hold_one_in
        self.random_state = random_state

    def _build(self, training: TrainingSet) -> Tree:
        check_count(2, hold_one_in=self.hold_one_in)
        rows, held_out = training.last_fold(self.hold_one_in, self.random_state)
        tree = training.grow(Growth(ENTROPY, PER_VALUE), rows)
        cost = training.mistakes(tree, held_out) + TRAINING_WEIGHT * training_errors(tree)
        tree = prune(tree, cost)
        added = tree.count(training.matrix[held_out], training.y[held_out])
        return replace(tree, counts=tree.counts + added)
