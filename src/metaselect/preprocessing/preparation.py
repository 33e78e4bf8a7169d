"""The pipeline of named steps that turns a dataset's columns into an estimator's input."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Self

import pandas as pd

from metaselect.data.dataset import Dataset
from metaselect.preprocessing.batch import Batch
from metaselect.preprocessing.columns import Columns
from metaselect.preprocessing.encoder import Encoder, Imputation
from metaselect.preprocessing.raw import RawEncoder
from metaselect.preprocessing.representations import REPRESENTATIONS
from metaselect.preprocessing.series import SeriesEncoder
from metaselect.preprocessing.text.columns import TextColumns
from metaselect.preprocessing.text.ngrams import spelt_columns
from metaselect.preprocessing.unseen import UnseenValueAverager


class Preparation:
    """Everything that is learnt from the training rows before an estimator sees them.

    A step that several representations share is fitted once.

    Attributes
    ----------
    steps_ : dict
        What each step has learnt, by its name, or None if it had nothing to learn.
    unseen_ : UnseenValueAverager
        The rule for nominal values that training lacked, which holds for every representation.
    """

    def __init__(self, imputation: Imputation, seed: int) -> None:
        self.imputation = imputation
        self.seed = seed

    def fit(self, training: Dataset, representations: Iterable[str] = REPRESENTATIONS) -> Self:
        """Fit the steps that these representations need."""
        self.fit_batch(training, representations)
        return self

    def fit_batch(self, training: Dataset, representations: Iterable[str]) -> Batch:
        """Fit the steps, and return the batch in which to transform the training rows."""
        self.steps_: dict[str, Any] = {}
        passed_on: dict[str, pd.DataFrame] = {}
        for representation in representations:
            X = training.X
            for name in REPRESENTATIONS[representation].steps:
                if name not in self.steps_:
                    self.steps_[name], passed_on[name] = STEPS[name].fit(X, training, self)
                X = passed_on[name]
        self.unseen_ = UnseenValueAverager().fit(training.X)
        return Batch(training.X, passed_on["score_text"] if self.steps_.get("score_text") else None)

    def transform(self, batch: Batch, representation: str) -> Any:
        """Return the rows in a representation.

        A table comes parsed, as `Columns` or a `RawMatrix`, so that our own estimators need not
        each parse it again. Any other estimator is given its `to_frame()`. Series come as
        `SeriesArrays` in the same way.
        """
        rows: Any = batch
        for name in REPRESENTATIONS[representation].steps:
            rows = STEPS[name].apply(self.steps_.get(name), rows)
        return rows


class Step(NamedTuple):
    """How one step of the pipeline is fitted and applied.

    `fit` takes the table that the previous step passed on, the training data and the pipeline. It
    returns what it has learnt, and the table on which to fit the next step. `apply` takes what was
    learnt and the previous step's output, which for the first step is a `Batch`.
    """

    fit: Callable[[pd.DataFrame, Dataset, Preparation], tuple[Any, pd.DataFrame]]
    apply: Callable[[Any, Any], Any]


def _fit_summaries(
    X: pd.DataFrame, training: Dataset, pipeline: Preparation
) -> tuple[Any, pd.DataFrame]:
    if not training.is_temporal:
        return None, X
    from metaselect.temporal.features import TemporalFeatures

    features = TemporalFeatures(random_state=pipeline.seed)
    return features, features.fit_transform(X, training.strata)


def _summarise(features: Any, batch: Batch) -> Batch:
    return batch if features is None else Batch(features.transform(batch.frame))


def _fit_text(
    X: pd.DataFrame, training: Dataset, pipeline: Preparation
) -> tuple[Any, pd.DataFrame]:
    if training.is_temporal or not len(positions := spelt_columns(X)):
        return None, X
    columns = TextColumns(positions)
    return columns, columns.fit_transform(training, pipeline.seed)


def _score_text(columns: TextColumns | None, batch: Batch) -> Columns:
    if columns is None:
        return batch.columns
    if batch.scored is not None:
        return Columns(batch.scored)
    return Columns(columns.transform(batch.frame, batch.texts(columns.positions)))


def _fit_series(X: pd.DataFrame, training: Dataset, _: Preparation) -> tuple[Any, pd.DataFrame]:
    return (SeriesEncoder().fit(Batch(X).channels) if training.is_temporal else None), X


STEPS = {
    "summarise_series": Step(_fit_summaries, _summarise),
    "score_text": Step(_fit_text, _score_text),
    "encode": Step(
        lambda X, _, pipeline: (Encoder(pipeline.imputation).fit(X), X), Encoder.transform
    ),
    "parse": Step(lambda X, *_: (RawEncoder().fit(X), X), RawEncoder.transform_batch),
    "encode_series": Step(_fit_series, lambda encoder, batch: encoder.transform(batch.channels)),
}
