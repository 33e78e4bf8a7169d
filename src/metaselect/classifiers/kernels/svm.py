"""The support vector machine."""

from typing import Any

import numpy as np
from sklearn.svm import SVC
from sklearn.utils import check_random_state

from metaselect.classifiers.encoded import MatrixClassifier
from metaselect.classifiers.sampling import sample_rows


class SVM(MatrixClassifier):
    """scikit-learn's RBF-kernel SVC, on a stratified sample of at most about `max_rows` rows."""

    def __init__(
        self,
        C: float = 1.0,
        gamma: float | str = "scale",
        max_rows: int = 10_000,
        random_state: int | None = 0,
    ) -> None:
        self.C = C
        self.gamma = gamma
        self.max_rows = max_rows
        self.random_state = random_state

    def decision_function(self, X: Any) -> np.ndarray:
        """A score per class, or for two classes the second one's lead."""
        scores = self._score_rows(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def _fit(self, X: np.ndarray, codes: np.ndarray) -> None:
        rows = sample_rows(codes, self.max_rows, check_random_state(self.random_state))
        self.model_ = SVC(C=self.C, gamma=self.gamma).fit(X[rows], codes[rows])

    def _scores(self, X: np.ndarray) -> np.ndarray:
        scores = self.model_.decision_function(X)
        return np.column_stack([np.zeros(len(X)), scores]) if scores.ndim == 1 else scores
