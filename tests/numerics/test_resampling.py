import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from metaselect.numerics.dependence import Dependence
from metaselect.numerics.resampling import deal_folds, hold_out, k_fold
from metaselect.numerics.sampling import stratified_sample

rows = st.lists(st.tuples(*[st.integers(0, n) for n in (2, 12, 12)]), min_size=2, max_size=60)


def random():
    return np.random.default_rng(0)


@given(rows, st.integers(2, 10), st.booleans(), st.booleans())
def test_folds_keep_groups_apart_and_test_only_later_rows(rows, count, grouped, ordered):
    y, groups, order = np.array(rows).T
    dependence = Dependence.of(groups if grouped else None, order if ordered else None)
    folds = k_fold(y, count, random(), dependence)
    assert 1 <= len(folds) <= count
    assert sum(test for _, test in folds).max() == 1
    for train, test in folds:
        assert not (train & test).any()
        if dependence.groups is not None:
            assert not set(groups[train]) & set(groups[test])
        elif dependence.order is not None:
            assert order[train].max() < order[test].min()


def test_groups_that_last_through_time_are_tested_later_and_unseen():
    groups, order = np.divmod(np.arange(600), 6)
    folds = k_fold(groups % 2, 10, random(), Dependence.of(groups, order))
    assert [set(order[test]) for _, test in folds] == [{5}, {4}, {3}]
    for train, test in folds:
        assert order[train].max() < order[test].min()
        assert not set(groups[train]) & set(groups[test])


@given(rows, st.booleans())
def test_a_hold_out_leaves_every_class_and_splits_no_group(rows, ordered):
    y, groups, order = np.array(rows).T
    dependence = Dependence.of(groups, order if ordered else None)
    held = hold_out(y, 0.3, random(), dependence)
    assert set(y[~held]) == set(y)
    assert dependence.groups is None or not set(groups[held]) & set(groups[~held])


def test_a_hold_out_in_time_order_is_the_latest_rows():
    order = random().permutation(100)
    held = hold_out(order % 2, 0.2, random(), Dependence.of(order=order))
    assert sorted(order[held]) == list(range(80, 100))


def test_grouped_folds_are_even_in_size_and_in_a_rare_class():
    groups = np.repeat(np.arange(500), random().integers(1, 12, 500))
    y = (groups < 30).astype(int)
    folds = deal_folds(y, 10, random(), Dependence.of(groups))
    assert np.bincount(folds) == pytest.approx(len(y) / 10, rel=0.15)
    assert {len(set(groups[(folds == fold) & (y == 1)])) for fold in range(10)} == {3}


def test_a_sample_takes_small_groups_whole_and_thins_large_ones():
    y = np.arange(4000) // 3600
    small, large = np.arange(4000) // 4, np.arange(4000) % 8
    taken = stratified_sample(y, 400, 0, Dependence.of(small))
    assert set(np.bincount(small[taken])) == {0, 4}
    assert np.bincount(y[taken]).tolist() == [360, 40]
    assert len(set(large[stratified_sample(y, 400, 0, Dependence.of(large))])) == 8
