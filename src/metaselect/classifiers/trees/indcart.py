"""CART as in Buntine's IND package."""

from metaselect.classifiers.trees.cart import CART
from metaselect.classifiers.trees.growth import BINARY, GINI, Growth


class IndCART(CART):
    """CART that sends a missing value down both branches in fractions, and prunes less.

    By default it keeps the tree with the fewest errors over five folds.

    References
    ----------
    Buntine and Caruana (1991). Introduction to IND and recursive partitioning. NASA Ames Research
    Center.
    """

    _growth = Growth(GINI, BINARY, fractions=True)

    def __init__(
        self, folds: int = 5, standard_errors: float = 0.0, random_state: int | None = 0
    ) -> None:
        super().__init__(folds, standard_errors, random_state)
