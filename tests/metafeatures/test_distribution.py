"""The measures of a numeric target's own distribution."""

import numpy as np
import pytest
from scipy import stats

from metaselect import describe

X = np.random.default_rng(0).normal(size=(100, 2))


def test_a_numeric_target_is_measured_beside_its_strata():
    y = np.append(np.zeros(20), np.exp(X[20:, 0]))
    measures = describe(X, y, "general")
    assert measures["target_skewness"] == pytest.approx(stats.skew(y))
    assert measures["target_kurtosis"] == pytest.approx(stats.kurtosis(y))
    assert (measures["target_zero_share"], measures["target_distinct_share"]) == (0.2, 0.81)
    assert measures["nr_class"] == 4


def test_classes_have_no_such_measures():
    assert "target_skewness" not in describe(X, np.arange(100) % 5, "general")
    assert "target_skewness" in describe(X, np.arange(100) % 5, "general", task="regression")
