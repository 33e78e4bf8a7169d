"""One algorithm fitted on one training part, and its predictions in the target's own coding."""

import inspect
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from metaselect.algorithms.algorithm import Algorithm
from metaselect.evaluation import boosters
from metaselect.evaluation.clock import working_seconds
from metaselect.evaluation.folds import Fold
from metaselect.evaluation.tuning import tune
from metaselect.numerics.dependence import INDEPENDENT, Dependence
from metaselect.numerics.sampling import relative_weights, weighted_resample
from metaselect.preprocessing.batch import Batch
from metaselect.preprocessing.columns import Columns
from metaselect.preprocessing.preparation import Preparation
from metaselect.preprocessing.raw import RawMatrix
from metaselect.preprocessing.series import SeriesArrays
from metaselect.targets.classes.calibration import UNSEEN_MARGIN
from metaselect.targets.target import Predictions, Target


class FoldResult(NamedTuple):
    """The predictions for one fold's test rows, with the time taken and the values tuned."""

    predictions: Predictions
    fit_seconds: float
    predict_seconds: float
    tuned: dict[str, Any]  # The values that the fit chose, by parameter.
    passed_over: dict[str, str]  # The error of each combination that tuning could not fit.


@dataclass
class Fitted:
    """A fitted classifier, which predicts in the class codes of the whole dataset."""

    estimator: Any  # None where the training rows had a single class.
    seen: np.ndarray  # The class codes that it trained on; it knows them as 0, 1, ...
    n_classes: int

    def predict(self, X: Any) -> Predictions:
        """Return the predicted class of each row, and a score for every class of the dataset."""
        X = boosters.sanitise_table(self.estimator, _as_read_by(self.estimator, X))
        if self.estimator is None:
            own, scores, kind = np.zeros(len(X), np.int64), np.ones((len(X), 1)), "probability"
        elif scored := self._scores(X):
            scores, kind = scored
            own = scores.argmax(axis=1) if self._follows_its_scores else self._own_choice(X)
        else:
            own = self._own_choice(X)
            scores, kind = np.eye(len(self.seen))[own], "vote"
        every = np.full((len(X), self.n_classes), UNSEEN_MARGIN if kind == "margin" else 0.0)
        every[:, self.seen] = scores
        return Predictions(self.seen[own], every, kind)

    def choose(self, scores: np.ndarray) -> np.ndarray:
        """Return the class that has the highest score in each row."""
        return scores.argmax(axis=1)

    @property
    def _follows_its_scores(self) -> bool:
        """Whether `predict` is known to repeat the scoring, which would double its time."""
        return type(self.estimator).__module__.startswith(
            ("metaselect.", "sklearn.ensemble._forest")
        )

    def _own_choice(self, X: Any) -> np.ndarray:
        codes = np.ravel(self.estimator.predict(X))
        if len(codes) != len(X) or not np.isin(codes, np.arange(len(self.seen))).all():
            raise ValueError("predict did not give one of the training classes for each row")
        return codes.astype(np.int64)

    def _scores(self, X: Any) -> tuple[np.ndarray, str] | None:
        if hasattr(self.estimator, "predict_proba"):
            scores, kind = np.asarray(self.estimator.predict_proba(X)), "probability"
        elif hasattr(self.estimator, "decision_function"):
            scores, kind = np.asarray(self.estimator.decision_function(X)), "margin"
            scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
        else:
            return None
        if not np.isfinite(scores).all():
            raise ValueError("the estimator gave scores that are NaN or infinite")
        # One-against-one margins are per pair of classes, and rank no class.
        return (scores, kind) if scores.shape == (len(X), len(self.seen)) else None


@dataclass
class FittedRegressor:
    """A fitted regressor, whose one score is the value that it predicts."""

    estimator: Any

    def predict(self, X: Any) -> Predictions:
        """Return the predicted value of each row."""
        X = boosters.sanitise_table(self.estimator, _as_read_by(self.estimator, X))
        values = np.array(self.estimator.predict(X), np.float64).ravel()
        if len(values) != len(X) or not np.isfinite(values).all():
            raise ValueError("predict did not give one finite number for each row")
        return Predictions(values, values[:, None].copy(), "value")

    def choose(self, scores: np.ndarray) -> np.ndarray:
        """Return the value that each row's score stands for, which is the score itself."""
        return scores[:, 0]


FittedEstimator = Fitted | FittedRegressor


def fit(
    estimator: Any,
    X: Any,
    y: np.ndarray,
    target: Target,
    seed: int,
    dependence: Dependence = INDEPENDENT,
    weights: np.ndarray | None = None,
) -> FittedEstimator:
    """Fit an estimator to the rows of `X` and their class codes or numbers `y`.

    If its `fit` names `groups` or `order`, it is given them where there are any. If it names
    `sample_weight`, it is given the `weights`, and otherwise it learns from a weighted resample.
    """
    X, weights = _as_read_by(estimator, X), relative_weights(weights)
    if weights is not None and not fit_keywords(estimator, INDEPENDENT, weights):
        generator = np.random.default_rng(seed)
        rows = weighted_resample(weights, generator)
        if dependence.order is None:  # An online learner should not meet the copies in a run.
            generator.shuffle(rows)
        X, y, dependence = _take(X, rows), y[rows], dependence.resampled(rows)
    fitted: FittedEstimator = FittedRegressor(estimator)
    if classes := target.classes:
        seen, y = np.unique(y, return_inverse=True)
        if len(seen) == 1:
            return Fitted(None, seen, len(classes))
        if isinstance(by_class := getattr(estimator, "class_weight", None), dict):
            estimator.class_weight = _weights_by_code(by_class, classes, seen)
        fitted = Fitted(estimator, seen, len(classes))
    boosters.configure(estimator, X)
    # An estimator without `random_state` must not depend on what ran before it.
    random.seed(seed)
    np.random.seed(seed)
    keywords = fit_keywords(estimator, dependence, weights)
    estimator.fit(boosters.sanitise_table(estimator, X), y, **keywords)
    return fitted


