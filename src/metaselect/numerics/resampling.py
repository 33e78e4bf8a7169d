"""Folds and hold-outs that are stratified, keep groups whole and test later rows on earlier."""

import numpy as np

from metaselect.numerics.dependence import INDEPENDENT, Dependence
from metaselect.numerics.sampling import Random, by_class, draw, rarest_classes

Masks = tuple[np.ndarray, np.ndarray]  # Of the rows that train, and of those that are tested.

FIRST_TESTED = 0.5  # In time order, this share of rows only trains, so that no model is starved.
GROUP_TURNS = 3  # Groups that last through time are tested in one fold of so many.


def deal_folds(
    y: np.ndarray, count: int, random: Random, dependence: Dependence = INDEPENDENT
) -> np.ndarray:
    """Return a fold number below `count` for each row, however few members a class has.

    In time order the folds are consecutive periods, and a group goes where its mean time falls.
    """
    groups, order = dependence.groups, dependence.order
    if order is not None:
        if groups is not None:
            times = np.bincount(groups, order) / np.bincount(groups)
            order = np.argsort(np.argsort(times, kind="stable"))[groups]
        return np.searchsorted(_period_starts(order, 1 / count, count - 1), order, "right")
    if groups is not None:
        # Groups of like size are dealt together, so that the folds come out about equal.
        sizes = np.log2(np.bincount(groups)).astype(np.int64)
        strata = rarest_classes(y, groups) * (sizes.max() + 1) + sizes
        return deal_folds(strata, count, random)[groups]
    folds = np.empty(len(y), np.int64)
    folds[by_class(y, random.permutation(len(y)))[0]] = np.arange(len(y)) % count
    return folds


def k_fold(
    y: np.ndarray, count: int, random: Random, dependence: Dependence = INDEPENDENT
) -> list[Masks]:
    """Return at most `count` folds.

    In time order they chain forward, and the latest comes first.
    """
    if dependence.order is None:
        folds = deal_folds(y, count, random, dependence)
        masks = [(folds != fold, folds == fold) for fold in range(count)]
    else:
        masks = _forward_chain(dependence.order, count)
        if (groups := dependence.groups) is not None:
            turns = deal_folds(y, GROUP_TURNS, random, Dependence(groups))
            masks = [_purge(*m, groups, turns == i % GROUP_TURNS) for i, m in enumerate(masks)]
            if not any(train.any() and test.any() for train, test in masks):
                return k_fold(y, count, random, Dependence(groups))
    return [(train, test) for train, test in masks if train.any() and test.any()]


def hold_out(
    y: np.ndarray, share: float, random: Random, dependence: Dependence = INDEPENDENT
) -> np.ndarray:
    """Return a mask of about `share` of the rows, to be held out.

    It takes whole groups, or the latest rows, and never a whole class.
    """
    if not dependence:
        return draw(y, np.round(np.bincount(y) * share), random)
    folds = deal_folds(y, max(round(1 / share), 2), random, dependence)
    held = folds == folds.max()
    needed = ~np.isin(y, y[~held])
    groups = dependence.groups
    return held & ~(needed if groups is None else np.isin(groups, groups[needed]))


def _period_starts(order: np.ndarray, first: float, count: int) -> np.ndarray:
    """Return the starts of up to `count` equal periods, after the `first` share of the rows."""
    places = np.linspace(first, 1, count, endpoint=False) * len(order)
    return np.unique(np.maximum(np.sort(order)[places.astype(np.int64)], 1))


def _forward_chain(order: np.ndarray, count: int) -> list[Masks]:
    periods = np.searchsorted(_period_starts(order, FIRST_TESTED, count), order, "right")
    return [(periods < period, periods == period) for period in range(periods.max(), 0, -1)]


def _purge(train: np.ndarray, test: np.ndarray, groups: np.ndarray, turn: np.ndarray) -> Masks:
    """Drop the tested groups from training. If that takes most rows, test only those in `turn`."""
    if np.isin(groups[train], groups[test]).mean() > 0.5:
        test = test & turn
    return train & ~np.isin(groups, groups[test]), test
