"""The support vector machine."""

import numpy as np
from sklearn.svm import SVC
from sklearn.utils import check_random_state

from metaselect.classifiers.encoded import MarginClassifier, per_class
from metaselect.numerics.sampling import training_sample


class SVM(MarginClassifier):
    """scikit-learn's RBF-kernel SVC, on a stratified sample of at most about `max_rows` rows.

    References
    ----------
    Cortes and Vapnik (1995). Support-vector networks. Machine Learning 20.
    """

    def __init__(
        self,
        C: float = 1.0,
        gamma: float | str = "scale",
        max_rows: int = 10_000,
        random_state: int | None = None,
    ) -> None:
        self.C = C
        self.gamma = gamma
        self.max_rows = max_rows
        self.random_state = random_state

    def _fit(self, X: np.ndarray, codes: np.ndarray) -> None:
        rows = training_sample(codes, self.max_rows, check_random_state(self.random_state))
        self.model_ = SVC(C=self.C, gamma=self.gamma).fit(X[rows], codes[rows])

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return per_class(self.model_.decision_function(X))
