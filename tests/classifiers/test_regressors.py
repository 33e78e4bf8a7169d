"""What the estimators that learn numbers must do."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import check_grad
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.model_selection import cross_val_score

from metaselect.algorithms.catalogue import ERROR_SIZE, REGRESSION
from metaselect.algorithms.search_space import configuration, modern
from metaselect.classifiers import MLP, BoostedTrees, KernelRidge, PenalisedLogistic
from metaselect.classifiers.kernels.relevance import negative_log_posterior

OURS = {
    algorithm.name: algorithm.for_task("regression").build(seed=0)
    for algorithm in [*REGRESSION.values(), ERROR_SIZE]
    if algorithm.for_task("regression").estimator.startswith("metaselect.")
}


def skewed(rows=300, noise=0.1, seed=0):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(rows, 3)), columns=["a", "b", "noise"])
    X["kind"] = random.choice(["u", "v", "w"], rows)
    logs = X["a"] / 2 + (X["kind"] == "u") / 2 + random.normal(0, noise, rows)
    X.loc[::11, "b"] = np.nan
    return X, np.exp(logs).to_numpy()


@pytest.mark.parametrize("name", OURS)
def test_it_learns_whatever_the_unit_and_offset_and_stays_within_the_range(name):
    X, y = skewed()
    model = clone(OURS[name]).fit(X[:200], y[:200])
    assert model.score(X[200:], y[200:]) > 0.5
    moved = clone(OURS[name]).fit(X[:200], 1e-9 * (y[:200] - 500))
    assert moved.predict(X) / 1e-9 + 500 == pytest.approx(model.predict(X), abs=0.02)
    wild = model.predict(X.assign(a=X["a"] * 1e12))
    assert y[:200].min() <= wild.min() <= wild.max() <= y[:200].max()


@pytest.mark.parametrize("name", OURS)
@pytest.mark.parametrize("y", [[3, 3, 3], [-1, 2], [0] * 11 + [1e9]], ids=len)
def test_a_handful_of_rows_or_a_constant_target_still_fit(name, y):
    X = skewed(len(y))[0]
    for table in (X, np.ones((len(y), 2))):
        predicted = clone(OURS[name]).fit(table, y).predict(table)
        assert min(y) <= predicted.min() <= predicted.max() <= max(y)


@pytest.mark.parametrize("kind", [BoostedTrees, PenalisedLogistic, MLP, KernelRidge])
def test_a_log_scale_predicts_means_and_not_medians(kind):
    X, y = skewed(1900, noise=0.9)
    predicted = kind(objective="log", random_state=0).fit(X, y).predict(X)
    assert predicted.mean() == pytest.approx(y.mean(), rel=0.12)


def test_words_tell_a_number():
    random = np.random.default_rng(0)
    words = random.choice([f"word{i}" for i in range(40)], (400, 8))
    X = pd.DataFrame({"note": pd.array([" ".join(row) for row in words], "str")})
    y = 10.0 * (words == "word1").sum(axis=1) - 5
    for kind in (BoostedTrees, PenalisedLogistic):
        model = kind(objective="squared", random_state=0).fit(X[:300], y[:300])
        assert model.score(X[300:], y[300:]) > 0.7


def test_the_objective_tells_scikit_learn_the_task():
    regressor = PenalisedLogistic(objective="poisson", random_state=0)
    assert is_regressor(regressor)
    assert is_classifier(PenalisedLogistic())
    assert not hasattr(regressor, "predict_proba")
    assert cross_val_score(regressor, *skewed(), cv=2).mean() > 0.9
    with pytest.raises(ValueError, match="one of squared, log, not 'poisson'"):
        KernelRidge(objective="poisson").fit(*skewed())


@pytest.mark.parametrize("kernel", ["gaussian", "matern"])
def test_the_gradient_of_the_kernels_weights_is_right(kernel):
    random = np.random.default_rng(0)
    args, logs = (random.normal(size=(30, 3)), random.normal(size=30), kernel), -random.random(4)
    value, gradient = (lambda at, i=i: negative_log_posterior(at, *args)[i] for i in (0, 1))
    assert check_grad(value, gradient, logs) < 1e-4


def test_learnt_weights_ignore_noise_and_the_approximation_is_near_the_exact_fit():
    X = np.random.default_rng(0).normal(size=(700, 12))
    y = np.sin(2 * X[:, 0]) * X[:, 1]

    def r2(**params):
        model = KernelRidge(random_state=0, **params).fit(X[:500], y[:500])
        return model.score(X[500:], y[500:])

    assert r2() < 0.5
    assert r2(learns_weights=True) > 0.9
    assert r2(learns_weights=True, max_exact_rows=300) > 0.9


@pytest.mark.parametrize("learns_weights", [False, True])
def test_a_kernel_is_not_tuned_on_copies_of_a_row(learns_weights):
    random = np.random.default_rng(0)
    X = random.normal(size=(600, 3))
    y, groups = X[:, 0] + random.normal(size=600), np.arange(100).repeat(4)
    model = KernelRidge(learns_weights=learns_weights, random_state=0)
    assert model.fit(X[groups], y[groups], groups=groups).score(X[100:], y[100:]) > 0.3


def test_the_search_space_serves_regression():
    X, y = skewed(150)
    for number in range(16):
        algorithm = modern("drawn", *configuration(number, "regression"))
        assert algorithm.tasks == ("regression",)
        assert algorithm.build(seed=0).fit(X, y).score(X, y) > 0.5
