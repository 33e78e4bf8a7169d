import json
import multiprocessing
import pickle
import random
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import psutil
import pyarrow as pa
import pytest
from sklearn.base import clone
from sklearn.datasets import make_circles
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import check_estimator
from support.study import StudyFolder, blobs

import metaselect

pytestmark = pytest.mark.filterwarnings("ignore::metaselect.DataWarning")

QUICK = ["Discrim", "LogDisc"]

HANGS_ON_MORE_ROWS = """
import time
from sklearn.linear_model import LogisticRegression

class Mine(LogisticRegression):
    def fit(self, X, y):
        time.sleep(3600 if len(X) > 150 else 0)
        return super().fit(X, y)
"""

CONTRARY = """
import pandas as pd

class Contrary:
    def fit(self, table):
        self.order = -table.losses.mean()
        return self

    def predict(self, features):
        return pd.DataFrame([self.order] * len(features), features.index)
"""


def parts(table):
    return table.drop(columns="class"), table["class"]


def test_advice_needs_no_study_and_is_the_same_from_the_shell_and_python(command, file, table):
    status, output, messages = command("recommend", file, "--json")
    advice = json.loads(output)
    assert status == 0
    assert "'class'" in messages
    assert "'class'" in advice["notes"][0]
    names = [row["algorithm"] for row in advice["ranking"]]
    assert advice["chosen"] == names[0]
    assert "Default" in names[-5:]
    assert all(0 < row["chance_applicable"] < 1 for row in advice["ranking"])
    assert len(advice["similar"]) == 5
    assert (advice["verified"], advice["expected"]) == (False, None)
    assert list(metaselect.recommend(*parts(table)).ranking["algorithm"]) == names
    assert f"Recommended: {names[0]}." in command("recommend", file)[1]


def test_advice_follows_the_data():
    X, y = make_circles(400, noise=0.1, factor=0.5, random_state=0)
    rings = metaselect.recommend(X, y).ranking.set_index("algorithm")
    X = np.random.default_rng(0).normal(size=(400, 15))
    plane = metaselect.recommend(X, X.sum(axis=1) > 0).ranking.set_index("algorithm")
    assert rings.index.get_loc("LogDisc") > rings.index.get_loc("RandomForest")
    assert plane.index.get_loc("LogDisc") < plane.index.get_loc("RandomForest")


def test_verification_names_a_measured_winner_and_spares_the_losers():
    X, y = make_circles(300, noise=0.1, factor=0.5, random_state=0)
    advice = metaselect.recommend(X, y, verify=True)
    best = advice.ranking.iloc[0]
    assert advice.verified
    assert best["error_low"] <= best["error"] <= best["error_high"] < 0.15
    assert advice.ranking["folds"].mean() < 3
    assert sum(member["weight"] for member in advice.blend) == pytest.approx(1)


def test_the_same_seed_gives_the_same_model_on_any_number_of_cores():
    X, y = parts(blobs(0, rows=300, spread=1.5))
    one, two = (metaselect.recommend(X, y, verify=True, n_jobs=jobs) for jobs in (1, 2))
    assert len(one.blend) > 1
    assert (one.blend, one.expected) == (two.blend, two.expected)
    pd.testing.assert_frame_equal(one.model.predict(X), two.model.predict(X), check_exact=True)


def test_single_keeps_the_chosen_algorithm_alone(command, tmp_path):
    blobs(0, rows=300, spread=1.5).to_csv(file := tmp_path / "data.csv", index=False)
    flags = "--verify", "--single", "--json", "--algorithms", "discrim, SVM,Default"
    advice = json.loads(command("recommend", file, *flags)[1])
    assert {row["algorithm"] for row in advice["ranking"]} == {"Discrim", "SVM", "Default"}
    assert advice["blend"] == [{"algorithm": advice["chosen"], "weight": 1}]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--budget", -1], "positive number of seconds"),
        (["--metric", "auc"], "Did you mean 'auroc'"),
        (["--algorithms", "Diskrim"], "Did you mean 'Discrim'"),
        (["--verify", "--memory", 20], "no room for a fit"),
        (["--study", "."], "finished study"),
    ],
)
def test_a_bad_option_is_named(command, file, flags, cause):
    status, _, messages = command("recommend", file, *flags)
    assert status == 1
    assert cause in messages


def test_a_budget_too_short_to_measure_anything_is_said_to_be(command, file):
    status, output, _ = command("recommend", file, "--budget", 0.01)
    assert status == 0
    assert "Nothing was measured" in output
    assert "Winner" not in output


