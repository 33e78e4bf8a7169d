import math
import pickle

import pytest
from sklearn.datasets import make_blobs
from sklearn.model_selection import cross_val_score
from sklearn.tree import DecisionTreeClassifier

from metaselect.algorithms.catalogue import STANDARD
from metaselect.portfolio.memory import model_megabytes


@pytest.mark.parametrize("name", ["RandomForest", "ExtraTrees"])
@pytest.mark.parametrize("classes", [3, 60])
@pytest.mark.parametrize("params", [{}, {"max_depth": 3}, {"max_leaf_nodes": 20}])
def test_a_forest_is_about_as_large_as_its_forecast(name, classes, params):
    X, y = make_blobs(900, 6, centers=classes, cluster_std=8, random_state=0)
    error = 1 - cross_val_score(DecisionTreeClassifier(random_state=0), X, y, cv=2).mean()
    algorithm = STANDARD[name].with_params({"n_estimators": 10, **params})
    size = len(pickle.dumps(algorithm.build(0).fit(X, y))) / 2**20
    assert 0.7 < model_megabytes(algorithm, len(y), classes, error) / size < 2


def test_without_a_landmark_every_row_is_taken_to_need_a_leaf():
    forest = STANDARD["ExtraTrees"]
    assert model_megabytes(forest, 1000, 8, math.nan) == 2 * 1000 * 100 * 128 / 2**20
