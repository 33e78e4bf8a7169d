"""A fold's preprocessing: fitted on its training rows, once for all algorithms."""

from collections.abc import Collection, Iterable
from typing import Any, Self

import numpy as np
import pandas as pd

from metaselect.data.dataset import Dataset, Split, without_text
from metaselect.preprocessing.encoder import Encoder, Imputation

KEPT_BYTES = 1 << 30  # Past this, a fold keeps its fitted preprocessing but not the matrices.


class Preparation:
    """All that stands between a dataset's columns and an estimator."""

    def __init__(self, imputation: Imputation, seed: int) -> None:
        self.imputation = imputation
        self.seed = seed

    def fit(self, training: Dataset) -> Self:
        self.events_, table = None, without_text(training.X)
        if training.is_temporal:
            from metaselect.temporal.features import TemporalFeatures

            self.events_ = TemporalFeatures(random_state=self.seed)
            table = self.events_.fit_transform(training.X, training.y)
        self.encoder_ = Encoder(self.imputation).fit(table)
        return self

    def transform(self, X: pd.DataFrame, kind: str) -> Any:
        """The typed table for "native", or the complete numeric matrix for "encoded"."""
        table = without_text(X) if self.events_ is None else self.events_.transform(X)
        return table if kind == "native" else self.encoder_.transform(table)


class Fold:
    def __init__(self, dataset: Dataset, split: Split, imputation: Imputation, seed: int) -> None:
        self.dataset = dataset
        self.split = split
        self._preparation = Preparation(imputation, seed).fit(dataset.take(split.train))
        self._kept: dict[str, tuple[Any, Any]] = {}

    def inputs(self, kind: str) -> tuple[Any, Any]:
        """The training and test inputs, as copies, since an estimator may write to them."""
        train, test = self._kept.get(kind) or self._transform(kind)
        return train.copy(), test.copy()

    def keep(self, kind: str) -> int:
        """Compute the inputs now, for every later call. Returns their size in bytes."""
        if kind not in self._kept:
            self._kept[kind] = self._transform(kind)
        return sum(8 * int(np.prod(part.shape)) for part in self._kept[kind])

    def _transform(self, kind: str) -> tuple[Any, Any]:
        train, test = (
            self._preparation.transform(self.dataset.take(rows).X, kind)
            for rows in (self.split.train, self.split.test)
        )
        return train, test


def prepare_folds(
    dataset: Dataset,
    splits: Iterable[Split],
    kinds: Collection[str],
    imputation: Imputation,
    seed: int,
) -> list[Fold]:
    folds = [Fold(dataset, split, imputation, seed) for split in splits]
    kept = 0
    for fold in folds:
        if kept < KEPT_BYTES:
            kept += sum(fold.keep(kind) for kind in kinds)
    return folds
