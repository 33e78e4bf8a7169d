import numpy as np
from scipy import special, stats

from metaselect.numerics.probabilities import softmax, softmax_and_normaliser
from metaselect.numerics.screening import strongest_columns


def test_the_softmax_agrees_with_scipys_along_either_axis():
    scores = np.random.default_rng(0).normal(0, 400, (7, 4))
    for axis in (0, 1):
        shares, normaliser = softmax_and_normaliser(scores, axis)
        np.testing.assert_allclose(shares, special.softmax(scores, axis))
        np.testing.assert_allclose(normaliser, special.logsumexp(scores, axis))
        np.testing.assert_array_equal(softmax(scores, axis), shares)


def test_a_floor_keeps_every_probability_above_zero():
    assert np.isclose(np.log(softmax(np.array([0.0, -1e4]), floor=-40)[1]), -40)


def test_class_shares_as_scales_screen_columns_as_an_analysis_of_variance_does():
    random = np.random.default_rng(0)
    y, X = random.choice(3, 200, p=[0.8, 0.15, 0.05]), random.normal(size=(200, 300))
    members = np.eye(3)[y]
    by_f = np.argsort(-stats.f_oneway(*(X[y == c] for c in range(3))).statistic)
    assert set(strongest_columns(X, members, 100, members.mean(axis=0))) == set(by_f[:100])
