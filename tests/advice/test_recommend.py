import json
import pickle
import sys

import numpy as np
import psutil
import pytest
from sklearn.base import clone
from sklearn.datasets import make_circles
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import check_estimator
from support.study import StudyFolder, blobs

import metaselect
from metaselect.advice.evidence import SHIPPED, read_evidence
from metaselect.advice.forecast import measure
from metaselect.algorithms.catalogue import STANDARD
from metaselect.data.load import from_memory

HANGS_ON_MORE_ROWS = """
import time
from sklearn.linear_model import LogisticRegression

class Mine(LogisticRegression):
    def fit(self, X, y):
        time.sleep(3600 if len(X) > 150 else 0)
        return super().fit(X, y)
"""


def test_advice_needs_no_study_and_is_the_same_from_the_shell_and_python(command, file, table):
    status, output, messages = command("recommend", file, "--json")
    advice = json.loads(output)
    assert status == 0
    assert "'class'" in messages
    names = [row["algorithm"] for row in advice["ranking"]]
    assert sorted(names) == sorted(STANDARD)
    assert advice["chosen"] == names[0]
    assert "Default" in names[-5:]
    assert all(0 < row["chance_applicable"] < 1 for row in advice["ranking"])
    assert len(advice["similar"]) == 5
    from_python = metaselect.recommend(table.drop(columns="class"), table["class"])
    assert list(from_python.ranking["algorithm"]) == names
    assert f"Recommended: {names[0]}." in command("recommend", file)[1]


def test_the_shipped_tables_have_the_measures_that_advice_extracts(table):
    evidence = read_evidence()
    measured = measure(from_memory(table.drop(columns="class"), table["class"]), evidence, 0)
    assert set(measured.index) == set(evidence.table.features.columns)
    assert "/" not in json.dumps(
        json.loads((SHIPPED / "provenance.json").read_text())["config"]["datasets"]
    )


def test_advice_follows_the_data():
    X, y = make_circles(400, noise=0.1, factor=0.5, random_state=0)
    rings = metaselect.recommend(X, y).ranking.set_index("algorithm")
    X = np.random.default_rng(0).normal(size=(400, 15))
    plane = metaselect.recommend(X, X.sum(axis=1) > 0).ranking.set_index("algorithm")
    assert rings.index.get_loc("LogDisc") > rings.index.get_loc("RandomForest")
    assert plane.index.get_loc("LogDisc") < plane.index.get_loc("RandomForest")


def test_verification_names_a_measured_winner_and_spares_the_losers():
    X, y = make_circles(300, noise=0.1, factor=0.5, random_state=0)
    advice = metaselect.recommend(X, y, budget=600)
    best = advice.ranking.iloc[0]
    assert advice.verified
    assert best["error_low"] <= best["error"] <= best["error_high"] < 0.15
    assert advice.ranking["folds"].sum() < 0.8 * 10 * len(STANDARD)


def test_a_budget_too_short_to_measure_anything_is_said_to_be(command, file):
    status, output, _ = command("recommend", file, "--budget", 0.01)
    assert status == 0
    assert "Nothing was measured" in output
    assert "Winner" not in output
    assert "positive number of seconds" in command("recommend", file, "--budget", -1)[2]


def test_a_users_study_advises_and_its_hanging_estimator_is_stopped(command, tmp_path, monkeypatch):
    monkeypatch.setattr("sys.path", list(sys.path))
    study = StudyFolder(tmp_path, algorithms=[{"name": "mine", "estimator": "hangs.Mine"}])
    (tmp_path / "hangs.py").write_text(HANGS_ON_MORE_ROWS)
    small = study.add_dataset("small", blobs(0))
    study.run(target="all")
    model = tmp_path / "model"
    arguments = ["--study", study.results, "--json", "--budget"]
    advice = json.loads(command("recommend", small, *arguments, 60, "--save", model)[1])
    assert (advice["chosen"], advice["verified"]) == ("mine", True)
    assert "--trust 'hangs.Mine'" in command("predict", model, small)[2]
    assert command("predict", model, small, "--trust", "hangs.Mine")[0] == 0

    blobs(1, rows=300).to_csv(tmp_path / "large.csv", index=False)
    before = set(psutil.Process().children())
    assert not json.loads(command("recommend", tmp_path / "large.csv", *arguments, 2)[1])[
        "verified"
    ]
    assert set(psutil.Process().children()) <= before


def test_a_folder_that_is_no_study_is_refused(command, file, tmp_path):
    status, _, messages = command("recommend", file, "--study", tmp_path)
    assert status == 1
    assert "finished study" in messages


def test_the_selection_is_a_scikit_learn_estimator(table):
    X, y = table.drop(columns="class"), table["class"].map({"low": 2, "mid": 10, "top": -1})
    selector = metaselect.MetaSelectClassifier(verify=False)
    assert cross_val_score(selector, X, y, cv=2).mean() > 0.8
    fitted = pickle.loads(pickle.dumps(clone(selector).fit(X, y)))
    assert list(fitted.classes_) == [-1, 2, 10]
    likeliest = fitted.classes_[fitted.predict_proba(X).argmax(axis=1)]
    assert np.array_equal(likeliest, fitted.predict(X[X.columns[::-1]]))
    array = X[["b", "c"]].to_numpy()
    assert clone(selector).fit(array, y).score(array, y) > 0.8
    with pytest.raises(ValueError, match="colour"):
        fitted.predict(X.drop(columns="colour"))


def test_the_selection_passes_scikit_learns_checks():
    check_estimator(metaselect.MetaSelectClassifier(verify=False))
