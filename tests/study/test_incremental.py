"""More repeats, and more sizes of a learning curve, fit only what is new."""

import numpy as np
import pytest
from support.study import StudyFolder, blobs

from metaselect.errors import InputError
from metaselect.results.folder import ResultsFolder
from metaselect.study.config import read_config

COUNTING = """
import time
from sklearn.dummy import DummyClassifier
from sklearn.tree import DecisionTreeClassifier

class Counting(DecisionTreeClassifier):
    def fit(self, X, y):
        with open("fits.txt", "a") as fits:
            fits.write(f"{len(y)}\\n")
        return super().fit(X, y)

class Slow(DummyClassifier):
    def fit(self, X, y):
        time.sleep(0.2)
        return super().fit(X, y)
"""


def counting_study(path, **config):
    tree = {"name": "tree", "estimator": "counting.Counting", "params": {"max_features": 1}}
    tuned = {"name": "tuned", "estimator": "sklearn.svm.SVC", "tune": {"C": [0.1, 10]}}
    study = StudyFolder(path, algorithms=[tree, tuned], **config)
    (study.path / "counting.py").write_text(COUNTING)
    study.add_dataset("blobs", blobs(0))
    return study


def sizes_fitted(study, **options):
    """Run the study, and return the number of training rows in each fit that this took."""
    (study.path / "fits.txt").write_text("")
    study.run(**options)
    return sorted(map(int, (study.path / "fits.txt").read_text().split()))


def outputs(study):
    return study.numbers(), [(study.results / f"{n}.csv").read_text() for n in ("folds", "tuning")]


def test_raising_repeats_fits_only_the_new_ones_and_gives_what_a_cold_run_does(tmp_path):
    study = counting_study(tmp_path / "warm")
    assert len(sizes_fitted(study)) == 3
    study.config["evaluation"]["repeats"] = 3
    assert len(sizes_fitted(study)) == 6
    run = ResultsFolder(study.results).predictions("blobs", "tree")
    assert np.bincount(run.repeat).tolist() == [60] * 3
    assert np.bincount(run.fold).tolist() == [20] * 9
    error = study.errors().loc[("blobs", "tree"), "error"]
    assert (run.predicted != run.truth).mean() == pytest.approx(error)

    study.config["evaluation"]["repeats"] = 2
    assert sizes_fitted(study) == []
    cold = counting_study(tmp_path / "cold", evaluation=study.config["evaluation"])
    assert len(sizes_fitted(cold)) == 6
    assert outputs(study) == outputs(cold)


def test_the_time_limit_is_on_all_the_repeats_together(tmp_path):
    study = counting_study(tmp_path, evaluation={"folds": 2, "repeats": 9, "timeout_s": 1})
    study.config["algorithms"] = [{"name": "slow", "estimator": "counting.Slow"}]
    study.run()
    assert list(study.table()["status"]) == ["timeout"]
    assert len(list(study.results.glob("store/runs/*"))) <= 3


def test_a_size_added_to_the_learning_curves_is_all_that_is_fitted(tmp_path):
    study = counting_study(tmp_path, learning_curves=[500, 12], rank_by="auroc")
    assert sizes_fitted(study) == [12] * 3 + [40] * 3
    study.config["learning_curves"].append(24)
    assert sizes_fitted(study, target="all") == [24] * 3
    curves = study.table("learning_curves.csv")
    assert list(curves) == ["dataset", "algorithm", "rows", "loss"]
    assert list(curves["rows"]) == [12, 24, 40] * 2
    assert curves["loss"].between(0, 0.5).all()
    assert list(curves.loc[curves["rows"] == 40, "loss"]) == list(study.table()["loss"])
    page = (study.results / "report.html").read_text()
    assert "With 24 rows" in page
    assert "figure-learning_curves" in page
    assert "the best mean rank over 1 dataset" in page


@pytest.mark.parametrize("sizes", [[0], [0.5], 100, ["all"]])
def test_sizes_must_be_a_list_of_row_counts(sizes):
    with pytest.raises(InputError, match="learning_curves"):
        read_config({"datasets": [{"builtin": "iris"}], "learning_curves": sizes})
