"""Quinlan's C4.5."""

from scipy.special import betaincinv

from metaselect.classifiers.symbolic import check_count, check_share
from metaselect.classifiers.trees.base import TreeClassifier
from metaselect.classifiers.trees.growth import GAIN_RATIO, PER_VALUE, Growth
from metaselect.classifiers.trees.pruning import prune, training_errors
from metaselect.classifiers.trees.training import TrainingSet
from metaselect.classifiers.trees.tree import Tree


class C45(TreeClassifier):
    """A gain-ratio tree with a branch per nominal value, pruned by pessimistic error estimates.

    A lower `confidence` prunes harder. Two branches of each test hold at least `min_leaf` rows.

    References
    ----------
    Quinlan (1993). C4.5: Programs for Machine Learning.
    Quinlan (1996). Improved use of continuous attributes in C4.5. JAIR 4. The source of the price
    on numeric cuts.
    """

    def __init__(self, confidence: float = 0.25, min_leaf: int = 2) -> None:
        self.confidence = confidence
        self.min_leaf = min_leaf

    def _build(self, training: TrainingSet) -> Tree:
        check_share(confidence=self.confidence)
        check_count(1, min_leaf=self.min_leaf)
        tree = training.grow(Growth(GAIN_RATIO, PER_VALUE, min_leaf=float(self.min_leaf)))
        sizes, errors = tree.counts.sum(axis=1), training_errors(tree)
        # The upper confidence limit of a binomial error rate.
        return prune(tree, sizes * betaincinv(errors + 1, sizes - errors, 1 - self.confidence))
