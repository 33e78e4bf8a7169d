"""The pipeline of named steps that turns a dataset's columns into an estimator's input."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Self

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

    def fit(
        self,
        training: Dataset,
        representations: Iterable[str] = REPRESENTATIONS,
        batch: Batch | None = None,
    ) -> Self:
        """Fit the steps that these representations need.

        If the training rows are to be transformed, pass the `batch` in which they will be.
        """
        self.steps_: dict[str, Any] = {}
        first, passed_on = batch or Batch(training.X), dict[str, Batch]()
        for representation in representations:
            rows = first
            for name in REPRESENTATIONS[representation].steps:
                if name not in self.steps_:
                    self.steps_[name], passed_on[name] = STEPS[name].fit(rows, training, self)
                rows = passed_on[name]
        self.unseen_ = UnseenValueAverager().fit(training.X)
        return self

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

    `fit` takes the rows that the previous step passed on, the training data and the pipeline. It
    returns what it has learnt, and the rows on which to fit the next step. `apply` takes what was
    learnt and the previous step's output, which for the first step is a `Batch`.
    """

    fit: Callable[[Batch, Dataset, Preparation], tuple[Any, Batch]]
    apply: Callable[[Any, Any], Any]


def _fit_summaries(rows: Batch, training: Dataset, pipeline: Preparation) -> tuple[Any, Batch]:
    if not training.is_temporal:
        return None, rows
    from metaselect.temporal.features import TemporalFeatures

    features = TemporalFeatures(random_state=pipeline.seed)
    return features, Batch(features.fit_transform(rows.frame, training.strata))


def _summarise(features: Any, batch: Batch) -> Batch:
    return batch if features is None else Batch(features.transform(batch.frame))


def _fit_text(rows: Batch, training: Dataset, pipeline: Preparation) -> tuple[Any, Batch]:
    if training.is_temporal or not len(positions := spelt_columns(rows.frame)):
        return None, rows
    columns = TextColumns(positions)
    rows.scored = columns.fit_transform(training, rows.texts(positions), pipeline.seed)
    return columns, Batch(rows.scored)


def _score_text(columns: TextColumns | None, batch: Batch) -> Columns:
    if columns is None:
        return batch.columns
    if batch.scored is not None:
        return Columns(batch.scored)
    return Columns(columns.transform(batch.frame, batch.texts(columns.positions)))


def _fit_series(rows: Batch, training: Dataset, _: Preparation) -> tuple[Any, Batch]:
    return (SeriesEncoder().fit(rows.channels) if training.is_temporal else None), rows


STEPS = {
    "summarise_series": Step(_fit_summaries, _summarise),
    "score_text": Step(_fit_text, _score_text),
    "encode": Step(
        lambda rows, _, pipeline: (Encoder(pipeline.imputation).fit(rows.frame), rows),
        Encoder.transform,
    ),
    "parse": Step(
        lambda rows, *_: (RawEncoder().fit(rows.frame), rows), RawEncoder.transform_batch
    ),
    "encode_series": Step(_fit_series, lambda encoder, batch: encoder.transform(batch.channels)),
}
