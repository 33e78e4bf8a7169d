"""The base of the classifiers that take nominal attributes and missing values as they are."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, check_X_y, validate_data

from metaselect.preprocessing.columns import (
    Columns,
    Levels,
    find_levels,
    polars_to_pandas,
    to_codes,
)

_MATRIX: dict[str, Any] = {"dtype": np.float64, "order": "C", "ensure_all_finite": "allow-nan"}
UNSEEN = -1  # The code of a nominal value that training lacked.


class NativeClassifier(ClassifierMixin, BaseEstimator):
    """A classifier that takes a DataFrame's non-numeric columns as nominal, and NaN as a gap.

    Subclasses give `fit` and `predict_proba`, on the matrices that the two readers here return.
    """

    levels_: Levels
    parsed_input = Columns  # The pipeline hands this over in place of a DataFrame.

    def predict(self, X: Any) -> np.ndarray:
        """Return the most probable class of each row."""
        most_probable = self.predict_proba(X).argmax(axis=1)
        return self.classes_[most_probable]

    def _read_training(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        """Return the matrix of values and the class codes, and set `levels_` and `classes_`."""
        X = X.frame if isinstance(X, Columns) else polars_to_pandas(X)
        if isinstance(X, pd.DataFrame):
            validate_data(self, X, y, skip_check_array=True)
            self.levels_ = find_levels(X)
            matrix, y = check_X_y(to_codes(X, self.levels_), y, estimator=self, **_MATRIX)
        else:
            matrix, y = validate_data(self, X, y, force_writeable=True, **_MATRIX)
            self.levels_ = [None] * matrix.shape[1]
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        return matrix, codes

    def _read(self, X: Any, unseen: float = np.nan) -> np.ndarray:
        """Return new rows in the training matrix's codes, with `unseen` for a new value."""
        if isinstance(X, Columns):
            return to_codes(X, self.levels_, unseen)
        check_is_fitted(self)
        X = polars_to_pandas(X)
        if isinstance(X, pd.DataFrame) or any(names is not None for names in self.levels_):
            validate_data(self, X, reset=False, skip_check_array=True)
            return to_codes(pd.DataFrame(X), self.levels_, unseen)
        return validate_data(self, X, reset=False, force_writeable=True, **_MATRIX)

    def _attribute_names(self) -> list[str]:
        default = [f"x{j}" for j in range(self.n_features_in_)]
        return list(getattr(self, "feature_names_in_", default))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
