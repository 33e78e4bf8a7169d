import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

from metaselect.classifiers.ensembles.forests import is_plain_forest
from metaselect.evaluation.fitting import fit


@pytest.mark.parametrize("kind", [RandomForestClassifier, ExtraTreesClassifier])
@pytest.mark.parametrize(
    ("params", "is_plain"),
    [
        ({}, True),
        ({"criterion": "entropy", "max_features": 0.5, "max_depth": 3, "bootstrap": True}, True),
        ({"min_samples_leaf": 5}, False),
        ({"class_weight": "balanced"}, False),
    ],
)
def test_a_forest_is_the_one_that_scikit_learn_grows(kind, params, is_plain):
    X, y = load_wine(return_X_y=True)
    forest = kind(n_estimators=12, random_state=3, **params)
    theirs = clone(forest).fit(X[::2], y[::2])
    assert is_plain_forest(forest, X) == is_plain
    ours = fit(forest, X[::2], y[::2], tuple("abc"), 0).estimator
    assert ours.get_params() == theirs.get_params()
    np.testing.assert_array_equal(ours.predict_proba(X), theirs.predict_proba(X))
    np.testing.assert_array_equal(ours.feature_importances_, theirs.feature_importances_)
