"""Present a saved model as a fitted scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags

from metaselect.models.answers import probabilities
from metaselect.models.predictor import Predictor


class _ModelEstimator(BaseEstimator):
    """This takes all that `Model.predict` does. Like `FrozenEstimator`, it is never refitted."""

    def __init__(self, model: Predictor) -> None:
        self.model = model

    @property
    def feature_names_in_(self) -> np.ndarray:
        """Return the names of the columns that the model was trained on."""
        return np.array(self.model.schema.names, dtype=object)

    @property
    def n_features_in_(self) -> int:
        """Return the number of columns that the model was trained on."""
        return len(self.model.schema.names)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Return the estimator unchanged, since it is fitted already."""
        return self

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.model.algorithm})"

    def __sklearn_clone__(self) -> Self:
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        return tags


class ModelClassifier(ClassifierMixin, _ModelEstimator):
    """A saved model of classes, as a fitted classifier."""

    @property
    def classes_(self) -> np.ndarray:
        """Return the classes, sorted by value."""
        return np.sort(self.model.labels)

    def predict(self, X: Any) -> np.ndarray:
        """Return the model's decisions, under any costs or threshold that it has."""
        return self.model.labels[self.model.classify(self.model.read(X).X).predicted]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probabilities in the order of `classes_`. Margins go through a softmax."""
        return probabilities(self.model, self.model.read(X).X)


class ModelRegressor(RegressorMixin, _ModelEstimator):
    """A saved model of numbers, as a fitted regressor."""

    def predict(self, X: Any) -> np.ndarray:
        """Return the model's predictions."""
        return self.model.classify(self.model.read(X).X).predicted
