import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from support.models import trained

import metaselect
from metaselect.advice.verification.alternative import futures_of
from metaselect.algorithms.catalogue import CATALOGUE
from metaselect.classifiers import NGramBayes, NGramNetwork
from metaselect.data.dataset import Split
from metaselect.data.load import from_memory
from metaselect.errors import InputError
from metaselect.evaluation.choice import choose_split
from metaselect.evaluation.fitting import run_fold
from metaselect.evaluation.folds import Fold
from metaselect.models.file import load_model, save_model

CHINESE = "".join(map(chr, range(0x4E00, 0x4E80)))


def fold_of(X, y):
    rows = np.arange(len(y))
    return Fold(from_memory(X, y), Split(rows[rows % 4 > 0], rows[::4]), "simple", 0)


def error(name, fold):
    found = run_fold(CATALOGUE[name], fold, 0).predictions
    return np.mean(found.predicted != fold.dataset.y[fold.split.test])


@pytest.mark.parametrize("name", ["Text-Linear", "Text-Narrow", "Discrim", "MLP-Wide"])
def test_every_one_of_many_classes_is_learnt_from_text_without_spaces(name, tickets):
    assert error(name, fold_of(*tickets(1200, 30, separator="", alphabet=CHINESE, size=2))) < 0.1


@pytest.mark.parametrize("name", ["Text-Linear", "Text-Bayes"])
def test_a_mistyped_word_is_still_recognised(name, tickets):
    (X, y), (new, truth) = tickets(400, 8), tickets(100, 8, seed=1)
    new["body"] = new["body"].str.replace(r"\b(\w\w\w)\w", r"\1", regex=True)
    model = trained(name, X.assign(**{"class": y}))
    assert np.mean(model.predict(new)["predicted"] != truth) < 0.1


def test_the_scores_of_training_rows_know_nothing_of_their_own_classes(tickets):
    X, y = tickets(800, 2)
    fold = fold_of(X, np.random.default_rng(0).permutation(y))
    scores = fold.inputs("native")[0].to_frame().iloc[:, 0]
    assert abs(np.corrcoef(scores, fold.dataset.y[fold.split.train])[0, 1]) < 0.15


def test_the_other_columns_count_beside_the_text(tickets):
    X, y = tickets(1200, 3)
    X["amount"] = np.random.default_rng(0).normal(size=len(y))
    assert error("Text-Narrow", fold_of(X, np.where(X["amount"] > 0.5, "large", y))) < 0.1


@pytest.mark.filterwarnings("ignore::metaselect.errors.DataWarning")
@pytest.mark.parametrize("name", ["Text-Narrow", "Text-Bayes", "Boost-Quick", "Discrim"])
def test_a_saved_model_reads_text_as_it_did(name, tickets, tmp_path):
    X, y = tickets(150, 3)
    model = trained(name, X.assign(**{"class": y}))
    save_model(model, tmp_path / "model")
    new = pd.DataFrame({"body": [X["body"][0], "", None, "?"]})
    pd.testing.assert_frame_equal(load_model(tmp_path / "model").predict(new), model.predict(new))


@pytest.mark.filterwarnings("ignore::metaselect.errors.DataWarning")
def test_the_study_of_text_advises_only_where_the_text_has_the_signal(tickets):
    X, y = tickets(400, 4)
    X["amount"] = np.random.default_rng(0).normal(size=len(y))
    assert "Text-Network" in set(metaselect.recommend(X, y).ranking["algorithm"])
    assert "Text-Network" not in set(metaselect.recommend(X, X["amount"] > 0).ranking["algorithm"])
    for name, labels in (("CART", y), ("Text-Bayes", X["amount"] > 0)):
        assert metaselect.recommend(X, labels, algorithms=[name]).chosen == name


@pytest.mark.filterwarnings("ignore::metaselect.errors.DataWarning")
def test_an_algorithm_of_text_is_refused_for_the_true_reason(tickets):
    X, y = tickets(60, 2)
    numbers = np.random.default_rng(0).normal(size=(60, 2))
    for table, names in ((numbers, ["Text-Bayes"]), (X, ["Text-Bayes", "CART"])):
        with pytest.raises(InputError, match="study of text"):
            metaselect.recommend(table, y, algorithms=names)


@pytest.mark.parametrize("dtype", [object, pd.ArrowDtype(pa.string())])
def test_an_estimator_reads_text_whatever_type_holds_it(dtype, tickets):
    X, y = tickets(300, 3)
    X = X.astype(dtype)
    assert NGramBayes(random_state=0).fit(X[:200], y[:200]).score(X[200:], y[200:]) > 0.9


@pytest.mark.parametrize(("name", "value"), [("dropout", 1), ("passes", 0), ("width", -1)])
def test_an_impossible_setting_of_the_network_is_named(name, value, tickets):
    with pytest.raises(ValueError, match=name):
        NGramNetwork(**{name: value}).fit(*tickets(30, 2))


def test_the_race_for_new_job_titles_keeps_their_spelling(tickets):
    X, y = tickets(400, 4)
    repeats = np.r_[np.arange(400), np.tile(np.arange(100), 8)]
    X = X.iloc[repeats].assign(pay=np.random.default_rng(0).normal(size=len(repeats)))
    futures = futures_of(*choose_split(from_memory(X, y[repeats]), "auto"))
    assert {each.group_column for each in futures} == {None, "body"}
    assert all("body" in each.X for each in futures)
