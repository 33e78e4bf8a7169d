"""The base of the classifiers that make their own features."""

from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from metaselect.numerics.dependence import Dependence
from metaselect.numerics.probabilities import softmax
from metaselect.numerics.resampling import deal_folds, hold_out
from metaselect.preprocessing.features import FeatureMatrix, Features
from metaselect.preprocessing.raw import RawEncoder, RawMatrix

INNER_FOLDS = 8
HELD_OUT = 1 / 8
MAX_HELD_OUT = 4000  # Rows.
BLOCK_CELLS = 4_000_000  # Scored at once, so that prediction needs bounded memory.


class Training(NamedTuple):
    """What a subclass learns from: the features, the classes and an inner split."""

    X: FeatureMatrix
    y: np.ndarray
    train: np.ndarray  # With `valid`, an inner split on which to stop early or to tune.
    valid: np.ndarray
    is_ordered: bool  # Then `valid` has the latest rows, which the final model must learn too.
    random: np.random.RandomState


class FeatureClassifier(ClassifierMixin, BaseEstimator):
    """The base of the classifiers that use numbers, nominal values, dates, text and gaps.

    Subclasses have the parameters `features`, a mapping of those of `Features`, and `random_state`.
    They give `_fit` and `_probabilities`, and always see two classes and a feature.
    """

    features: dict[str, Any] | None
    random_state: int | None
    parsed_input = RawMatrix  # The pipeline hands this over in place of a DataFrame.

    def fit(
        self, X: Any, y: Any, groups: np.ndarray | None = None, order: np.ndarray | None = None
    ) -> Self:
        """Learn from the rows of `X`. Inner splits keep `groups` whole and follow `order`."""
        raw = self._read(X, reset=True)
        y = column_or_1d(y, warn=True)
        check_consistent_length(raw.values, y)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.class_prior_ = np.bincount(codes) / len(codes)
        self.features_ = None
        if len(self.classes_) == 1:
            return self
        random, dependence = check_random_state(self.random_state), Dependence.of(groups, order)
        features = Features(**self.features or {})
        matrix = features.fit_transform(
            raw, codes, deal_folds(codes, INNER_FOLDS, random, dependence)
        )
        if matrix.numbers.size or matrix.codes.size:
            held = hold_out(codes, min(HELD_OUT, MAX_HELD_OUT / len(y)), random, dependence)
            # A handful of rows has none to spare, and is its own judge.
            train, valid = np.flatnonzero(~held), np.flatnonzero(held if held.any() else ~held)
            self.features_ = features
            self._fit(Training(matrix, codes, train, valid, dependence.order is not None, random))
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each class, in the order of `classes_`."""
        check_is_fitted(self)
        raw = self._read(X, reset=False)
        if self.features_ is None or not len(raw):
            return np.tile(self.class_prior_, (len(raw), 1))
        step = max(BLOCK_CELLS // (raw.shape[1] + 200), 1)
        blocks = (raw.take(slice(start, start + step)) for start in range(0, len(raw), step))
        return np.vstack([self._probabilities(self.features_.transform(block)) for block in blocks])

    def predict(self, X: Any) -> np.ndarray:
        """Return the most probable class of each row."""
        most_probable = self.predict_proba(X).argmax(axis=1)
        return self.classes_[most_probable]

    def _fit(self, training: Training) -> None:
        raise NotImplementedError

    def _probabilities(self, X: FeatureMatrix) -> np.ndarray:
        raise NotImplementedError

    def _read(self, X: Any, reset: bool) -> RawMatrix:
        if isinstance(X, RawMatrix):
            return X
        if reset:
            self.encoder_ = RawEncoder().fit(X) if isinstance(X, pd.DataFrame) else None
        if self.encoder_ is not None:
            validate_data(self, X, reset=reset, skip_check_array=True)
            return self.encoder_.transform(pd.DataFrame(X))
        numbers = validate_data(self, X, reset=reset, dtype=float, ensure_all_finite="allow-nan")
        return RawMatrix.of_numbers(numbers)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def class_probabilities(scores: np.ndarray) -> np.ndarray:
    """Return probabilities from a score per class or, for two classes, the second one's lead."""
    scores = scores.reshape(len(scores), -1).astype(np.float64)
    if scores.shape[1] == 1:
        scores = np.hstack([np.zeros_like(scores), scores])
    return softmax(scores, floor=-60)


def validation_loss(probabilities: np.ndarray, y: np.ndarray) -> float:
    """Return the log-loss by which a fit stops early or chooses its penalty.

    It charges less for a confident mistake than the reported log-loss does, so that one wrong label
    among few held-out rows has less say.
    """
    return -float(np.log(probabilities[np.arange(len(y)), y] + 1e-9).mean())
