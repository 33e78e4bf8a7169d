"""A fold's preprocessing: fitted on its training rows, once for all algorithms."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

from metaselect.data.dataset import Dataset, Split
from metaselect.preprocessing.encoder import Imputation
from metaselect.preprocessing.preparation import INPUTS, Preparation

KEPT_BYTES = 1 << 30  # Past this, a fold keeps its fitted preprocessing but not the matrices.


class Fold:
    def __init__(
        self,
        dataset: Dataset,
        split: Split,
        imputation: Imputation,
        seed: int,
        kinds: Collection[str] = INPUTS,
    ) -> None:
        self.dataset = dataset
        self.split = split
        self.preparation = Preparation(imputation, seed).fit(dataset.take(split.train), kinds)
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
            self.preparation.transform(self.dataset.take(rows).X, kind)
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
    folds = [Fold(dataset, split, imputation, seed, kinds) for split in splits]
    kept = 0
    for fold in folds:
        if kept < KEPT_BYTES:
            kept += sum(fold.keep(kind) for kind in kinds)
    return folds
