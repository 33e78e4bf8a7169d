from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.linear_model import Ridge

from metaselect.algorithms.algorithm import Algorithm
from metaselect.classifiers import MLP, BoostedTrees, PenalisedLogistic, RegularisedForest
from metaselect.classifiers.modern.ngrams import NGramBayes, NGramNetwork
from metaselect.classifiers.series import ridge
from metaselect.classifiers.series.forest import SeriesForest
from metaselect.data.dataset import Split
from metaselect.data.load import from_memory
from metaselect.evaluation.fitting import fit, run_fold
from metaselect.evaluation.folds import Fold
from metaselect.numerics.dependence import Dependence
from metaselect.targets.classes.target import Classes

TWO = Classes(("a", "b"))
OURS = "metaselect.classifiers."


class Resampling(BaseEstimator):
    def fit(self, X, y, groups=None):
        self.rows_, self.groups_ = X[:, 0].astype(int), groups


class Weighing(BaseEstimator):
    def fit(self, X, y, sample_weight=None):
        self.rows_, self.weights_ = X[:, 0], sample_weight


def fitted(estimator, weights, groups=None):
    rows = np.arange(len(weights))
    fit(estimator, rows[:, None], rows % 2, TWO, 0, Dependence.of(groups), np.array(weights))
    return estimator


def noisy(seed, classes=2, rows=300):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, 2))
    signal = X[:, 0] + 1.5 * random.normal(size=rows)
    y = np.digitize(signal, np.quantile(signal, np.arange(1, classes) / classes))
    return X, y if classes else signal


def test_an_estimator_that_takes_weights_gets_every_row_and_a_mean_weight_of_one():
    estimator = fitted(Weighing(), [10.0, 10, 20, 40])
    assert estimator.rows_.tolist() == [0, 1, 2, 3]
    assert estimator.weights_.tolist() == [0.5, 0.5, 1, 2]
    assert fitted(Weighing(), [3.0] * 4).weights_ is None


