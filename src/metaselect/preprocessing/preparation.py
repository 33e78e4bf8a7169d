"""All that is learnt from training rows before an estimator sees them."""

from collections.abc import Collection
from typing import Any, Self

import pandas as pd

from metaselect.data.dataset import Dataset, without_text
from metaselect.preprocessing.batch import Batch
from metaselect.preprocessing.encoder import Encoder, Imputation
from metaselect.preprocessing.raw import RawEncoder
from metaselect.preprocessing.unseen import StandIns

INPUTS = "native", "encoded", "raw"


class Preparation:
    """All that stands between a dataset's columns and an estimator."""

    def __init__(self, imputation: Imputation, seed: int) -> None:
        self.imputation = imputation
        self.seed = seed

    def fit(self, training: Dataset, kinds: Collection[str] = INPUTS) -> Self:
        """For these kinds of input."""
        self.events_, table = None, without_text(training.X)
        if training.is_temporal:
            from metaselect.temporal.features import TemporalFeatures

            self.events_ = TemporalFeatures(random_state=self.seed)
            table = self.events_.fit_transform(training.X, training.strata)
        if "encoded" in kinds:
            self.encoder_ = Encoder(self.imputation).fit(table)
        if "raw" in kinds:
            self.raw_ = RawEncoder().fit(table if training.is_temporal else training.X)
        self.stand_ins_ = StandIns().fit(table)
        return self

    def transform(self, X: pd.DataFrame, kind: str) -> Any:
        """The typed table for "native", a complete matrix for "encoded", or a `RawMatrix`."""
        table = X if self.events_ is None else self.events_.transform(X)
        if kind == "raw":
            return self.raw_.transform(table)
        table = without_text(table)
        return table if kind == "native" else self.encoder_.transform(table)

    def transform_batch(self, batch: Batch, kind: str) -> Any:
        """The same from a batch, but for "native" it may give `Columns`."""
        if self.events_ is not None:
            return self.transform(batch.frame, kind)
        if kind == "raw":
            return self.raw_.transform_batch(batch)
        return batch.columns if kind == "native" else self.encoder_.transform(batch.columns)
