"""A learning curve trains on nested samples of each training part, and tests on the same rows."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from metaselect.evaluation.splits import Design
from metaselect.numerics.sampling import FEWEST_GROUPS, rarest_classes, stratified_sample


def full_size(design: Design) -> int:
    """Return the mean number of rows in a design's training parts."""
    return round(np.mean([len(split.train) for split in design.splits]))


def smaller_designs(design: Design, sizes: Iterable[int], seed: int) -> dict[int, Design]:
    """Return a design for each size that is below the full one, and that every part can fill."""
    largest = min(full_size(design) - 1, *(len(split.train) for split in design.splits))
    return {size: _with_size(design, size, seed) for size in sizes if size <= largest}


def _with_size(design: Design, size: int, seed: int) -> Design:
    dataset, splits = design.dataset, []
    for fold, split in enumerate(design.splits):
        # Training parts overlap, so with one seed they could all draw the same lucky rows.
        own_seed = int(np.random.SeedSequence([seed, fold]).generate_state(1)[0])
        groups = dataset.dependence.take(split.train).groups
        sample = nested_sample(dataset.strata[split.train], size, own_seed, groups)
        splits.append(split._replace(train=split.train[sample]))
    return replace(design, splits=tuple(splits))


def nested_sample(
    strata: np.ndarray, size: int, seed: int, groups: np.ndarray | None = None
) -> np.ndarray:
    """Return the sorted positions of `size` stratified rows, which every larger sample contains.

    Groups are taken whole, except for the last. Where there are few groups, all are thinned.
    """
    if groups is None or groups.max() + 1 < FEWEST_GROUPS:
        return stratified_sample(strata, size, seed)
    kinds = rarest_classes(strata, groups)

    def first_groups(count: int) -> np.ndarray:
        return np.flatnonzero(np.isin(groups, stratified_sample(kinds, count, seed)))

    count = bisect_left(range(len(kinds)), size, key=lambda n: len(first_groups(n)))
    whole = first_groups(count - 1)
    last = np.setdiff1d(first_groups(count), whole)
    return np.union1d(whole, last[stratified_sample(strata[last], size - len(whole), seed)])
