import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from metaselect.errors import InputError
from metaselect.report.focus import against_each, bayesian_signed_rank, by_measure, focused
from metaselect.report.rank_tests import rank_tests
from metaselect.study.config import read_config


def test_the_correction_covers_the_focus_alone_so_a_small_study_can_show_a_lead():
    losses = pd.DataFrame(np.random.default_rng(0).uniform(0.2, 0.4, (11, 31)))
    losses[0] = 0.1
    assert not rank_tests(losses).pairs["differ"].any()
    rows = against_each(losses, 0, rope=0.01, seed=0)
    assert rows["p_adjusted"].tolist() == pytest.approx([30 * 2 / 2**11] * 30)


def test_a_pair_is_tested_where_both_ran():
    losses = pd.DataFrame(np.random.default_rng(1).random((15, 2)), columns=["mine", "other"])
    losses.iloc[:3, 1] = np.nan
    (row,) = against_each(losses.assign(absent=np.nan), "mine", 0.01, 0).itertuples()
    assert (row.datasets, row.wins) == (12, (losses["mine"] < losses["other"]).sum())
    assert row.p_value == pytest.approx(stats.wilcoxon(*losses.dropna().T.to_numpy()).pvalue)


def test_the_bayesian_probabilities_agree_with_baycomp():
    gains = np.array([0.031, -0.012, 0.004, 0.018, 0.0, 0.047, -0.026, 0.009, 0.013, -0.003])
    # From baycomp 1.0.3: SignedRankTest.probs(gains, 0 * gains, rope=0.01).
    assert bayesian_signed_rank(gains, 0.01, 0) == pytest.approx([0.351, 0.637, 0.012], abs=0.015)


@given(st.lists(st.integers(-50, 50), min_size=1, max_size=12))
def test_swapping_the_two_algorithms_swaps_their_probabilities(points):
    gains = np.array(points) / 1000
    ours, theirs = (bayesian_signed_rank(side, 0.01, 0) for side in (gains, -gains))
    assert ours == pytest.approx(theirs[::-1], abs=0.001)
    assert ours.sum() == pytest.approx(1)


def test_among_many_measures_of_noise_only_the_planted_one_is_significant():
    random = np.random.default_rng(0)
    features = pd.DataFrame(random.normal(size=(40, 60))).add_prefix("m")
    losses = pd.DataFrame(random.normal(size=(40, 6)))
    losses[0] -= 2 * features["m7"]
    rows = by_measure(losses, 0, features, seed=0).set_index("measure")
    assert rows.index[rows["p_adjusted"] < 0.05].tolist() == ["m7"]
    expected = stats.spearmanr(features["m7"], losses.rank(axis=1)[0]).statistic
    assert rows.loc["m7", "correlation"] == pytest.approx(expected)
    assert rows.loc["m7", "rank_high"] < rows.loc["m7", "rank_low"]


def test_a_grid_is_focused_by_its_name_and_a_misspelt_name_is_refused():
    algorithms = pd.Index(["svm[C=1]", "svm[C=10]", "svm2", "mine"])
    assert focused(["svm", "mine"], algorithms) == ["svm[C=1]", "svm[C=10]", "mine"]
    with pytest.raises(InputError, match="Did you mean 'mine'"):
        focused(["mien"], algorithms)


def test_a_misspelt_focus_is_refused_before_any_work():
    with pytest.raises(InputError, match=r"focus: 'KNN' is not in .* Did you mean 'kNN'"):
        read_config({"datasets": [{"builtin": "wine"}], "focus": "KNN"})
