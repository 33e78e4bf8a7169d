import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metaselect.evaluation.yardstick import Parts, cross_validated_loss


def yardstick(by_fold, repeats=None):
    by_fold = np.array(by_fold, float)
    ones = np.ones(by_fold.shape[1])
    return cross_validated_loss(
        np.nanmean(by_fold, axis=1), by_fold, ones, np.array(repeats or ones)
    )


def test_each_fold_goes_to_the_algorithm_that_is_best_on_the_others():
    assert yardstick([[0, 4, 4], [3, 3, 3]]) == pytest.approx((3 + 4 + 4) / 3)


def test_a_repeat_is_not_chosen_on_another_that_has_the_same_rows():
    assert yardstick([[0, 2, 0, 2], [1, 1, 1, 1]], [0, 0, 1, 1]) == pytest.approx(1.5)


def test_ties_are_shared_and_a_fold_without_a_loss_is_passed_over():
    assert yardstick([[1, 1, np.nan], [1, 3, np.nan]]) == pytest.approx(1.5)
    assert np.isnan(yardstick([[1], [2]]))


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.integers(0, 1000))
def test_it_is_never_below_the_oracle_and_ignores_the_order_of_the_algorithms(seed):
    by_fold = np.random.default_rng(seed).integers(5, size=(6, 5))
    assert yardstick(by_fold) >= by_fold.mean(axis=1).min() - 1e-12
    assert yardstick(by_fold) == pytest.approx(yardstick(by_fold[::-1]))


def test_it_gains_nothing_among_equally_good_algorithms_where_the_oracle_seems_to():
    studies = np.random.default_rng(0).normal(size=(400, 20, 10))
    assert studies.mean(axis=2).min(axis=1).mean() < -0.5
    assert abs(np.mean([yardstick(each) for each in studies])) < 0.07


@pytest.mark.parametrize(("folds", "parts"), [(1, 5), (10, 10), (100, 5)])
def test_one_test_set_or_single_rows_are_dealt_into_five_parts(folds, parts):
    rows = np.arange(100)
    found = Parts.of_folds(rows % folds, 0 * rows).to_choose_on(rows, rows // 50)
    assert list(np.bincount(found.codes)) == [100 // parts] * parts
