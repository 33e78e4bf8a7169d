"""TClass: temporal features and a classifier, as one estimator."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import RidgeCV
from sklearn.preprocessing import StandardScaler
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from metaselect.numerics.probabilities import softmax
from metaselect.temporal.features import TemporalFeatures

PENALTIES = np.logspace(0, 4, 9)
MAX_SCORE = 5.0  # A rare event has a huge standard score, which would sway a linear model.
SHARPNESS = 4.0  # A perfect ridge fit gives the true class odds of e⁴ against each other one.


class TableClassifier(ClassifierMixin, BaseEstimator):
    """Extremely randomised trees, blended with a ridge regression tuned by leave-one-out.

    The trees find the few events that matter. The ridge adds up many weak signs, as where a class
    is spread over many channels. `ridge_weight` is its share of each probability.
    """

    def __init__(
        self, n_estimators: int = 200, ridge_weight: float = 1 / 3, random_state: Any = None
    ) -> None:
        self.n_estimators = n_estimators
        self.ridge_weight = ridge_weight
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Fit the trees and the ridge regression to the table."""
        if not 0 <= self.ridge_weight <= 1:
            raise ValueError(f"ridge_weight must be from 0 to 1, not {self.ridge_weight!r}.")
        X, y = validate_data(self, X, y, dtype=np.float64, ensure_min_samples=2)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.scaler_ = StandardScaler().set_output(transform="default").fit(X)
        scores = self.scaler_.transform(X)
        trees = ExtraTreesClassifier(self.n_estimators, random_state=self.random_state)
        self.trees_ = trees.fit(scores, codes)
        indicators = np.eye(len(self.classes_))[codes]
        self.ridge_ = RidgeCV(PENALTIES).fit(scores.clip(-MAX_SCORE, MAX_SCORE), indicators)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each class, in the order of `classes_`."""
        check_is_fitted(self)
        scores = self.scaler_.transform(validate_data(self, X, dtype=np.float64, reset=False))
        fits = self.ridge_.predict(scores.clip(-MAX_SCORE, MAX_SCORE)).reshape(len(scores), -1)
        linear, trees = softmax(SHARPNESS * fits, axis=1), self.trees_.predict_proba(scores)
        return self.ridge_weight * linear + (1 - self.ridge_weight) * trees

    def predict(self, X: Any) -> np.ndarray:
        """Return the most probable class of each row."""
        most_probable = self.predict_proba(X).argmax(axis=1)
        return self.classes_[most_probable]


class TClass(ClassifierMixin, BaseEstimator):
    """Classifies series: `features`, a `TemporalFeatures`, then `classifier` on its table.

    The default classifier is `TableClassifier`. With one of metaselect's trees or rule lists,
    `to_text` gives the model in sentences. `random_state`, if given, seeds both parts.

    References
    ----------
    Kadous (2002). Temporal Classification: Extending the Classification Paradigm to Multivariate
    Time Series. PhD thesis, University of New South Wales.
    """

    def __init__(
        self,
        classifier: Any = None,
        features: TemporalFeatures | None = None,
        random_state: Any = None,
    ) -> None:
        self.classifier = classifier
        self.features = features
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Learn the features from the series, and then the classifier from their table."""
        self.features_ = self._seeded(self.features, TemporalFeatures())
        self.classifier_ = self._seeded(self.classifier, TableClassifier())
        self.classifier_.fit(self.features_.fit_transform(X, y), y)
        self.classes_ = self.classifier_.classes_
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Return the class of each series."""
        check_is_fitted(self)
        return self.classifier_.predict(self.features_.transform(X))

    @available_if(lambda self: self.classifier is None or hasattr(self.classifier, "predict_proba"))
    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each class for each series, in the order of `classes_`."""
        check_is_fitted(self)
        return self.classifier_.predict_proba(self.features_.transform(X))

    def to_text(self) -> str:
        """Return the fitted tree or rule list, with each test as a sentence about the series."""
        check_is_fitted(self)
        if not hasattr(self.classifier_, "to_text"):
            raise ValueError(
                f"{type(self.classifier_).__name__} has no text form. Use a tree or rule list from "
                "metaselect.classifiers, as in TClass(C45())."
            )
        return self.classifier_.to_text(phrase=self.features_.phrase)

    def _seeded(self, given: Any, default: Any) -> Any:
        part = clone(default if given is None else given)
        if self.random_state is None:
            return part
        seeds = [name for name in part.get_params() if name.split("__")[-1] == "random_state"]
        return part.set_params(**dict.fromkeys(seeds, self.random_state))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = tags.input_tags.allow_nan = True
        return tags
