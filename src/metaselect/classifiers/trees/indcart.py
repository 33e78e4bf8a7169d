"""CART as in Buntine's IND package."""

from metaselect.classifiers.trees.cart import CART
from metaselect.classifiers.trees.growth import BINARY, GINI, Growth


class IndCART(CART):
    """CART that sends a missing value down both branches in fractions, and prunes less.

    By default it keeps the tree with the fewest errors over five folds. It tests one attribute
    at a time.

    References
    ----------
    Buntine and Caruana (1991). Introduction to IND and recursive partitioning. NASA Ames Research
    Center.
    """

    _growth = Growth(GINI, BINARY, fractions=True)

    def __init__(
        self, folds: int = 5, standard_errors: float = 0.0, random_state: int | None = 0
    ) -> None:
        self.folds = folds
        self.standard_errors = standard_errors
        self.random_state = random_state
