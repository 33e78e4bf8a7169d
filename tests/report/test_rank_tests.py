from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from metaselect.report.rank_tests import friedman, rank_tests

seeds = st.integers(0, 10_000)


@given(seeds, st.integers(3, 20), st.integers(3, 6))
def test_friedman_agrees_with_scipy_under_ties(seed, datasets, algorithms):
    losses = np.random.default_rng(seed).integers(4, size=(datasets, algorithms)) / 10
    ours, theirs = rank_tests(pd.DataFrame(losses)), stats.friedmanchisquare(*losses.T)
    assert (ours.statistic, ours.p_value) == pytest.approx(tuple(theirs), abs=1e-9)


def test_missing_runs_give_the_statistic_of_skillings_and_mack():
    losses = pd.DataFrame([[1, 2, 3], [1, 2, np.nan], [np.nan, 1, 2]])
    # By hand: totals of ∓(√3 + 1) and 0, and a covariance that counts the shared datasets.
    totals, covariance = np.array([-(3**0.5) - 1, 0]), np.array([[3, -2], [-2, 4]])
    assert friedman(losses) == pytest.approx((totals @ np.linalg.solve(covariance, totals), 2))


def test_missing_runs_do_not_raise_false_alarms():
    rng = np.random.default_rng(0)
    alarms = 0
    for _ in range(150):
        losses = pd.DataFrame(rng.integers(5, size=(20, 5)).astype(float))
        losses.iloc[:14, 3:] = np.nan
        alarms += stats.chi2.sf(*friedman(losses)) < 0.05
    assert 1 <= alarms <= 13


@pytest.mark.parametrize(
    ("datasets", "levels", "method"),
    [(9, 4, stats.PermutationMethod()), (30, 10**6, "exact"), (90, 9, "asymptotic")],
)
def test_wilcoxon_agrees_with_scipy(datasets, levels, method):
    losses = np.random.default_rng(1).integers(levels, size=(datasets, 2))
    expected = stats.wilcoxon(*losses.T, method=method).pvalue
    assert rank_tests(pd.DataFrame(losses / levels)).pairs["p_value"][0] == pytest.approx(expected)


@given(seeds, st.floats(0, 0.3))
def test_bars_are_exactly_the_longest_runs_in_which_no_pair_differs(seed, missing):
    rng = np.random.default_rng(seed)
    losses = pd.DataFrame(rng.normal(size=(25, 6)) + 4 * rng.random(6))
    result = rank_tests(losses.mask(rng.random(losses.shape) < missing))
    differing = {(a, b) for a, b in result.pairs.query("differ")[["first", "second"]].to_numpy()}
    order = list(result.mean_ranks.index)
    alike = [
        (a, b)
        for a, b in combinations(range(6), 2)
        if not differing & set(combinations(order[a : b + 1], 2))
    ]
    longest = [(a, b) for a, b in alike if sum(c <= a and b <= d for c, d in alike) == 1]
    assert result.cliques() == longest


def test_algorithms_that_always_tie_do_not_differ():
    result = rank_tests(pd.DataFrame(np.full((30, 3), 0.1)))
    assert (result.p_value, result.beaten, result.cliques()) == (1, [], [(0, 2)])


@pytest.mark.parametrize("algorithms", [2, 5])
def test_the_datasets_said_to_be_needed_are_just_enough_for_a_clean_sweep(algorithms):
    def sweep(datasets):
        return rank_tests(pd.DataFrame(np.tile(np.arange(algorithms), (datasets, 1))))

    needed = sweep(2).datasets_needed
    assert sweep(needed).pairs["differ"].all()
    assert not sweep(needed - 1).pairs["differ"].any()