def test_any_other_gets_a_resample_in_which_the_copies_of_a_row_are_a_group():
    weights = [3.0, 2, 1, 1e-9, 1e-9, 1e-9]
    estimator = fitted(Resampling(), weights)
    assert sorted(estimator.rows_) == [0, 0, 0, 1, 1, 2]
    assert estimator.groups_.tolist() == estimator.rows_.tolist()
    estimator = fitted(Resampling(), weights, groups=[0, 0, 1, 1, 2, 2])
    assert estimator.groups_.tolist() == (estimator.rows_ // 2).tolist()


@pytest.mark.parametrize(
    ("estimator", "representation", "classes"),
    [
        (OURS + "BoostedTrees", "raw", 2),
        (OURS + "RegularisedForest", "raw", 2),
        (OURS + "RegularisedForest", "raw", 3),
        (OURS + "PenalisedLogistic", "raw", 3),
        (OURS + "MLP", "raw", 2),
        (OURS + "modern.ngrams.NGramNetwork", "raw", 2),
        (OURS + "bayes.naive.NaiveBayes", "native", 2),
        (OURS + "modern.neighbours.KNNRegressor", "raw", 0),
        (OURS + "modern.regression_tree.RegressionTree", "raw", 0),
        ("sklearn.linear_model.LogisticRegression", "encoded", 2),
        ("sklearn.neighbors.KNeighborsClassifier", "native", 2),
    ],
)
def test_heavy_rows_pull_the_scores_whatever_the_unit_of_weight(estimator, representation, classes):
    X, y = noisy(0, classes)
    weights = np.where(y == classes - 1 if classes else y > 0, 6.0, 1.0)
    dataset = from_memory(X, y, sample_weight=weights)
    algorithm = Algorithm("a", estimator, input=representation)
    split = Split(np.arange(240), np.arange(240, 300))

    def scores(weights):
        fold = Fold(replace(dataset, weights=weights), split, "simple", 0, [representation])
        return run_fold(algorithm, fold, 0).predictions.scores[:, -1]

    weighted = scores(weights)
    assert weighted.mean() > scores(None).mean() + 0.15
    assert np.array_equal(weighted, scores(weights * 0.0137))


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("objective", [None, "squared"])
@pytest.mark.parametrize("kind", [BoostedTrees, RegularisedForest, PenalisedLogistic, MLP])
def test_whole_weights_give_about_the_same_model_as_repeated_rows(kind, objective, seed):
    X, y = noisy(seed, 0 if objective else 2, 400)
    weights = np.random.default_rng(seed).integers(1, 3, len(y)) * np.where(y > 0, 4, 1)
    copies = np.repeat(np.arange(len(y)), weights)

    def scores(rows, **keywords):
        model = kind(objective=objective, random_state=seed)
        if hasattr(model, "min_leaf"):
            model.min_leaf = len(copies)  # It is then lowered to the same share of the rows.
        model.fit(X[rows], y[rows], **keywords)
        new = noisy(99)[0]
        return model.predict(new) if objective else model.predict_proba(new)[:, 1]

    every = slice(None)
    repeated = scores(copies, groups=copies)
    distance = np.abs(scores(every, sample_weight=weights) - repeated).mean()
    assert distance < 0.5 * np.abs(scores(every) - repeated).mean()


@pytest.mark.parametrize("kind", [NGramBayes, NGramNetwork])
def test_a_word_goes_to_the_class_in_which_it_weighs_most(kind):
    X = pd.DataFrame({"note": ["red apple pie", "green pear tart"] * 60})
    y = np.array([0, 0, 1, 1] * 30)
    dataset = from_memory(X, y, sample_weight=[5, 1, 1, 5] * 30, types={"note": "text"})
    fold = Fold(dataset, Split(np.arange(118), np.arange(118, 120)), "simple", 0, ["raw"])
    algorithm = Algorithm("a", f"{kind.__module__}.{kind.__name__}", input="raw")
    apple, pear = run_fold(algorithm, fold, 0).predictions.scores[:, 1]
    assert apple < 0.3 and pear > 0.7


@pytest.mark.parametrize("objective", ["log", "poisson"])
def test_a_skewed_objective_predicts_the_weighted_mean(objective):
    X, signal = noisy(0, 0, 2000)
    y, weights = np.exp(signal / 3), np.where(signal > 0, 6.0, 1.0)
    model = PenalisedLogistic(objective=objective, random_state=0).fit(X, y, sample_weight=weights)
    assert np.average(model.predict(X) - y, weights=weights) == pytest.approx(0, abs=0.02)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", [BoostedTrees, RegularisedForest])
def test_trees_bear_weights_of_very_different_sizes(kind, seed):
    X, y = noisy(seed, 2 + seed)
    weights = np.random.default_rng(seed).lognormal(0, 1 + seed, len(y))
    model = kind(random_state=seed).fit(X, y, sample_weight=weights)
    assert np.allclose(model.predict_proba(X).sum(axis=1), 1)


@pytest.mark.parametrize("kind", [ridge.SeriesRidge, SeriesForest])
def test_of_two_equal_series_the_heavier_decides_the_class(kind):
    series = np.random.default_rng(0).normal(size=(15, 1, 20))
    model = kind(rocket=0, hydra=0, shapelets=0, quantiles=50, random_state=0)
    heavier = np.arange(15) < 12
    model.fit(np.vstack([series, series]), np.r_[heavier, ~heavier], [9] * 15 + [1] * 15)
    assert model.predict_proba(series)[:12, 1].min() > 0.6


def test_weighted_leave_one_out_equals_refitting():
    random = np.random.default_rng(0)
    table, targets = random.normal(size=(20, 5)), random.normal(size=(20, 1)) + 3
    weights = random.lognormal(size=20)
    penalty, duals, left_out = ridge._leave_one_out(table, targets, weights)
    refitted = Ridge(penalty).fit(table[1:], targets[1:], weights[1:])
    assert left_out[0] == pytest.approx(refitted.predict(table[:1]), abs=0.01)
    whole = Ridge(penalty).fit(table, targets, weights)
    assert np.allclose((table.T @ duals).ravel(), whole.coef_, atol=0.01)


def test_rows_of_weight_zero_do_not_change_a_model():
    X, y = noisy(0)
    weights = np.arange(len(y)) < 200
    found = PenalisedLogistic(random_state=0).fit(X, y, sample_weight=weights).predict_proba(X)
    assert np.allclose(
        found, PenalisedLogistic(random_state=0).fit(X[:200], y[:200]).predict_proba(X)
    )
