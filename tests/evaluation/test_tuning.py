import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

from metaselect.algorithms.algorithm import Algorithm
from metaselect.data.dataset import Dataset, Split
from metaselect.evaluation.api import evaluate
from metaselect.evaluation.fitting import fit_fold
from metaselect.evaluation.folds import Fold
from metaselect.evaluation.protocol import Protocol
from metaselect.evaluation.tuning import tune
from metaselect.targets.classes.target import Classes
from metaselect.targets.target import Predictions

NEIGHBOURS = "sklearn.neighbors.KNeighborsClassifier"


def fold_of(X, y, tested=20, **keys):
    rows = np.arange(len(y))
    dataset = Dataset(
        pd.DataFrame(X).add_prefix("x"),
        y,
        Classes(("a", "b"), costs=keys.pop("costs", None), positive=1),
        **keys,
    )
    return Fold(dataset, Split(rows[:-tested], rows[-tested:]), "simple", 0)


def chosen(fold, **keys):
    algorithm = Algorithm("k", NEIGHBOURS, tune={"n_neighbors": [1, 25]}, **keys)
    fitted, result = fit_fold(algorithm, fold, 0)
    assert fitted.estimator.n_neighbors == result.tuned["n_neighbors"]
    return fitted.estimator.n_neighbors


def test_tuning_is_not_fooled_by_rows_of_one_group():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(150), 3)
    x = rng.normal(size=150)
    X, y = x[groups, None], ((x > 0) ^ (rng.random(150) < 0.25)).astype(int)[groups]
    assert chosen(fold_of(X, y)) == 1  # A row's copies give it away.
    assert chosen(fold_of(X, y, groups=groups)) == 25


def test_inner_folds_train_on_earlier_rows_and_never_see_the_test_rows():
    time, seen = np.arange(100.0), []

    def predict(algorithm, inner):
        train, test = (inner.dataset.X["x0"].iloc[rows] for rows in inner.split[:2])
        seen.append((train.max(), test.min(), test.max()))
        return Predictions(np.zeros(len(test), int), np.ones((len(test), 2)) / 2, "probability")

    fold = fold_of(time[:, None], np.arange(100) % 2, order=time)
    algorithm = Algorithm("k", NEIGHBOURS, tune={"n_neighbors": [3, 1]})
    assert tune(algorithm, fold, 0, predict).chosen == {"n_neighbors": 3}  # The first in a tie.
    assert len(seen) == 10
    assert all(last_trained < first <= last < 80 for last_trained, first, last in seen)


def test_tuning_follows_the_costs_and_the_loss_that_it_is_given():
    y = (np.arange(100) % 5 == 0).astype(int)
    X, params = np.zeros((100, 1)), {"strategy": "constant"}
    constant = Algorithm("c", "sklearn.dummy.DummyClassifier", params, tune={"constant": [1, 0]})
    assert fit_fold(constant, fold_of(X, y), 0)[1].tuned == {"constant": 0}
    costs = np.array([[0.0, 1], [10, 0]])
    assert fit_fold(constant, fold_of(X, y, costs=costs), 0)[1].tuned == {"constant": 1}
    by_f1 = replace(constant, tune={"constant": [0, 1]}, tune_by="f1")
    assert fit_fold(by_f1, fold_of(X, y), 0)[1].tuned == {"constant": 1}


def test_a_loss_that_the_estimator_cannot_give_is_named():
    algorithm = Algorithm("s", "sklearn.svm.SVC", tune={"C": [1, 2]}, tune_by="log_loss")
    with pytest.raises(ValueError, match=r"log_loss is undefined here\. It needs probabilities"):
        fit_fold(algorithm, fold_of(np.arange(60.0)[:, None], np.arange(60) % 2), 0)


class Strict(KNeighborsClassifier):
    def __init__(self, n_neighbors=5):
        if n_neighbors < 1:
            raise ValueError("needs a neighbour")
        super().__init__(n_neighbors)


@pytest.mark.parametrize("estimator", [NEIGHBOURS, "strict.Strict"])
def test_impossible_values_are_passed_over_and_named(estimator, monkeypatch):
    monkeypatch.setitem(sys.modules, "strict", SimpleNamespace(Strict=Strict))
    rng = np.random.default_rng(0)
    y = np.arange(60) % 2
    dataset = fold_of(rng.normal(y[:, None], size=(60, 2)), y).dataset
    algorithms = [
        Algorithm(name, estimator, tune={"n_neighbors": values})
        for name, values in {"some": [0, 1, 500, 9], "clean": [1, 9], "none": [0, 500]}.items()
    ]
    table = evaluate(dataset, algorithms, Protocol(folds=3)).set_index("algorithm")
    assert table.loc["some", "log_loss"] == table.loc["clean", "log_loss"]
    assert "passed over n_neighbors=0; n_neighbors=500. The first" in table.loc["some", "note"]
    assert not table.loc["clean", "note"]
    assert table.loc["none", "status"] == "failed"
    assert "n_neighbors" in table.loc["none", "reason"]


def test_a_value_that_misses_a_file_is_not_taken_for_impossible():
    def predict(algorithm, inner):
        if algorithm.params["n_neighbors"] == 1:
            raise FileNotFoundError("weights.bin")
        return fit_fold(algorithm, inner, 0)[1].predictions

    fold = fold_of(np.arange(60.0)[:, None], np.arange(60) % 2)
    with pytest.raises(FileNotFoundError):
        tune(Algorithm("k", NEIGHBOURS, tune={"n_neighbors": [3, 1]}), fold, 0, predict)
