"""The compiled scorer gives the libraries' own scores, and is used only where it pays."""

import pickle

import numpy as np
import pytest
import xgboost

from metaselect.classifiers.ensembles.boosting import GradientBoosting
from metaselect.classifiers.modern.openmp import import_lightgbm
from metaselect.classifiers.modern.trees import BoostedTrees, RegularisedForest
from metaselect.classifiers.tree_scoring.choice import FEWEST_ROWS
from metaselect.classifiers.tree_scoring.lightgbm_trees import lightgbm_scorer
from metaselect.classifiers.tree_scoring.xgboost_trees import xgboost_scorer
from metaselect.numerics import bulk

lightgbm = import_lightgbm()

SETTINGS = {
    "numbers": {},
    "two classes": {"objective": "binary"},
    "three classes": {"objective": "multiclass", "num_class": 3},
    "forest": {"boosting": "rf", "bagging_freq": 1, "bagging_fraction": 0.6},
    "extra trees": {"extra_trees": True},
    "one leaf": {"min_gain_to_split": 1e9},
    "more leaves than a byte counts": {"num_leaves": 400},
    "more bins than a byte counts": {"num_leaves": 250, "max_bin": 1000, "min_data_in_bin": 1},
    "linear leaves": {"linear_tree": True},
    "linear leaves of classes": {"linear_tree": True, "objective": "multiclass", "num_class": 3},
    "one linear leaf": {"linear_tree": True, "min_gain_to_split": 1e9},
}


def rows(random, count):
    """Two columns of codes, and numbers that are plain, gappy, mostly zero and whole."""
    X = random.normal(size=(count, 6))
    X[:, 0], X[:, 1], X[:, 5] = (random.integers(0, size, count) for size in (40, 4, 5))
    X[random.random(count) < 0.2, 3] = np.nan
    X[random.random(count) < 0.6, 4] = 0
    return X.astype(np.float32)


def grown(random, **settings):
    X = rows(random, 1000)
    y = np.sin(X[:, 0]) + X[:, 1] % 2 + np.nan_to_num(X[:, 3], nan=2) + X[:, [2, 4, 5]].sum(axis=1)
    if "objective" in settings:
        y = y.argsort().argsort() * settings.get("num_class", 2) // len(y)
    usual = {"min_data_in_leaf": 1, "min_data_per_group": 5, "verbosity": -1, "num_threads": 1}
    data = lightgbm.Dataset(X, y, categorical_feature=[0, 1])
    return lightgbm.train(usual | settings, data, 8).model_to_string()


@pytest.mark.parametrize("name", SETTINGS)
def test_the_scores_are_lightgbms_own(name):
    random = np.random.default_rng(len(name))
    model, X = grown(random, **SETTINGS[name]), rows(random, 2500)
    odd = random.random(X.shape) < 0.1
    X[odd] = random.choice([np.nan, 0, -1e-35, 1e-35, -1, 33, 64, 300, 1e6, -1e6], odd.sum())
    lines = [line[10:].split() for line in model.splitlines() if line.startswith("threshold=")]
    if thresholds := [float(each) for line in lines for each in line if abs(float(each)) < 9]:
        X[:1000, 2:] = random.choice(thresholds, (1000, 4))
    expected = lightgbm.Booster(model_str=model).predict(X, raw_score=True, num_threads=1)
    np.testing.assert_allclose(lightgbm_scorer(model).scores(X), expected, rtol=1e-12, atol=1e-12)


@pytest.mark.parametrize(("classes", "depth"), [(2, 1), (2, 6), (4, 6)])
def test_the_margins_are_xgboosts_own(classes, depth):
    random = np.random.default_rng(classes)
    X, new = rows(random, 1000), rows(random, 2500)
    y = np.digitize(X[:, 2] + np.sin(X[:, 0]) + np.isnan(X[:, 3]), [1, 1.5, 2][: classes - 1])
    many = {"objective": "multi:softprob", "num_class": classes}
    settings = many if classes > 2 else {"objective": "binary:logistic"}
    data = xgboost.DMatrix(X, y, nthread=1)
    booster = xgboost.train(settings | {"max_depth": depth, "nthread": 1}, data, 8)
    new[random.random(new.shape) < 0.1] = np.nan
    new[:1000] = X  # Whose values are the thresholds.
    expected = booster.inplace_predict(new, predict_type="margin")
    np.testing.assert_array_equal(xgboost_scorer(booster).scores(new), expected)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("max_feature_idx=5", "max_feature_idx=1"),
        ("num_leaves=31", "num_leaves=32"),
        ("left_child=", "left_child=0 "),
        ("leaf_features=", "leaf_features=1 "),
        ("num_tree_per_iteration=1", "num_tree_per_iteration=0"),
    ],
)
def test_damaged_trees_are_refused(old, new):
    model = grown(np.random.default_rng(0), linear_tree=True)
    with pytest.raises(ValueError):
        lightgbm_scorer(model.replace(old, new))


def test_trees_that_take_zero_for_a_gap_are_refused():
    with pytest.raises(ValueError, match="not of a kind"):
        lightgbm_scorer(grown(np.random.default_rng(0), zero_as_missing=True))


@pytest.mark.parametrize(
    "ensemble", [BoostedTrees(), RegularisedForest(trees=5), GradientBoosting(5)]
)
def test_only_a_large_batch_that_is_allowed_to_uses_compiled_code(ensemble, monkeypatch):
    monkeypatch.setattr(bulk, "LOADING_SECONDS", 0)
    monkeypatch.setattr(bulk, "FEWEST_SECONDS", 0)
    X = np.nan_to_num(rows(np.random.default_rng(0), FEWEST_ROWS))
    for column in (2, 4):  # The second fit must not be scored with the first one's trees.
        expected = ensemble.fit(X[:200], X[:200, column] > 0).predict_proba(X)
        with bulk.allowing_compiled_scoring():
            ensemble.predict_proba(X[1:])
            assert "_scorer" not in vars(ensemble)
            np.testing.assert_allclose(ensemble.predict_proba(X), expected, rtol=1e-12)
        assert "_scorer" in vars(ensemble)
        assert "_scorer" not in vars(pickle.loads(pickle.dumps(ensemble)))


def test_compiled_code_is_loaded_once_the_work_has_cost_as_much(monkeypatch):
    monkeypatch.setattr(bulk, "_seconds_at_stake", 0)
    with bulk.allowing_compiled_scoring():
        assert not any(bulk.is_worth_compiling(bulk.FEWEST_SECONDS / 2) for _ in range(1000))
        answers = [bulk.is_worth_compiling(0.4 * bulk.LOADING_SECONDS) for _ in range(4)]
    assert answers == [False, False, True, True]
