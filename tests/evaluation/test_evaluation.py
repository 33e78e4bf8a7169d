import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from metaselect.algorithms.algorithm import Algorithm
from metaselect.algorithms.spec import AlgorithmSpec
from metaselect.data.dataset import Dataset, Split
from metaselect.evaluation.api import evaluate
from metaselect.evaluation.folds import Fold
from metaselect.evaluation.protocol import Protocol
from metaselect.evaluation.ranking import error_table
from metaselect.evaluation.splits import design
from metaselect.numerics.sampling import stratified_sample
from metaselect.targets.classes.target import Classes

LOGISTIC = Algorithm("logistic", "sklearn.linear_model.LogisticRegression", {"C": 0.01})


def dataset_of(X, y, **more):
    classes = tuple("abcdefgh"[: max(y) + 1])
    return Dataset(
        pd.DataFrame(X, dtype=float).rename(columns=str),
        np.array(y),
        Classes(classes, costs=more.pop("costs", None)),
        **more,
    )


def rows_of(*arguments, **keywords):
    return evaluate(*arguments, **keywords).set_index("algorithm")


labels = st.lists(st.integers(0, 4), min_size=2, max_size=60).map(lambda y: [0, 0, 1, *y])


def test_losses_equal_those_of_a_scikit_learn_pipeline():
    X, y = load_wine(return_X_y=True)
    folds = StratifiedKFold(10, shuffle=True, random_state=3)
    pipeline = make_pipeline(StandardScaler(), LogisticRegression(C=0.01))
    scores = cross_val_predict(pipeline, X[:, :3], y, cv=folds, method="predict_proba")
    row = rows_of(dataset_of(X[:, :3], y), [LOGISTIC], seed=3, workers=2).loc["logistic"]
    error = 1 - metrics.accuracy_score(y, scores.argmax(1))
    assert row["error"] == pytest.approx(error)
    assert row["standard_error"] == pytest.approx(math.sqrt(error * (1 - error) / len(y)))
    assert 1 - row["balanced_error"] == pytest.approx(
        metrics.balanced_accuracy_score(y, scores.argmax(1))
    )
    assert row["auroc"] == pytest.approx(metrics.roc_auc_score(y, scores, multi_class="ovr"))
    assert row["log_loss"] == pytest.approx(metrics.log_loss(y, scores))


def test_norm_error_is_statlogs_whatever_the_repeats():
    X, y = load_wine(return_X_y=True)
    rows = rows_of(dataset_of(X[:, :2], y), [LOGISTIC, "Default"], Protocol(folds=3, repeats=2))
    best, worst = rows["error"].min(), rows["error"].max()
    expected = (worst - best) / math.sqrt(best * (1 - best) / len(y))
    assert rows["norm_error"].to_dict() == pytest.approx({"Default": expected, "logistic": 0})
    assert list(rows["applicable"]) == ["Non Applicable", "Applicable"]


def test_a_flawless_best_is_floored_at_half_a_mistake():
    y = np.arange(100) % 2
    rows = rows_of(dataset_of(y[:, None], y), ["kNN", "Default"])
    assert rows.loc["Default", "norm_error"] == pytest.approx(0.5 / math.sqrt(0.005 * 0.995 / 100))


def test_a_dataset_on_which_everything_failed_has_no_norm_error():
    table = error_table([{"dataset": "d", "algorithm": "a", "status": "failed", "reason": "x"}])
    assert table[["error", "norm_error", "applicable"]].isna().all(axis=None)


def test_probabilities_decide_by_least_expected_cost():
    y = np.array([0] * 70 + [1] * 30)
    dataset = dataset_of(np.ones((100, 1)), y, costs=np.array([[0, 1], [5, 0.0]]))
    row = rows_of(dataset, ["Default"]).loc["Default"]
    # Calling everything the rare class costs 0.7 a row; the commonest class would cost 1.5.
    assert row["error"] == pytest.approx(0.7)
    assert row["standard_error"] == pytest.approx(math.sqrt(0.7 * 0.3 / 100))


@given(labels, st.sampled_from([2, 5, 10, "loo"]), st.integers(1, 2), st.booleans())
def test_each_row_is_tested_once_a_repeat_apart_from_its_group(y, folds, repeats, grouped):
    groups = np.arange(len(y)) % 3 if grouped else None
    dataset = dataset_of(np.zeros((len(y), 1)), y, groups=groups)
    made = design(dataset, Protocol(folds=folds, repeats=repeats), seed=0)
    times = 1 if folds == "loo" else repeats
    assert np.bincount(made.tested_rows).tolist() == [times] * len(y)
    units = np.arange(len(y)) if groups is None else groups
    for split in made.splits:
        assert len(split.train) + len(split.test) == len(y)
        assert not set(units[split.train]) & set(units[split.test])


@given(labels, st.integers(10, 40))
def test_a_cap_on_rows_keeps_every_class(y, size):
    y = np.array(y)
    rows = stratified_sample(y, size, seed=0)
    assert len(set(rows)) == min(size, len(y))
    assert (np.bincount(y[rows]) >= np.minimum(np.bincount(y), 2)).all()


def test_a_cap_on_a_fixed_split_thins_the_training_rows_only():
    y = np.arange(100) % 2
    dataset = dataset_of(
        np.arange(100)[:, None], y, splits=(Split(np.arange(70), np.arange(70, 100)),)
    )
    made = design(dataset, Protocol(max_rows=20), seed=0)
    (split,) = made.splits
    values = made.dataset.X["0"].to_numpy()
    assert values[split.test].tolist() == list(range(70, 100))
    assert len(split.train) == 20
    assert values[split.train].max() < 70


@pytest.mark.parametrize("y", [[0, 0, 0, 0, 1], [0, 0, 1, 1, 2], [0] * 20 + [1] * 3 + [2]])
def test_tiny_classes_and_fewer_rows_than_folds_still_run(y):
    rows = rows_of(dataset_of(np.array(y)[:, None] + 0.0, y), ["kNN", LOGISTIC, "SVM"])
    assert set(rows["status"]) == {"ok"}
    # A class of one member is absent from training when it is tested, so it is always missed.
    assert rows.loc["kNN", "error"] == pytest.approx(1 / len(y))


@pytest.mark.parametrize("imputation", ["simple", "knn"])
def test_test_rows_teach_the_preprocessing_nothing(imputation):
    X = np.random.default_rng(0).normal(size=(30, 3))
    X[::4, 0] = np.nan
    split, y = Split(np.arange(20), np.arange(20, 30)), np.arange(30) % 2
    train, test = Fold(dataset_of(X, y), split, imputation, 0).inputs("encoded")
    X[25:] = 1e9
    new_train, new_test = Fold(dataset_of(X, y), split, imputation, 0).inputs("encoded")
    assert np.array_equal(train, new_train)
    assert np.array_equal(test[:5], new_test[:5])


def test_params_can_nest_estimators_and_name_classes():
    tree = {"estimator": "sklearn.tree.DecisionTreeClassifier", "params": {"max_depth": 1}}
    spec = AlgorithmSpec(
        name="bag", estimator="sklearn.ensemble.BaggingClassifier", params={"estimator": tree}
    )
    built = spec.resolve().build(seed=7)
    assert (built.random_state, built.estimator.random_state, built.estimator.max_depth) == (
        7,
        7,
        1,
    )

    weighted = Algorithm("w", LOGISTIC.estimator, {"class_weight": {"b": 100}})
    rows = rows_of(dataset_of(np.ones((40, 1)), [0] * 30 + [1] * 10), [weighted])
    assert rows.loc["w", "error"] == 0.75
