"""Müller and Wysotzki's Cal5."""

import numpy as np

from metaselect.classifiers.symbolic import check_share
from metaselect.classifiers.trees.base import TreeClassifier
from metaselect.classifiers.trees.growth import GAIN_RATIO, INTERVALS, Growth
from metaselect.classifiers.trees.pruning import prune, training_errors
from metaselect.classifiers.trees.training import TrainingSet
from metaselect.classifiers.trees.tree import Tree

THRESHOLDS = (0.6, 0.75, 0.9, 0.99)
ALPHAS = (0.2, 0.9)
FOLDS = 3


class Cal5(TreeClassifier):
    """A tree that cuts each attribute into intervals by confidence bounds on the class shares.

    An interval grows until, at error level `alpha`, one class surely has more than `threshold` of
    it, which makes it a leaf, or none can have. Like neighbours merge, and the attribute whose
    intervals have the best gain ratio is tested. A setting left as None is chosen by
    cross-validation, and stored in `threshold_` or `alpha_`.

    References
    ----------
    Müller and Wysotzki (1994). Automatic construction of decision trees for classification. Annals
    of Operations Research 52.
    """

    def __init__(
        self,
        threshold: float | None = None,
        alpha: float | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.threshold = threshold
        self.alpha = alpha
        self.random_state = random_state

    def _build(self, training: TrainingSet) -> Tree:
        candidates = [
            _growth(threshold, alpha)
            for threshold in (THRESHOLDS if self.threshold is None else [self.threshold])
            for alpha in (ALPHAS if self.alpha is None else [self.alpha])
        ]
        best = candidates[0]
        if len(candidates) > 1:
            folds = training.folds(FOLDS, self.random_state)
            best = min(candidates, key=lambda how: sum(_mistakes(training, how, *f) for f in folds))
        self.threshold_, self.alpha_ = best.dominance, best.alpha
        tree = training.grow(best)
        # Branches that all predict one class merge.
        return prune(tree, training_errors(tree))


def _growth(threshold: float, alpha: float) -> Growth:
    check_share(threshold=threshold, alpha=alpha)
    return Growth(GAIN_RATIO, INTERVALS, dominance=float(threshold), alpha=float(alpha))


def _mistakes(training: TrainingSet, how: Growth, rows: np.ndarray, held_out: np.ndarray) -> float:
    tree = training.grow(how, rows)
    return training.mistakes(tree, held_out)[tree.attribute < 0].sum()
