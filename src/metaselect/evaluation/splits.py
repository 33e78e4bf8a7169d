"""Which rows train and which test: the same for every algorithm, and fixed by the seed."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, islice

import numpy as np

from metaselect.data.dataset import Dataset, Split
from metaselect.errors import InputError
from metaselect.evaluation.choice import SplitChoice, choose_split
from metaselect.evaluation.protocol import Protocol
from metaselect.numerics.resampling import k_fold
from metaselect.numerics.sampling import stratified_sample

MAX_LEAVE_ONE_OUT = 5000  # Folds. Each is a fit of every algorithm.


@dataclass(frozen=True, eq=False)
class Design:
    """A dataset as it is evaluated."""

    dataset: Dataset  # After the cap on rows.
    rows: np.ndarray  # The position of each of its rows before the cap.
    splits: tuple[Split, ...]
    description: str
    choice: SplitChoice
    notes: tuple[str, ...] = ()  # Sentences about settings that could not be followed.

    @property
    def tested_rows(self) -> np.ndarray:
        """The row behind each out-of-fold prediction."""
        return np.concatenate([split.test for split in self.splits])

    @property
    def tested(self) -> int:
        """StatLog's T: the number of examples tested, however many times each."""
        return len(np.unique(self.tested_rows))

    def by_repeat(self) -> list["Design"]:
        """Return a design for each repeat. A repeat's folds do not depend on how many follow it."""
        repeats = groupby(self.splits, key=lambda split: split.repeat)
        return [replace(self, splits=tuple(splits)) for _, splits in repeats]


def design(dataset: Dataset, protocol: Protocol, seed: int) -> Design:
    """Choose the split, cap the rows and split them. A source's own splits replace the folds."""
    dataset, choice = choose_split(dataset, protocol.split)
    if dataset.splits is not None:
        return _own_splits(dataset, dataset.splits, protocol, seed, choice)
    rows = stratified_sample(dataset.strata, protocol.max_rows, seed, dataset.dependence)
    dataset, notes = dataset.take(rows), []
    if dataset.dependence.order is not None:
        splits, description = _forward(dataset, protocol.folds, seed)
        if protocol.repeats > 1:
            notes.append("`repeats` has no effect in time order, where the folds cannot vary.")
    elif protocol.folds == "loo":
        splits, description = _leave_one_out(dataset)
    else:
        splits, description = _k_fold(dataset, protocol.folds, protocol.repeats, seed)
    kept = _first(splits, protocol.max_folds)
    if len(kept) < len(splits):
        description += f", {protocol.max_folds} run"
    return Design(dataset, rows, kept, description, choice, tuple(notes))


def _first(splits: tuple[Split, ...], count: int | None) -> tuple[Split, ...]:
    """Return the first `count` splits of each repeat."""
    repeats = groupby(splits, key=lambda split: split.repeat)
    return tuple(split for _, folds in repeats for split in islice(folds, count))


def _own_splits(
    dataset: Dataset, own: tuple[Split, ...], protocol: Protocol, seed: int, choice: SplitChoice
) -> Design:
    def cap(rows: np.ndarray) -> np.ndarray:
        dependence = dataset.dependence.take(rows)
        return rows[stratified_sample(dataset.strata[rows], protocol.max_rows, seed, dependence)]

    capped = [split._replace(train=cap(split.train)) for split in _first(own, protocol.max_folds)]
    rows = np.unique(np.concatenate([part for s in capped for part in (s.train, s.test)]))
    splits = tuple(
        Split(np.searchsorted(rows, s.train), np.searchsorted(rows, s.test), s.repeat)
        for s in capped
    )
    description = "fixed split" if len(own) == 1 else f"{len(splits)} splits of the source"
    return Design(replace(dataset.take(rows), splits=splits), rows, splits, description, choice)


def _forward(dataset: Dataset, folds: int | str, seed: int) -> tuple[tuple[Split, ...], str]:
    """Return folds in time order, and their description.

    Repeats would give the same folds again. Leaving one out tests one time in each fold.
    """
    count = folds if isinstance(folds, int) else _within_limits((len(dataset.y) + 1) // 2)
    splits = tuple(_dependent_folds(dataset, count, 1, seed))
    return splits, f"{len(splits)}-fold in time order"


def _leave_one_out(dataset: Dataset) -> tuple[tuple[Split, ...], str]:
    units = np.arange(len(dataset.y)) if dataset.groups is None else dataset.groups
    distinct = np.unique(units)
    _within_limits(len(distinct))
    splits = (Split(np.flatnonzero(units != u), np.flatnonzero(units == u)) for u in distinct)
    return tuple(splits), "leave-one-out" if dataset.groups is None else "leave-one-group-out"


def _within_limits(folds: int) -> int:
    if not 2 <= folds <= MAX_LEAVE_ONE_OUT:
        raise InputError(
            f"evaluation.folds: loo would make {folds:,} folds, and the limits are 2 and "
            f"{MAX_LEAVE_ONE_OUT:,}. Give a number of folds, or set evaluation.max_rows."
        )
    return folds


def _k_fold(dataset: Dataset, folds: int, repeats: int, seed: int) -> tuple[tuple[Split, ...], str]:
    strata, groups = dataset.strata, dataset.groups
    units = len(strata) if groups is None else len(np.unique(groups))
    folds = min(folds, np.bincount(strata).max(), units)
    if folds < 2:
        more = "a class with two members" if dataset.classes else "five rows or more"
        raise InputError(f"cross-validation needs two groups of rows, and {more}.")
    deal = _independent_folds if groups is None else _dependent_folds
    times = f"{repeats} x " if repeats > 1 else ""
    by = "" if groups is None else " by group"
    return tuple(deal(dataset, folds, repeats, seed)), f"{times}{folds}-fold{by}"


def _independent_folds(dataset: Dataset, folds: int, repeats: int, seed: int) -> Iterator[Split]:
    """Yield scikit-learn's stratified folds, so that anyone can reproduce them."""
    from sklearn.model_selection import StratifiedKFold

    splitter = StratifiedKFold(folds, shuffle=True, random_state=np.random.RandomState(seed))
    for repeat in range(repeats):
        with warnings.catch_warnings():
            # A class with fewer members than folds is simply absent from some test parts.
            warnings.filterwarnings("ignore", "The least populated class")
            parts = list(splitter.split(dataset.strata, dataset.strata))
        yield from (Split(train, test, repeat) for train, test in parts)


def _dependent_folds(dataset: Dataset, folds: int, repeats: int, seed: int) -> Iterator[Split]:
    random = np.random.default_rng(seed)
    for repeat in range(repeats):
        for train, test in k_fold(dataset.strata, folds, random, dataset.dependence):
            yield Split(np.flatnonzero(train), np.flatnonzero(test), repeat)
