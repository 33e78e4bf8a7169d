"""A typed table as arrays that lose nothing: gaps, unseen values, dates and words all show."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from metaselect.data.dataset import text_columns
from metaselect.preprocessing.batch import Batch
from metaselect.preprocessing.columns import count_levels, find_levels, to_codes
from metaselect.preprocessing.dates import to_datetimes, to_days
from metaselect.preprocessing.text.ngrams import Texts, spelt_columns

UNSEEN = -1.0


@dataclass(frozen=True, eq=False)
class RawMatrix:
    """The raw representation, parsed once for all of our estimators that make their features."""

    values: np.ndarray  # Numbers, days since 1970 and nominal codes. NaN is missing.
    levels: np.ndarray  # Per column: the number of nominal values, or 0.
    dates: np.ndarray  # The positions of the columns of dates.
    texts: Texts | None = None
    source: pd.DataFrame | None = None  # The typed table, where the pipeline has parsed one.

    @classmethod
    def of_numbers(cls, numbers: np.ndarray) -> Self:
        """Return the matrix of a table that has only numeric columns."""
        return cls(numbers, np.zeros(numbers.shape[1], np.int64), np.zeros(0, np.int64))

    @property
    def shape(self) -> tuple[int, ...]:
        """The numbers of rows and of columns, not counting free text."""
        return self.values.shape

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: np.ndarray | slice) -> Self:
        """Return the matrix of the given rows."""
        texts = None if self.texts is None else self.texts.take(rows)
        return replace(self, values=self.values[rows], texts=texts, source=None)

    def copy(self) -> Self:
        """Return the matrix itself, since nothing writes to it."""
        return self

    def to_frame(self) -> pd.DataFrame:
        """Return a copy of the table that was parsed, with its dates as datetimes."""
        assert self.source is not None
        frame = self.source.copy()
        for name in frame.columns.drop(text_columns(frame))[self.dates]:
            frame[name] = to_datetimes(frame[name].to_numpy())
        frame.attrs = {}
        return frame


class RawEncoder:
    """Learns which columns are text or dates, and the values of the nominal ones."""

    spelt_: np.ndarray | None = None  # Models that were saved without it read free text alone.

    def fit(self, X: pd.DataFrame) -> Self:
        """Find the columns of text and of dates, and the values of the nominal ones."""
        self.texts_ = np.flatnonzero(X.columns.isin(text_columns(X)))
        self.spelt_ = spelt_columns(_with_categories(X))
        table = self._without_text(X)
        is_datetime = np.array([dtype.kind == "M" for dtype in table.dtypes], bool)
        self.dates_ = np.flatnonzero(table.columns.isin(X.attrs.get("dates", ())) | is_datetime)
        self.levels_ = find_levels(self._with_days(table))
        return self

    def transform(self, X: pd.DataFrame) -> RawMatrix:
        """Parse a DataFrame that has the training table's columns, in the same order."""
        values = to_codes(self._with_days(self._without_text(X)), self.levels_, unseen=UNSEEN)
        return RawMatrix(values, count_levels(self.levels_), self.dates_, self._texts(Batch(X)))

    def transform_batch(self, batch: Batch) -> RawMatrix:
        """Parse rows that are typed as the training rows were, reusing the batch's work."""
        values = np.empty((len(batch.frame), 0))
        if self.levels_:
            values = to_codes(batch.columns, self.levels_, unseen=UNSEEN)
        levels = count_levels(self.levels_)
        return RawMatrix(values, levels, self.dates_, self._texts(batch), batch.frame)

    def _texts(self, batch: Batch) -> Texts | None:
        positions = self.texts_ if self.spelt_ is None else self.spelt_
        return batch.texts(positions) if len(positions) else None

    def _with_days(self, table: pd.DataFrame) -> pd.DataFrame:
        table = table.copy(deep=False)
        for j in self.dates_.tolist():
            if table.iloc[:, j].dtype.kind == "M":
                table.isetitem(j, to_days(table.iloc[:, j]))
        return table

    def _without_text(self, X: pd.DataFrame) -> pd.DataFrame:
        return X.iloc[:, np.delete(np.arange(X.shape[1]), self.texts_)] if len(self.texts_) else X


def _with_categories(X: pd.DataFrame) -> pd.DataFrame:
    """Return the table with columns of objects, or of Arrow's strings, typed as nominal."""
    untyped = [name for name, dtype in X.dtypes.items() if dtype == "object" or dtype.kind == "U"]
    return X.astype(dict.fromkeys(untyped, "category")) if untyped else X
