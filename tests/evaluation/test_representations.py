from importlib import import_module

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier

from metaselect.algorithms.catalogue import CATALOGUE
from metaselect.algorithms.spec import AlgorithmSpec
from metaselect.classifiers import BoostedTrees
from metaselect.data.dataset import Dataset, Split
from metaselect.evaluation.fitting import fit_fold, run_fold
from metaselect.evaluation.folds import Fold
from metaselect.preprocessing import batch
from metaselect.study.code import code_behind
from metaselect.targets.classes.target import Classes


class Recorder(DummyClassifier):
    def fit(self, X, y):
        self.trained_on_ = X
        return super().fit(X, y)

    def predict_proba(self, X):
        self.tested_on_ = X
        return super().predict_proba(X)


class UsersBoosting(BoostedTrees):
    def fit(self, X, y):
        assert isinstance(X, pd.DataFrame)
        return super().fit(X, y)


@pytest.fixture
def fold():
    random = np.random.default_rng(0)
    y = np.arange(120) % 2
    X = pd.DataFrame(
        {
            "note": pd.array([f"word{v + random.integers(3)} again" for v in y], "str"),
            "day": np.r_[18262.5, np.nan, 18000 + random.integers(300, size=118) + 90 * y[2:]],
            "colour": pd.Categorical(random.choice(["red", "blue"], 120)),
        }
    )
    X.attrs["dates"] = ["day"]
    split = Split(np.arange(100), np.arange(100, 120))
    return Fold(Dataset(X, y, Classes(("a", "b"))), split, "simple", 0)


def resolved(name, **keys):
    return AlgorithmSpec(name=name, **keys).resolve()


def test_raw_input_is_a_data_frame_with_its_dates_and_text(fold):
    recorder = fit_fold(resolved(f"{__name__}.Recorder", input="raw"), fold, 0)[0].estimator
    X = recorder.trained_on_
    assert X["day"][0] == pd.Timestamp("2020-01-01 12:00") and X["day"][1] is pd.NaT
    assert X["note"].tolist() == fold.dataset.X["note"][:100].tolist()
    assert X["colour"].dtype == "category"
    assert recorder.tested_on_.dtypes.equals(X.dtypes)
    assert fold.dataset.X["day"].dtype == float


def test_native_input_has_scores_in_place_of_text(fold):
    recorder = fit_fold(resolved(f"{__name__}.Recorder", input="native"), fold, 0)[0].estimator
    assert list(recorder.trained_on_) == list(recorder.tested_on_)
    assert list(recorder.tested_on_)[:2] == ["day", "colour"]
    assert list(recorder.tested_on_)[2:] == [f"text for {fold.dataset.classes[1]}", "text length"]


def test_a_modern_estimator_learns_the_same_from_the_data_frame(fold):
    ours = run_fold(resolved("metaselect.classifiers.BoostedTrees"), fold, 0)
    theirs = run_fold(resolved(f"{__name__}.UsersBoosting", input="raw"), fold, 0)
    np.testing.assert_array_equal(ours.predictions.scores, theirs.predictions.scores)


def test_modern_algorithms_share_a_folds_word_counts(fold, monkeypatch):
    fold.keep("raw")
    monkeypatch.setattr(batch, "count_ngrams", lambda _: pytest.fail("counted again"))
    for name in ("Splines", "Boost-Quick"):
        assert len(run_fold(CATALOGUE[name], fold, 0).predictions.predicted) == 20


def test_the_algorithms_that_use_numba_declare_it():
    for algorithm in CATALOGUE.values():
        if algorithm.estimator.startswith("metaselect."):
            sources = code_behind(algorithm.estimator).sources
            # The solver for text is compiled when a dataset with text is measured, and the scorers
            # of large batches only for a finished model.
            apart = "sparse_descent", "jit", "exponentials", "scorer"
            others = (path for path in sources if not path.endswith(apart))
            uses_numba = any("njit" in vars(import_module(path)) for path in others)
            assert algorithm.needs_compiling == uses_numba, algorithm.name
