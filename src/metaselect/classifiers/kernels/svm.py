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
        sample = np.ascontiguousarray(X[rows], np.float64)
        self.model_ = SVC(C=self.C, gamma=self._numeric_gamma(sample)).fit(sample, codes[rows])

    def _numeric_gamma(self, X: np.ndarray) -> float | str:
        """Return the number that SVC documents for "scale" or "auto", which it does not expose."""
        if self.gamma == "scale":
            variance = float(X.var())
            return 1 / (X.shape[1] * variance) if variance else 1.0
        return 1 / X.shape[1] if self.gamma == "auto" else self.gamma

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return per_class(self.model_.decision_function(X))