def _take(X: Any, rows: np.ndarray) -> Any:
    """Return the given rows of an estimator's input, in the same form."""
    if isinstance(X, pd.DataFrame):
        return X.iloc[rows].reset_index(drop=True)
    if isinstance(X, Columns):
        return Columns(_take(X.frame, rows))
    if isinstance(X, SeriesArrays):
        return SeriesArrays(_take(X.arrays, rows))
    if isinstance(X, RawMatrix):
        return X.take(rows)
    return [X[row] for row in rows] if isinstance(X, list | tuple) else X[rows]


def _as_read_by(estimator: Any, X: Any) -> Any:
    """Return parsed input in its public form, unless the estimator is ours and reads it so."""
    # A user's subclass of one of ours inherits `parsed_input`, but may expect a DataFrame.
    is_ours = type(estimator).__module__.startswith("metaselect.")
    if is_ours and isinstance(X, getattr(estimator, "parsed_input", ())):
        return X
    if isinstance(X, SeriesArrays):
        return X.to_collection()
    return X.to_frame() if isinstance(X, Columns | RawMatrix) else X


def fit_keywords(
    estimator: Any, dependence: Dependence, weights: np.ndarray | None = None
) -> dict[str, np.ndarray]:
    """Return those of `groups`, `order` and `sample_weight` that exist, and that `fit` names."""
    offered = vars(dependence) | {"sample_weight": weights}
    given = {name: values for name, values in offered.items() if values is not None}
    named = inspect.signature(estimator.fit).parameters if given else ()
    return {name: values for name, values in given.items() if name in named}


def predict_rows(
    fitted: FittedEstimator,
    preparation: Preparation,
    batch: Batch,
    representation: str,
    inputs: Any,
) -> Predictions:
    """Predict from the batch's `inputs`, so that an unseen value carries no evidence."""
    return predict_with_each([fitted], preparation, batch, representation, inputs)[0]


def predict_with_each(
    fits: Sequence[FittedEstimator],
    preparation: Preparation,
    batch: Batch,
    representation: str,
    inputs: Any,
) -> list[Predictions]:
    """Return `predict_rows` of each fit. Stand-ins for unseen values are prepared once for all."""

    def predictions(X: Any) -> Iterator[Predictions]:
        # An estimator may write to its input.
        return (fitted.predict(X.copy() if len(fits) > 1 else X) for fitted in fits)

    every = list(predictions(inputs))
    for rows, table, weights in preparation.unseen_.complete(batch):
        completed = predictions(preparation.transform(Batch(table), representation))
        for fitted, found, (_, scores, _) in zip(fits, every, completed, strict=True):
            found.scores[rows] = weights @ scores.reshape(len(rows), len(weights), -1)
            found.predicted[rows] = fitted.choose(found.scores[rows])
    return every


def run_fold(algorithm: Algorithm, fold: Fold, seed: int) -> FoldResult:
    """Fit an algorithm on a fold's training rows, and return its result on the test rows."""
    return fit_fold(algorithm, fold, seed)[1]


def fit_fold(algorithm: Algorithm, fold: Fold, seed: int) -> tuple[FittedEstimator, FoldResult]:
    """Return the algorithm fitted on a fold's training rows, and its result on the test rows."""
    algorithm = algorithm.for_task(fold.dataset.target.task)
    train, test = fold.inputs(algorithm.input)
    # Building imports the estimator, which is not timed.
    estimator = algorithm.build_any(seed)
    dataset, rows = fold.dataset, fold.split.train
    dependence, tested = dataset.dependence.take(rows), dataset.X.iloc[fold.split.test]
    start = working_seconds()
    tuned: dict[str, Any] = {}
    passed_over: dict[str, str] = {}
    if algorithm.tune:
        tuned, passed_over = tune(
            algorithm, fold, seed, lambda a, inner: run_fold(a, inner, seed).predictions
        )
        estimator = algorithm.with_params(tuned).build(seed)
    weights = None if dataset.weights is None else dataset.weights[rows]
    fitted = fit(estimator, train, dataset.y[rows], dataset.target, seed, dependence, weights)
    middle = working_seconds()
    predictions = predict_rows(fitted, fold.preparation, Batch(tested), algorithm.input, test)
    if predictions.score_kind == "margin":
        # A mean over stand-ins may round this value, by which calibration knows an unseen class.
        predictions.scores[predictions.scores < UNSEEN_MARGIN / 2] = UNSEEN_MARGIN
    seconds = max(middle - start, 0), max(working_seconds() - middle, 0)
    return fitted, FoldResult(predictions, *seconds, tuned, passed_over)


def _weights_by_code(
    weights: dict[Any, float], classes: tuple[str, ...], seen: np.ndarray
) -> dict[int, float]:
    by_name = {str(name): weight for name, weight in weights.items()}
    if unknown := sorted(set(by_name) - set(classes)):
        raise ValueError(f"class_weight names {unknown[0]!r}, which is not a class of this dataset")
    return {code: by_name.get(classes[known], 1.0) for code, known in enumerate(seen)}
