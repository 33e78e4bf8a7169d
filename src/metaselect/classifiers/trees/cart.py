"""The CART of Breiman, Friedman, Olshen and Stone."""

from sklearn.utils import check_scalar

from metaselect.classifiers.symbolic import check_count
from metaselect.classifiers.trees.base import TreeClassifier
from metaselect.classifiers.trees.growth import BINARY, GINI, Growth
from metaselect.classifiers.trees.pruning import cost_complexity_tree
from metaselect.classifiers.trees.training import TrainingSet
from metaselect.classifiers.trees.tree import Tree


class CART(TreeClassifier):
    """A binary Gini tree, with cost-complexity pruning chosen by cross-validation.

    It keeps the smallest tree within `standard_errors` of the best over `folds` folds. A missing
    value follows the larger branch. With `linear_combinations`, a test may also be on one of the
    canonical variates of the numeric attributes, which are found once, from all the rows.

    References
    ----------
    Breiman, Friedman, Olshen and Stone (1984). Classification and Regression Trees.
    """

    _growth = Growth(GINI, BINARY, fractions=False)

    def __init__(
        self,
        folds: int = 10,
        standard_errors: float = 1.0,
        random_state: int | None = 0,
        linear_combinations: bool = True,
    ) -> None:
        self.folds = folds
        self.standard_errors = standard_errors
        self.random_state = random_state
        self.linear_combinations = linear_combinations

    def _build(self, training: TrainingSet) -> Tree:
        check_count(2, folds=self.folds)
        check_scalar(self.standard_errors, "standard_errors", (int, float), min_val=0)
        if self.linear_combinations not in (True, False):
            raise ValueError(
                f"linear_combinations is true or false, not {self.linear_combinations!r}."
            )
        folds = training.folds(self.folds, self.random_state)
        return cost_complexity_tree(training, self._growth, folds, self.standard_errors)
