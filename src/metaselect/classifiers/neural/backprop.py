"""The multilayer perceptron."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.utils import check_random_state

from metaselect.classifiers.encoded import SoftmaxClassifier, log_shares
from metaselect.numerics.sampling import training_sample


class Backprop(SoftmaxClassifier):
    """scikit-learn's perceptron with one sigmoid layer, trained by `epochs` steps of L-BFGS.

    If None, `hidden_units` is eight more than the classes, up to 64. At most about `max_rows`
    rows are used.

    References
    ----------
    Rumelhart, Hinton and Williams (1986). Learning representations by back-propagating errors.
    Nature 323.
    """

    def __init__(
        self,
        hidden_units: int | None = None,
        weight_decay: float = 0.4,
        epochs: int = 60,
        max_rows: int = 20_000,
        random_state: int | None = None,
    ) -> None:
        self.hidden_units = hidden_units
        self.weight_decay = weight_decay
        self.epochs = epochs
        self.max_rows = max_rows
        self.random_state = random_state

    def _fit(self, X: np.ndarray, codes: np.ndarray) -> None:
        random = check_random_state(self.random_state)
        rows = training_sample(codes, self.max_rows, random)
        self.model_ = MLPClassifier(
            (self.hidden_units or min(8 + len(self.classes_), 64),),
            activation="logistic",
            solver="lbfgs",
            alpha=self.weight_decay,
            max_iter=self.epochs,
            random_state=int(random.randint(2**31 - 1)),
        )
        # Stopping early is intended.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self.model_.fit(X[rows], codes[rows])
        # Only training needs the generator, and a saved model holds none.
        vars(self.model_).pop("_random_state", None)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return log_shares(self.model_.predict_proba(X))