def test_a_model_is_saved_however_short_the_budget_and_whoever_stops_reading(file, tmp_path):
    model = tmp_path / "model"
    flags = "--budget", "0.01", "--algorithms", "Discrim", "--save", model
    process = subprocess.Popen(
        [sys.executable, "-m", "metaselect", "recommend", file, *flags], stdout=subprocess.PIPE
    )
    process.stdout.close()
    assert process.wait() == 0
    assert metaselect.load_model(model).algorithm == "Discrim"


def test_a_users_study_advises_and_its_hanging_estimator_is_stopped(command, tmp_path, monkeypatch):
    monkeypatch.setattr("sys.path", list(sys.path))
    study = StudyFolder(tmp_path, algorithms=[{"name": "mine", "estimator": "hangs.Mine"}])
    (tmp_path / "hangs.py").write_text(HANGS_ON_MORE_ROWS)
    small = study.add_dataset("small", blobs(0))
    study.run(target="provenance")
    model = tmp_path / "model"
    arguments = ["--study", study.results, "--json", "--budget"]
    advice = json.loads(command("recommend", small, *arguments, 60, "--save", model)[1])
    assert (advice["chosen"], advice["verified"]) == ("mine", True)
    assert "--trust 'hangs.Mine'" in command("predict", model, small)[2]
    assert command("predict", model, small, "--trust", "hangs.Mine")[0] == 0

    blobs(1, rows=300).to_csv(large := tmp_path / "large.csv", index=False)
    before = set(psutil.Process().children())
    assert not json.loads(command("recommend", large, *arguments, 2)[1])["verified"]
    assert set(psutil.Process().children()) <= before


def test_a_study_advises_through_the_meta_learner_that_it_names(
    command, file, tmp_path, monkeypatch
):
    monkeypatch.setattr("sys.path", list(sys.path))
    learner = {"name": "contrary", "estimator": "contrary.Contrary"}
    settings = {"meta_learners": [learner], "advice": {"meta_learner": "contrary"}}
    study = StudyFolder(tmp_path, algorithms=["Default", *QUICK], **settings)
    (tmp_path / "contrary.py").write_text(CONTRARY)
    for seed in range(2):
        study.add_dataset(f"blobs{seed}", blobs(seed))
    study.run(target="all")
    advice = json.loads(command("recommend", file, "--study", study.results, "--json")[1])
    assert advice["chosen"] == "Default"
    assert pd.read_csv(study.results / "portfolio.csv")["algorithm"].iloc[0] in QUICK
    scores = pd.read_csv(study.results / "portfolio_evaluation.csv")
    assert set(scores["order"]) == {"fixed", "adaptive", "all"}
    assert scores["relative_log_loss"].between(0.5, 2).all()


def test_the_estimator_matches_polars_and_arrow_columns_by_name(table):
    X, y = parts(table)
    selector = metaselect.MetaSelectClassifier(algorithms=QUICK).fit(
        pl.from_pandas(X), pl.Series(y)
    )
    reordered = pa.Table.from_pandas(X[X.columns[::-1]])
    np.testing.assert_allclose(selector.predict_proba(reordered), selector.predict_proba(X))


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


def test_the_estimator_pairs_rows_by_index_and_leaves_the_global_random_state(table):
    X, y = parts(table)
    X["band"] = pd.cut(X["b"], 3)
    before = random.getstate(), np.random.get_state()[1].tolist(), np.random.get_state()[2]
    selector = metaselect.MetaSelectClassifier(
        algorithms=QUICK, random_state=np.random.RandomState(1)
    )
    assert selector.fit(X, y.sort_values()).score(X, y) > 0.85
    assert before == (
        random.getstate(),
        np.random.get_state()[1].tolist(),
        np.random.get_state()[2],
    )


def test_what_reading_decided_reaches_python(table):
    X, y = parts(table)
    with pytest.warns(metaselect.DataWarning, match="'copy'"):
        advice = metaselect.recommend(X.assign(copy=y), y)
    assert any("'copy'" in note for note in advice.notes)


def _is_verified(table):
    return metaselect.recommend(*parts(table), verify=True, algorithms=QUICK).verified


def test_verification_works_inside_a_daemon_process(table):
    context = multiprocessing.get_context("fork")
    process = context.Process(target=lambda: sys.exit(not _is_verified(table)), daemon=True)
    process.start()
    process.join()
    assert process.exitcode == 0


def test_the_selection_passes_scikit_learns_checks():
    reason = "only the ratios of weights matter, and folds are drawn by row"
    checks = [f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse")]
    selector = metaselect.MetaSelectClassifier(verify=False, algorithms=["LogDisc"])
    check_estimator(selector, expected_failed_checks=dict.fromkeys(checks, reason))
