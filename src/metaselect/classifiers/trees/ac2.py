"""AC2, on flat tables."""

from metaselect.classifiers.symbolic import check_count
from metaselect.classifiers.trees.base import TreeClassifier
from metaselect.classifiers.trees.growth import BINARY, ENTROPY, Growth
from metaselect.classifiers.trees.pruning import cost_complexity_tree
from metaselect.classifiers.trees.training import TrainingSet
from metaselect.classifiers.trees.tree import Tree


class AC2(TreeClassifier):
    """A binary information-gain tree, whose size is chosen on held-out rows.

    One row in `hold_one_in` is held out to choose a penalty per leaf. The tree is then regrown on
    all rows, and pruned with that penalty.

    References
    ----------
    Michie, Spiegelhalter and Taylor (1994). Machine Learning, Neural and Statistical
    Classification, chapter 5.
    """

    def __init__(self, hold_one_in: int = 3, random_state: int | None = 0) -> None:
        self.hold_one_in = hold_one_in
        self.random_state = random_state

    def _build(self, training: TrainingSet) -> Tree:
        check_count(2, hold_one_in=self.hold_one_in)
        fold = training.last_fold(self.hold_one_in, self.random_state)
        return cost_complexity_tree(training, Growth(ENTROPY, BINARY), [fold], 0.0)
