"""The whole selection as one scikit-learn classifier."""

import time
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from metaselect.advice.evidence import read_evidence
from metaselect.advice.recommendation import advise
from metaselect.data.load import from_memory
from metaselect.evaluation.fitting import Predictions
from metaselect.models.model import Model


class MetaSelectClassifier(ClassifierMixin, BaseEstimator):
    """Chooses an algorithm as `recommend` does, from the training rows alone, and fits it.

    The parameters are those of `recommend`, with `random_state` for its seed.

    Attributes
    ----------
    advice_ : Advice
    chosen_ : str
    model_ : Model
        What `save_model` stores.
    classes_ : array
    """

    def __init__(
        self,
        study: str | Path | None = None,
        verify: bool = True,
        budget: float | None = None,
        costs: dict[Any, dict[Any, float]] | None = None,
        n_jobs: int | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.study = study
        self.verify = verify
        self.budget = budget
        self.costs = costs
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        started, seed = time.monotonic(), self.random_state or 0
        X, y = self._check(X, reset=True), column_or_1d(y, warn=True)
        check_classification_targets(y)
        dataset, evidence = from_memory(X, y, costs=self.costs), read_evidence(self.study)
        self.advice_ = advise(
            dataset,
            evidence,
            verify=self.verify,
            budget=self.budget,
            n_jobs=self.n_jobs,
            seed=seed,
            started=started,
        )
        self.chosen_ = self.advice_.chosen
        algorithm = evidence.algorithms[self.chosen_]
        self.model_ = Model.train(algorithm, dataset, evidence.imputation, seed)
        self.classes_ = np.unique(y)
        # The model sorts its classes as text, which puts 10 before 2.
        self._codes = np.array([dataset.classes.index(str(label)) for label in self.classes_])
        return self

    def predict(self, X: Any) -> np.ndarray:
        predicted = self._predictions(X).predicted
        return self.classes_[np.argsort(self._codes)[predicted]]

    def predict_proba(self, X: Any) -> np.ndarray:
        """The winner's probabilities, or the softmax of its margins, which is not calibrated."""
        found = self._predictions(X)
        scores = found.scores[:, self._codes]
        if found.score_kind == "margin":
            scores = np.exp(scores - scores.max(axis=1, keepdims=True))
        return scores / scores.sum(axis=1, keepdims=True)

    def _predictions(self, X: Any) -> Predictions:
        check_is_fitted(self)
        return self.model_.classify(self.model_.read(self._check(X, reset=False)))

    def _check(self, X: Any, reset: bool) -> Any:
        if isinstance(X, pd.DataFrame):
            return validate_data(self, X, skip_check_array=True) if reset else X
        lenient = {
            "dtype": None,
            "ensure_all_finite": False,
            "ensure_min_samples": 2 if reset else 1,
        }
        array = validate_data(self, X, reset=reset, **lenient)
        numbered = [f"x{j}" for j in range(array.shape[1])]
        return pd.DataFrame(array, columns=getattr(self, "feature_names_in_", numbered))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.non_deterministic = self.verify or self.budget is not None
        return tags
