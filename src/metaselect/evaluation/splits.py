"""Which rows train and which test: the same for every algorithm, and fixed by the seed."""

import warnings
from dataclasses import dataclass, replace

import numpy as np

from metaselect.data.dataset import Dataset, Split
from metaselect.errors import InputError
from metaselect.evaluation.protocol import Protocol
from metaselect.numerics.sampling import stratified_sample

MAX_LEAVE_ONE_OUT = 5000  # Folds. Each is a fit of every algorithm.


@dataclass(frozen=True, eq=False)
class Design:
    """A dataset as it is evaluated."""

    dataset: Dataset  # After the cap on rows.
    rows: np.ndarray  # The position of each of its rows before the cap.
    splits: tuple[Split, ...]
    description: str

    @property
    def tested_rows(self) -> np.ndarray:
        """The row behind each out-of-fold prediction."""
        return np.concatenate([split.test for split in self.splits])

    @property
    def tested(self) -> int:
        """StatLog's T: the number of examples tested, however many times each."""
        return len(np.unique(self.tested_rows))


def design(dataset: Dataset, protocol: Protocol, seed: int) -> Design:
    """Cap the rows and split them. A source's own splits take the place of folds and repeats."""
    if dataset.splits is not None:
        return _own_splits(dataset, dataset.splits, protocol.max_rows, seed)
    rows = stratified_sample(dataset.y, protocol.max_rows, seed)
    dataset = dataset.take(rows)
    if protocol.folds == "loo":
        return Design(dataset, rows, *_leave_one_out(dataset))
    return Design(dataset, rows, *_k_fold(dataset, protocol.folds, protocol.repeats, seed))


def _own_splits(dataset: Dataset, own: tuple[Split, ...], cap: int | None, seed: int) -> Design:
    capped = [
        s._replace(train=s.train[stratified_sample(dataset.y[s.train], cap, seed)]) for s in own
    ]
    rows = np.unique(np.concatenate([part for s in capped for part in (s.train, s.test)]))
    splits = tuple(
        Split(np.searchsorted(rows, s.train), np.searchsorted(rows, s.test), s.repeat)
        for s in capped
    )
    description = "fixed split" if len(splits) == 1 else f"{len(splits)} splits of the source"
    return Design(replace(dataset.take(rows), splits=splits), rows, splits, description)


def _leave_one_out(dataset: Dataset) -> tuple[tuple[Split, ...], str]:
    units = np.arange(len(dataset.y)) if dataset.groups is None else dataset.groups
    distinct = np.unique(units)
    if not 2 <= len(distinct) <= MAX_LEAVE_ONE_OUT:
        raise InputError(
            f"evaluation.folds: loo would make {len(distinct):,} folds, and the limits are 2 and "
            f"{MAX_LEAVE_ONE_OUT:,}. Give a number of folds, or set evaluation.max_rows."
        )
    splits = (Split(np.flatnonzero(units != u), np.flatnonzero(units == u)) for u in distinct)
    return tuple(splits), "leave-one-out" if dataset.groups is None else "leave-one-group-out"


def _k_fold(dataset: Dataset, folds: int, repeats: int, seed: int) -> tuple[tuple[Split, ...], str]:
    from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

    y, groups = dataset.y, dataset.groups
    folds = min(folds, np.bincount(y).max(), len(y) if groups is None else len(np.unique(groups)))
    if folds < 2:
        raise InputError("cross-validation needs two groups of rows, and a class with two members.")
    kind = StratifiedKFold if groups is None else StratifiedGroupKFold
    splitter = kind(folds, shuffle=True, random_state=np.random.RandomState(seed))
    with warnings.catch_warnings():
        # A class with fewer members than folds is simply absent from some test parts.
        warnings.filterwarnings("ignore", "The least populated class")
        splits = tuple(
            Split(train, test, repeat)
            for repeat in range(repeats)
            for train, test in splitter.split(y, y, groups)
            if len(train) and len(test)
        )
    times = f"{repeats} x " if repeats > 1 else ""
    return splits, f"{times}{folds}-fold{'' if groups is None else ' by group'}"
