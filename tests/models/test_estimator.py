import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.metrics import get_scorer
from support.models import trained

from metaselect import MetaSelectClassifier
from metaselect.models.file import load_model, save_model


@pytest.fixture(scope="module")
def data():
    """The classes are 2 and 10, whose order as text is not their order as numbers."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.normal(size=200), "noise": rng.normal(size=200)})
    X["shop"] = rng.choice(list("abc"), 200)
    return X, pd.Series(np.where(X["x"] + (X["shop"] == "a") > 0.3, 10, 2))


@pytest.fixture(scope="module", params=["RandomForest", "SVM"])
def estimator(request, data, tmp_path_factory):
    path = tmp_path_factory.mktemp("estimator") / "model"
    save_model(trained(request.param, data[0].assign(**{"class": data[1]})), path)
    return pickle.loads(pickle.dumps(load_model(path).to_estimator()))


def test_scorers_see_the_classes_in_their_own_order(estimator, data):
    assert estimator.classes_.tolist() == [2, 10]
    assert get_scorer("accuracy")(estimator, *data) > 0.9
    assert get_scorer("roc_auc")(estimator, *data) > 0.95
    assert get_scorer("neg_log_loss")(estimator, *data) > -0.4


def test_permutation_importance_finds_the_attributes_that_matter(estimator, data):
    x, noise, shop = permutation_importance(
        estimator, *data, n_repeats=2, random_state=0
    ).importances_mean
    assert x > shop > noise


def test_partial_dependence_follows_numbers_and_names(estimator, data):
    by_x = partial_dependence(estimator, data[0], ["x"], grid_resolution=3)["average"][0]
    assert by_x[0] < by_x[1] < by_x[2]
    by_shop = partial_dependence(estimator, data[0], ["shop"], categorical_features=["shop"])
    assert by_shop["average"][0].argmax() == 0


def test_a_classifier_fitted_on_numbered_columns_takes_the_same_table_as_an_array(table):
    X = table[["a", "b", "c"]].set_axis([2, 0, 7], axis="columns")
    classifier = MetaSelectClassifier(verify=False, algorithms=["LogDisc"], n_jobs=1)
    expected = classifier.fit(X, table["class"]).predict_proba(X)
    np.testing.assert_array_equal(classifier.predict_proba(X.to_numpy()), expected)
