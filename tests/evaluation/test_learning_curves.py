"""Learning curves train on nested samples, and leave the tested rows alone."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from metaselect.data.dataset import Dataset
from metaselect.evaluation.learning_curves import full_size, nested_sample, smaller_designs
from metaselect.evaluation.protocol import Protocol
from metaselect.evaluation.splits import design
from metaselect.targets.classes.target import Classes

ROWS = np.arange(600)
KINDS = {
    "independent": {},
    "many groups": {"groups": ROWS // 4},
    "few groups": {"groups": ROWS // 50},
    "time order": {"order": ROWS.astype(float)},
}


def made_design(kind, repeats=1):
    X = pd.DataFrame({"a": np.random.default_rng(0).normal(size=len(ROWS))})
    y = (ROWS // 4 % 5 == 0).astype(np.int64)
    dataset = Dataset(X, y, Classes(("no", "yes"), positive=1), **KINDS[kind])
    return design(dataset, Protocol(folds=3, repeats=repeats), 0)


def rows_of(data):
    return [(split.train.tolist(), split.test.tolist(), split.repeat) for split in data.splits]


@pytest.mark.parametrize("kind", KINDS)
def test_samples_are_nested_and_stratified_inside_each_training_part(kind):
    full = made_design(kind)
    designs = smaller_designs(full, [42, 101, 250, 599], 0)
    assert list(designs) == [42, 101, 250]
    for (size, small), (_, large) in pairwise([*designs.items(), (None, full)]):
        for inner, outer in zip(small.splits, large.splits, strict=True):
            assert len(set(inner.train)) == size
            assert set(inner.train) < set(outer.train)
            assert (np.diff(inner.train) > 0).all()
            assert np.array_equal(inner.test, outer.test)
            assert full.dataset.y[inner.train].mean() == pytest.approx(0.2, abs=0.05)


@pytest.mark.parametrize("kind", KINDS)
def test_neither_other_sizes_nor_later_repeats_change_a_sample(kind):
    alone = smaller_designs(made_design(kind), [100], 0)[100]
    among = smaller_designs(made_design(kind, repeats=3), [50, 100, 200], 0)[100]
    assert rows_of(alone) == rows_of(among.by_repeat()[0])


def test_groups_are_taken_whole_except_for_the_last():
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(60), random.integers(1, 9, 60))
    strata, before = random.integers(0, 3, len(groups)), set()
    for size in range(1, len(groups) + 1):
        sample = nested_sample(strata, size, 0, groups)
        taken = np.bincount(groups[sample], minlength=60)
        assert ((taken > 0) & (taken < np.bincount(groups))).sum() <= 1
        assert len(sample) == size
        assert before < (before := set(sample))


def test_a_size_is_left_out_unless_it_is_below_the_full_one_and_every_part_can_fill_it():
    plain, ordered = made_design("independent"), made_design("time order")
    assert full_size(plain) == full_size(ordered) == 400
    assert list(smaller_designs(plain, [399, 400], 0)) == [399]
    assert list(smaller_designs(ordered, [300, 301], 0)) == [300]
