"""The base of the estimators that make their own features."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import ClassifierTags, RegressorTags, Tags, check_random_state
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from metaselect.classifiers.modern.objectives import POWERS, Objective, standardised
from metaselect.classifiers.sample_weights import weighted_rows
from metaselect.numerics.dependence import Dependence
from metaselect.numerics.probabilities import softmax
from metaselect.numerics.resampling import deal_folds, hold_out
from metaselect.preprocessing.columns import polars_to_pandas
from metaselect.preprocessing.features import FeatureMatrix, Features
from metaselect.preprocessing.raw import RawEncoder, RawMatrix
from metaselect.targets.numbers.target import Numbers

INNER_FOLDS = 8
HELD_OUT = 1 / 8
MAX_HELD_OUT = 4000  # Rows.
BLOCK_CELLS = 4_000_000  # Scored at once, so that prediction needs bounded memory.
BLOCK_ROWS = 4096  # The arrays of more rows would not stay in the processor's cache.


class Training(NamedTuple):
    """What a subclass learns from: the features, the target and an inner split."""

    X: FeatureMatrix
    y: np.ndarray  # Class codes, or numbers on the objective's scale.
    train: np.ndarray  # With `valid`, an inner split on which to stop early or to tune.
    valid: np.ndarray
    dependence: Dependence
    random: np.random.RandomState
    weights: np.ndarray | None = None  # Of the rows, with a mean of 1.

    @property
    def is_ordered(self) -> bool:
        """Whether the rows are in time order, so that `valid` has the latest."""
        return self.dependence.order is not None

    def weights_of(self, rows: np.ndarray) -> np.ndarray | None:
        """Return the weights of the given rows, or None if all rows count equally."""
        return None if self.weights is None else self.weights[rows]


class HeldOut(NamedTuple):
    """Some training rows, with the scores that a model gave them without having learnt them."""

    rows: np.ndarray
    scores: np.ndarray


class FeatureEstimator(BaseEstimator):
    """The base of the estimators that use numbers, nominal values, dates, text and gaps.

    Subclasses have the parameters `features`, a mapping of those of `Features`, and `random_state`.
    One with an `objective` is a regressor (see `Objective`), and any other is a classifier. They
    give `_fit` and `_scores`, and always see a target that varies and a feature.
    """

    features: dict[str, Any] | None
    random_state: int | None
    objective: str | None = None
    parsed_input = RawMatrix  # The pipeline hands this over in place of a DataFrame.
    _objectives: tuple[str | None, ...] = (None, *POWERS)  # Those that the subclass can learn by.
    _reads_ngrams = False  # Otherwise it is given a text's cross-fitted score for each class.

    def fit(
        self,
        X: Any,
        y: Any,
        groups: np.ndarray | None = None,
        order: np.ndarray | None = None,
        sample_weight: Any = None,
    ) -> Self:
        """Learn from the rows of `X`. Inner splits keep `groups` whole and follow `order`.

        Only the ratios of `sample_weight` matter, and rows of weight 0 are left out.
        """
        if self.objective not in self._objectives:
            choices = ", ".join(filter(None, self._objectives))
            raise ValueError(f"objective should be one of {choices}, not {self.objective!r}.")
        raw = self._read(X, reset=True)
        y = column_or_1d(y, warn=True)
        check_consistent_length(raw.values, y)
        dependence = Dependence.of(groups, order)
        rows, weights = weighted_rows(sample_weight, len(y))
        if len(rows) < len(y):
            raw, y, dependence = raw.take(rows), y[rows], dependence.take(rows)
        if self.objective is None:
            check_classification_targets(y)
            self.classes_, learnt = np.unique(y, return_inverse=True)
            self.class_prior_ = np.bincount(learnt, weights) / len(y)
            strata = supervision = learnt
        else:
            y = check_array(y, ensure_2d=False, dtype=np.float64, input_name="y")
            self.objective_ = Objective.of(self.objective, y, weights)
            learnt = self.objective_.encode(y)
            strata, supervision = Numbers().strata(y), standardised(learnt)
        self.features_ = None
        if not np.ptp(learnt):
            return self
        random = check_random_state(self.random_state)
        features = Features(**self.features or {})
        folds = deal_folds(strata, INNER_FOLDS, random, dependence)
        matrix = features.fit_transform(raw, supervision, folds, self._reads_ngrams)
        if matrix.numbers.size or matrix.codes.size:
            held = hold_out(strata, min(HELD_OUT, MAX_HELD_OUT / len(y)), random, dependence)
            # A handful of rows has none to spare, and is its own judge.
            train, valid = np.flatnonzero(~held), np.flatnonzero(held if held.any() else ~held)
            self.features_ = features
            training = Training(matrix, learnt, train, valid, dependence, random, weights)
            held_out = self._fit(training)
            if self.objective == "log":
                rows, scores = held_out or (valid, self._scores(matrix.take(valid)))
                self.objective_.mend_bias(scores.ravel(), y[rows], training.weights_of(rows))
        return self

    @available_if(lambda self: self.objective is None)
    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each class, in the order of `classes_`."""
        check_is_fitted(self)
        return self._in_blocks(X, self._probabilities, self.class_prior_)

    def predict(self, X: Any) -> np.ndarray:
        """Return the most probable class of each row, or its expected value."""
        check_is_fitted(self)
        if self.objective is None:
            return self.classes_[self.predict_proba(X).argmax(axis=1)]
        return self._in_blocks(X, self._values, np.array([self.objective_.mean]))[:, 0]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy of a classifier, or the R² of a regressor."""
        metric = accuracy_score if self.objective is None else r2_score
        return float(metric(y, self.predict(X), sample_weight=sample_weight))

    def _fit(self, training: Training) -> HeldOut | None:
        """Fit the model. One that learns from the `valid` rows too may return held-out scores."""
        raise NotImplementedError

    def _scores(self, X: FeatureMatrix) -> np.ndarray:
        """Return the logits of the classes, or one score per row on the objective's scale."""
        raise NotImplementedError

    def _learns_every_row(self, training: Training) -> bool:
        """Return whether a model that was stopped early should go on to learn the `valid` rows.

        The latest rows cannot be spared, and numbers gain more from them than the refit costs.
        """
        return training.is_ordered or self.objective is not None

    def _given_rounds(self, rounds: int | None) -> int | None:
        """Return the rounds for which to learn from all the rows, or None to stop early.

        A model of logarithms always holds rows out, since it mends its bias on them.
        """
        return None if self.objective == "log" else rounds

    def _probabilities(self, X: FeatureMatrix) -> np.ndarray:
        return class_probabilities(self._scores(X))

    def _values(self, X: FeatureMatrix) -> np.ndarray:
        return self.objective_.decode(self._scores(X).reshape(-1, 1))

    def _validation_loss(
        self, scores: np.ndarray, training: Training, rows: np.ndarray | None = None
    ) -> float:
        """Return the loss by which a fit stops early or chooses its penalty.

        The scores are those of `rows`, by default the `valid` ones. The log-loss charges less for a
        confident mistake than the reported one does, so that one wrong label among few held-out
        rows has less say.
        """
        rows = training.valid if rows is None else rows
        y = training.y[rows]
        if self.objective is not None:
            losses = np.square(self.objective_.means(scores.ravel()) - y)
        else:
            losses = -np.log(class_probabilities(scores)[np.arange(len(y)), y] + 1e-9)
        return float(np.average(losses, weights=training.weights_of(rows)))

    def _in_blocks(
        self, X: Any, answer: Callable[[FeatureMatrix], np.ndarray], baseline: np.ndarray
    ) -> np.ndarray:
        raw = self._read(X, reset=False)
        if self.features_ is None or not len(raw):
            return np.tile(baseline, (len(raw), 1))
        step = int(np.clip(BLOCK_CELLS // (raw.shape[1] + 200), 1, BLOCK_ROWS))
        blocks = (raw.take(slice(start, start + step)) for start in range(0, len(raw), step))
        return np.vstack([answer(self.features_.transform(block)) for block in blocks])

    def _read(self, X: Any, reset: bool) -> RawMatrix:
        if isinstance(X, RawMatrix):
            return X
        X = polars_to_pandas(X)
        if reset:
            self.encoder_ = RawEncoder().fit(X) if isinstance(X, pd.DataFrame) else None
        if self.encoder_ is not None:
            validate_data(self, X, reset=reset, skip_check_array=True)
            return self.encoder_.transform(pd.DataFrame(X))
        numbers = validate_data(self, X, reset=reset, dtype=float, ensure_all_finite="allow-nan")
        return RawMatrix.of_numbers(numbers)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.target_tags.required = True
        if self.objective is None:
            tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        else:
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        return tags


class UnweightedEstimator(FeatureEstimator):
    """The base of those that take no `sample_weight`, and so are given a weighted resample."""

    def fit(  # type: ignore[override]
        self, X: Any, y: Any, groups: np.ndarray | None = None, order: np.ndarray | None = None
    ) -> Self:
        """Learn from the rows of `X`. Inner splits keep `groups` whole and follow `order`."""
        return super().fit(X, y, groups, order)


def class_probabilities(scores: np.ndarray) -> np.ndarray:
    """Return probabilities from a score per class or, for two classes, the second one's lead."""
    scores = scores.reshape(len(scores), -1)
    if scores.shape[1] == 1:
        scores = np.hstack([np.zeros_like(scores), scores])
    # Sums over a few classes are quicker where each class has its scores together.
    return softmax(scores.astype(np.float64, order="F"), floor=-60)
