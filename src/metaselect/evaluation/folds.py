"""A fold's preprocessing: fitted on its training rows, once for all algorithms."""

from collections.abc import Collection, Iterable
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from metaselect.data.dataset import Dataset, Split
from metaselect.preprocessing.batch import Batch
from metaselect.preprocessing.encoder import Imputation
from metaselect.preprocessing.preparation import Preparation
from metaselect.preprocessing.representations import REPRESENTATIONS

KEPT_BYTES = 1 << 30  # Past this, a fold keeps its fitted preprocessing but not the matrices.

# Counting a text's n-grams learns nothing, so all the folds of a dataset share the counts.
_BATCHES = WeakKeyDictionary[Dataset, Batch]()


class Fold:
    """One split of a dataset, with the preprocessing that was fitted on its training rows."""

    def __init__(
        self,
        dataset: Dataset,
        split: Split,
        imputation: Imputation,
        seed: int,
        representations: Collection[str] = REPRESENTATIONS,
    ) -> None:
        self.dataset = dataset
        self.split = split
        self._whole = _BATCHES.setdefault(dataset, Batch(dataset.X))
        train = self._whole.take(split.train)
        training = dataset.take(split.train)
        self.preparation = Preparation(imputation, seed).fit(training, representations, train)
        self._scored = train.scored
        self._kept: dict[str, tuple[Any, Any]] = {}

    def inputs(self, representation: str) -> tuple[Any, Any]:
        """Return the training and test inputs, as copies, since an estimator may write to them."""
        train, test = self._kept.get(representation) or self._transform(representation)
        return train.copy(), test.copy()

    def keep(self, representation: str) -> int:
        """Compute the inputs now for every later call, and return their size in bytes."""
        if representation not in self._kept:
            self._kept[representation] = self._transform(representation)
        return sum(8 * int(np.prod(part.shape)) for part in self._kept[representation])

    def _transform(self, representation: str) -> tuple[Any, Any]:
        train, test = self._whole.take(self.split.train), self._whole.take(self.split.test)
        train.scored = self._scored
        transform = self.preparation.transform
        return transform(train, representation), transform(test, representation)


def prepare_folds(
    dataset: Dataset,
    splits: Iterable[Split],
    representations: Collection[str],
    imputation: Imputation,
    seed: int,
) -> list[Fold]:
    """Return a fold for each split, keeping the inputs of as many as `KEPT_BYTES` allows."""
    folds = [Fold(dataset, split, imputation, seed, representations) for split in splits]
    kept = 0
    for fold in folds:
        if kept < KEPT_BYTES:
            kept += sum(fold.keep(representation) for representation in representations)
    return folds
