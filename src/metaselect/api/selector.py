"""The whole selection as one scikit-learn classifier or regressor."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, assert_all_finite
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from metaselect.api.request import Request
from metaselect.data import limits
from metaselect.evaluation.protocol import SplitMode
from metaselect.targets.numbers.target import COVERAGE
from metaselect.targets.target import Predictions


class _Selector(BaseEstimator):
    """What the classifier and the regressor share."""

    budget: float | None

    def _select(self, X: Any, y: Any, task: str, **per_row: Any) -> None:
        keywords = self.get_params(deep=False) | {"task": task}
        keywords |= {name: values for name, values in per_row.items() if values is not None}
        keywords["seed"] = _seed(keywords.pop("random_state"))
        advice = Request(X, y, keywords, needs_model=True).run()
        assert advice.model is not None
        self.advice_ = replace(advice, verification=None, outcomes=None, dataset=None)
        self.model_ = advice.model
        self.chosen_ = advice.chosen

    def _predictions(self, X: Any, coverage: float | None = None) -> Predictions:
        check_is_fitted(self)
        return self.model_.classify(self.model_.read(self._check(X, reset=False)).X, coverage)

    def _check(self, X: Any, reset: bool) -> Any:
        if hasattr(X, "columns"):  # Of pandas, Polars or Arrow, and so matched by name.
            if reset:
                validate_data(self, X, skip_check_array=True)
                # scikit-learn records the names only where they are text.
                self._columns = list(getattr(X, "column_names", X.columns))
            return X
        if issparse(X):
            limits.check_shape("X", X.shape[0], X.shape[-1])
            X = X.toarray()
        lenient = {
            "dtype": None,
            "ensure_all_finite": False,
            "ensure_min_samples": 2 if reset else 1,
        }
        array = validate_data(self, X, reset=reset, **lenient)
        if reset:
            self._columns = [f"x{j}" for j in range(array.shape[1])]
        return pd.DataFrame(array, columns=self._columns)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        tags.non_deterministic = self.budget is not None
        return tags


class MetaSelectClassifier(ClassifierMixin, _Selector):
    """Chooses and blends algorithms as `recommend` does, from the training rows alone.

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
        random_state: int | np.random.RandomState | None = 0,
        *,
        metric: str | Callable[..., Any] | None = None,
        positive: Any = None,
        order: str | None = None,
        split: SplitMode = "auto",
        single: bool = False,
        algorithms: Sequence[str] | None = None,
        memory: int | None = None,
        weight: str | None = None,
        precision: float | None = None,
        recall: float | None = None,
        top: float | None = None,
        threshold: float | None = None,
    ) -> None:
        self.study = study
        self.verify = verify
        self.budget = budget
        self.costs = costs
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.metric = metric
        self.positive = positive
        self.order = order
        self.split = split
        self.single = single
        self.algorithms = algorithms
        self.memory = memory
        self.weight = weight
        self.precision = precision
        self.recall = recall
        self.top = top
        self.threshold = threshold

    def fit(
        self, X: Any, y: Any, groups: Any = None, order: Any = None, sample_weight: Any = None
    ) -> Self:
        """Choose and fit a blend. Each optional argument names a column, or has a value per row."""
        X = self._check(X, reset=True)
        if not isinstance(y, pd.Series | pd.DataFrame | pd.Categorical):
            y = column_or_1d(y, warn=True)
            if y.dtype.kind == "f":
                check_classification_targets(y)
        self._select(X, y, "classification", group=groups, order=order, weight=sample_weight)
        # The model sorts its classes as text, which puts 10 before 2.
        labels = np.asarray(self.model_.schema.labels())
        self._codes = np.argsort(labels)
        self.classes_ = labels[self._codes]
        return self

    def predict(self, X: Any) -> np.ndarray:
        predicted = self._predictions(X).predicted
        return self.classes_[np.argsort(self._codes)[predicted]]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return calibrated probabilities, in the order of `classes_`."""
        return self._predictions(X).scores[:, self._codes]


class MetaSelectRegressor(RegressorMixin, _Selector):
    """Chooses and blends algorithms for a numeric target, as `MetaSelectClassifier` does.

    Attributes
    ----------
    advice_ : Advice
    chosen_ : str
    model_ : Model
        What `save_model` stores.
    """

    def __init__(
        self,
        study: str | Path | None = None,
        verify: bool = True,
        budget: float | None = None,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
        *,
        metric: str | Callable[..., Any] | None = None,
        order: str | None = None,
        split: SplitMode = "auto",
        single: bool = False,
        algorithms: Sequence[str] | None = None,
        memory: int | None = None,
        weight: str | None = None,
    ) -> None:
        self.study = study
        self.verify = verify
        self.budget = budget
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.metric = metric
        self.order = order
        self.split = split
        self.single = single
        self.algorithms = algorithms
        self.memory = memory
        self.weight = weight

    def fit(
        self, X: Any, y: Any, groups: Any = None, order: Any = None, sample_weight: Any = None
    ) -> Self:
        """Choose and fit a blend. Each optional argument names a column, or has a value per row."""
        X = self._check(X, reset=True)
        if not isinstance(y, pd.Series | pd.DataFrame):
            y = column_or_1d(y, warn=True)
            assert_all_finite(y, input_name="y")
        self._select(X, y, "regression", group=groups, order=order, weight=sample_weight)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Return the prediction for each row."""
        return self._predictions(X).predicted

    def predict_interval(self, X: Any, coverage: float = COVERAGE) -> np.ndarray:
        """Return the low and the high end of each row's prediction interval, as two columns."""
        return self._predictions(X, coverage).scores[:, 1:]


def _seed(random_state: Any) -> int:
    """None is 0, so that the global random state is neither read nor moved."""
    if random_state is None or isinstance(random_state, Integral):
        return int(random_state or 0)
    return int.from_bytes(random_state.bytes(4))
