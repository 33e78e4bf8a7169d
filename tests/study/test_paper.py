"""Grids, tuning, a user's own measures and a shared store, in whole studies."""

import shutil
from concurrent.futures import ThreadPoolExecutor

from support.study import StudyFolder, blobs

MEASURES = """
import os

def shape(X, y):
    if len(X) == 45:
        raise ValueError("too small")
    return {"gaps": X["a"].isna().sum(), "classes": len(set(y)), "odd": float("nan")}

def crash(X, y):
    os._exit(3)
"""

COUNTING = """
import time
from sklearn.tree import DecisionTreeClassifier

class Counting(DecisionTreeClassifier):
    def fit(self, X, y):
        with open("../fits.txt", "a") as fits:
            fits.write(f"{self.max_depth}\\n")
        time.sleep(0.5)
        return super().fit(X, y)
"""


def test_a_value_added_to_a_grid_is_all_that_is_fitted_and_tuning_is_recorded(study):
    study.config["datasets"].pop()
    grid = {"name": "kNN", "grid": {"k": [1, 3]}}
    study.config["algorithms"] = [
        grid,
        {"name": "tuned", "estimator": "kNN", "tune": {"k": [1, 9]}},
    ]
    assert study.run().fitted == {"near": 3}
    grid["grid"]["k"].append(5)
    assert study.run().fitted == {"near": 1}
    assert list(study.table()["algorithm"]) == ["kNN[k=1]", "kNN[k=3]", "kNN[k=5]", "tuned"]

    tuning = study.table("tuning.csv")
    assert list(tuning) == ["dataset", "algorithm", "repeat", "fold", "parameter", "value"]
    assert tuning.iloc[:, :5].to_numpy().tolist() == [
        ["near", "tuned", 0, f, "k"] for f in range(3)
    ]
    assert set(tuning["value"]) <= {1, 9}


def test_own_measures_become_columns_and_follow_their_source(study):
    study.add_dataset("small", blobs(2, rows=45))
    del study.config["datasets"][1]
    (study.path / "my.py").write_text(MEASURES)
    study.config["metafeatures"] += [
        {"name": "mine", "function": "my.shape"},
        {"name": "bad", "function": "my.crash"},
    ]
    study.run()
    measures = study.table("metafeatures.csv").set_index("dataset")
    assert measures.loc["near", "mine.gaps"] == blobs(0)["a"].isna().sum()
    assert measures.loc["small"].filter(like="mine.").isna().all()
    notes = study.table("metafeature_notes.csv").set_index(["dataset", "measure"])["note"].to_dict()
    assert notes["small", "mine.classes"] == "ValueError: too small"
    assert "no finite number" in notes["near", "mine.odd"]
    assert "status 3" in notes["near", "bad"]

    (study.path / "my.py").write_text(MEASURES.replace("== 45", "< 9"))
    assert study.run().fitted == {}
    assert list(study.table("metafeatures.csv")["mine.classes"]) == [3, 3]


def test_studies_that_share_a_store_fit_each_pair_once_and_free_nothing_of_each_others(tmp_path):
    studies = []
    for name, depths in (("first", [1, 2, 3]), ("second", [2, 3, 4])):
        tree = {"name": "tree", "estimator": "counting.Counting", "grid": {"max_depth": depths}}
        study = StudyFolder(tmp_path / name, algorithms=[tree], store="../cache")
        (study.path / "counting.py").write_text(COUNTING)
        study.add_dataset("blobs", blobs(0))
        study.save()
        studies.append(study)
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda study: study.run(cores=1), studies))
    assert sorted((tmp_path / "fits.txt").read_text().split()) == sorted("1234" * 3)

    first, second = studies
    first.config["algorithms"][0]["grid"]["max_depth"] = [2]
    assert first.run("--forceall").fitted == {"blobs": 1}
    assert second.run().did_nothing
    before = second.numbers()
    shutil.rmtree(second.results)
    assert second.run().fitted == {}
    assert second.numbers() == before
