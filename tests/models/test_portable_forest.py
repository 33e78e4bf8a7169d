"""A forest that is stored as plain arrays predicts as scikit-learn's did."""

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

from metaselect.models.portable.forest import BLOCK_ROWS, PortableForest


@pytest.mark.parametrize("rows", [3, 200], ids=["some trees are one leaf", "deep trees"])
def test_many_rows_with_gaps_get_the_forests_own_shares(rows):
    random = np.random.default_rng(0)
    X = random.normal(size=(2 * BLOCK_ROWS + 7, 4))
    X[random.random(X.shape) < 0.2] = np.nan
    forest = RandomForestClassifier(20, random_state=0).fit(X[:rows], np.arange(rows) % 3)
    portable = PortableForest.of([tree.tree_ for tree in forest.estimators_])
    np.testing.assert_allclose(portable.predict_proba(X), forest.predict_proba(X), atol=1e-12)
