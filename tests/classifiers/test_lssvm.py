from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from sklearn.datasets import make_classification

from metaselect import classifiers
from metaselect.classifiers.encoded import indicators
from metaselect.classifiers.kernels.ridge import gaussian, log_press, solve
from metaselect.numerics.distances import squared_distances

LSSVM = partial(classifiers.LSSVM, random_state=0)


def problem(rows, classes=3, seed=0):
    return make_classification(rows, 5, n_informative=3, n_classes=classes, random_state=seed)


@given(st.integers(0, 100), st.floats(-4, 2), st.floats(-4, 0))
def test_closed_form_leave_one_out_equals_refitting(seed, log_ridge, log_gamma):
    X, y = problem(12, seed=seed)
    distances, targets = squared_distances(X, X), indicators(y, 3)
    kernel, ridge = gaussian(distances, np.exp(log_gamma)), np.exp(log_ridge)
    refitted = []
    for i in range(12):
        rest = np.arange(12) != i
        system = np.pad(kernel[rest][:, rest] + ridge * np.eye(11), (0, 1), constant_values=1)
        system[-1, -1] = 0
        solution = np.linalg.solve(system, np.vstack([targets[rest], np.zeros(3)]))
        refitted.append(targets[i] - np.append(kernel[i, rest], 1) @ solution)
    np.testing.assert_allclose(solve(kernel, targets, ridge)[2], refitted, atol=1e-8)
    value, _ = log_press(np.array([log_ridge, log_gamma]), distances, targets)
    assert value == pytest.approx(np.log(np.square(refitted).sum()))


@given(st.integers(0, 100), st.floats(-4, 2), st.floats(-4, 0))
def test_the_analytic_gradient_is_the_numerical_one(seed, log_ridge, log_gamma):
    X, y = problem(20, seed=seed)
    data, at = (squared_distances(X, X), indicators(y, 3)), np.array([log_ridge, log_gamma])
    numerical = approx_fprime(at, lambda logs: log_press(logs, *data)[0], 1e-6)
    np.testing.assert_allclose(log_press(at, *data)[1], numerical, atol=1e-4)


def test_a_large_table_is_solved_in_cells_with_nearly_the_same_predictions():
    X, y = problem(800)
    small = LSSVM(max_exact_rows=200).fit(X, y)
    assert small.cell_rows_.shape[1] == 200
    assert (small.predict(X) == LSSVM().fit(X, y).predict(X)).mean() > 0.9


def test_a_given_ridge_stays_while_gamma_is_tuned():
    X, y = problem(80)
    model = LSSVM(ridge=2.0).fit(X, y)
    assert model.ridge_ == pytest.approx(2.0)
    assert LSSVM(ridge=2.0).fit(10 * X, y).gamma_ == pytest.approx(model.gamma_ / 100, rel=1e-3)


@pytest.mark.parametrize("shares", [{0: 0.8, 1: 0.2}, {0: 0.6, 1: 0.1, 2: 0.3}])
def test_predictions_take_the_stated_shares(shares):
    X, y = problem(1300, classes=len(shares))
    wanted = np.array(list(shares.values()))
    model = LSSVM(class_shares=shares).fit(X[:300], y[:300])
    np.testing.assert_allclose(np.bincount(model.predict(X[300:])) / 1000, wanted, atol=0.07)
    batch = LSSVM().fit(X[:300], y[:300]).predict_in_shares(X[300:], shares)
    np.testing.assert_allclose(np.bincount(batch), wanted * 1000)


@pytest.mark.parametrize("params", [{"class_shares": {0: 1.0}}, {"ridge": 0}, {"gamma": -1}])
def test_a_bad_parameter_is_named(params):
    with pytest.raises(ValueError, match=next(iter(params))):
        LSSVM(**params).fit(*problem(30))


def test_one_wild_value_does_not_decide_a_wide_row():
    y = np.arange(80) % 2
    X = np.random.default_rng(0).normal(y[:, None], size=(80, 200))
    X[40:, 0] = 1e4
    assert LSSVM().fit(X[:40], y[:40]).score(X[40:], y[40:]) == 1


def test_cells_keep_the_detail_that_a_sample_would_lose():
    X = np.random.default_rng(0).random((3000, 2))
    y = (X * 6).astype(int).sum(axis=1) % 2
    settings = {"ridge": 0.1, "gamma": 150, "max_exact_rows": 200, "random_state": 0}
    cells, sample = (LSSVM(**settings).fit(X[:rows], y[:rows]) for rows in (2000, 200))
    assert cells.cell_rows_.shape[1] == 200
    assert cells.score(X[2000:], y[2000:]) > sample.score(X[2000:], y[2000:]) + 0.1
