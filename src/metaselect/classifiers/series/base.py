"""What the estimators of series share: reading series, making their features, and both tasks."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import ClassifierTags, RegressorTags, Tags, check_random_state
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from metaselect.classifiers.sample_weights import weighted_rows
from metaselect.classifiers.series.features import TRANSFORMS, SeriesFeatures
from metaselect.preprocessing.series import SeriesArrays, SeriesEncoder
from metaselect.temporal.channels import check_same_channels, read_channels


class SeriesEstimator(BaseEstimator):
    """An estimator that learns classes or numbers from random features of time series.

    It takes series in any form that `TClass` does. A subclass has a parameter for each name in
    `TRANSFORMS`, which says about how many features of that kind to make, and 0 for none.
    """

    parsed_input = SeriesArrays
    task: str
    random_state: Any

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Draw the transforms, and learn the target from the features that they make.

        Only the ratios of `sample_weight` matter, and series of weight 0 are left out.
        """
        widths = {name: getattr(self, name) for name in TRANSFORMS}
        self._check_parameters(widths)
        is_encoded = isinstance(X, SeriesArrays)
        self.encoder_ = None if is_encoded else SeriesEncoder().fit(read_channels(X))
        arrays, y = self._read(X), column_or_1d(y, warn=True)
        if len(y) != len(arrays):
            raise ValueError(f"X has {len(arrays)} series, but y has {len(y)} values for them.")
        rows, weights = weighted_rows(sample_weight, len(y))
        if len(rows) < len(y):
            arrays, y = [arrays[row] for row in rows], y[rows]
        if self._classifies():
            check_classification_targets(y)
            self.classes_, y = np.unique(y, return_inverse=True)
        random = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        self.features_ = SeriesFeatures().fit(arrays, widths, random)
        self._learn(self.features_.transform(arrays), y, weights, random)
        return self

    def _classifies(self) -> bool:
        return self.task == "classification"

    @available_if(_classifies)
    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each class for each series, in the order of `classes_`."""
        return self._outputs(X)

    def predict(self, X: Any) -> np.ndarray:
        """Return the class or the number of each series."""
        outputs = self._outputs(X)
        return self.classes_[outputs.argmax(axis=1)] if self._classifies() else outputs.ravel()

    def score(self, X: Any, y: Any) -> float:
        """Return the accuracy, or for numbers the coefficient of determination."""
        return (accuracy_score if self._classifies() else r2_score)(y, self.predict(X))

    def _learn(
        self,
        table: np.ndarray,
        y: np.ndarray,
        row_weights: np.ndarray | None,
        random: np.random.Generator,
    ) -> None:
        """Fit to the features, which may be overwritten, and to the class codes or numbers."""
        raise NotImplementedError

    def _apply(self, table: np.ndarray) -> np.ndarray:
        """Return the probabilities or the numbers for some rows of features."""
        raise NotImplementedError

    def _outputs(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return np.concatenate([self._apply(rows) for rows in self.features_.blocks(self._read(X))])

    def _read(self, X: Any) -> Sequence[np.ndarray]:
        if self.encoder_ is None:
            return X.arrays
        channels = read_channels(X)
        check_same_channels(channels, self.encoder_.symbols_)
        return self.encoder_.transform(channels).arrays

    def _check_parameters(self, widths: dict[str, Any]) -> None:
        if self.task not in ("classification", "regression"):
            raise ValueError(f"task must be 'classification' or 'regression', not {self.task!r}.")
        for name, width in widths.items():
            if not isinstance(width, Integral) or int(width) < 0:
                raise ValueError(f"{name} must be a whole number of features, not {width!r}.")
        if not any(widths.values()):
            raise ValueError(f"One of {', '.join(widths)} must be more than 0.")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.input_tags.three_d_array = tags.input_tags.allow_nan = True
        if self._classifies():
            tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        else:
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        return tags
