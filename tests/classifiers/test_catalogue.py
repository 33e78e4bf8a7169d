"""What holds for every algorithm that a study runs by default."""

import pkgutil
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification

from metaselect import classifiers
from metaselect.algorithms.catalogue import STANDARD
from metaselect.preprocessing.encoder import Encoder

RANDOM = np.random.default_rng(0)


def numbers(rows, columns):
    return pd.DataFrame(RANDOM.normal(size=(rows, columns))).add_prefix("x")


def gappy_mixture(rows):
    X = numbers(rows, 2).mask(RANDOM.random((rows, 2)) < 0.3)
    colour = pd.Categorical(RANDOM.choice(["red", "green", "blue", None], rows))
    return X.assign(colour=colour, empty=np.nan, id=pd.Categorical(map("r{}".format, range(rows))))


AWKWARD = {
    "two rows": (numbers(2, 3), np.arange(2)),
    "ten rows": (numbers(10, 3), np.arange(10) % 2),
    "a class per row": (numbers(6, 3), np.arange(6)),
    "a one-member class": (numbers(41, 3), np.r_[np.arange(40) % 2, 2]),
    "constant": (numbers(20, 3) * 0, np.arange(20) % 2),
    "one row differs": (pd.DataFrame({"x": [1.0] + [0.0] * 599}), np.arange(600) % 2),
    "contradictory duplicates": (pd.DataFrame({"x": [0.0, 0, 1, 1] * 30}), np.arange(120) % 2),
    "collinear": (numbers(40, 2).assign(twice=lambda X: 2 * X.x0), np.arange(40) % 3),
    "wide": (numbers(12, 300), np.arange(12) % 3),
    "a hundred classes": (numbers(200, 3), np.arange(200) % 100),
    "gappy and mixed": (gappy_mixture(50), np.arange(50) % 2),
}


def fit_and_score(name, X, y, new):
    """The predictions and scores of a catalogue entry, on the input that it asks for."""
    entry = STANDARD[name]
    model = pkgutil.resolve_name(entry.estimator)(**entry.params)
    if "random_state" in model.get_params():
        model.set_params(random_state=0)
    if name in ("RandomForest", "ExtraTrees"):
        model.set_params(n_estimators=10)
    if entry.input == "encoded":
        encoder = Encoder().fit(X)
        X, new = encoder.transform(X), encoder.transform(new)
    model.fit(X, y)
    if not hasattr(model, "predict_proba"):
        return model.predict(new), model.decision_function(new)
    scores = model.predict_proba(new)
    np.testing.assert_allclose(scores.sum(axis=1), 1, atol=1e-6)
    return model.predict(new), scores


@pytest.mark.filterwarnings("error::RuntimeWarning", "ignore:The number of unique classes")
@pytest.mark.parametrize("table", AWKWARD)
@pytest.mark.parametrize("name", STANDARD)
def test_awkward_tables_give_finite_scores_in_silence(name, table, capfd):
    X, y = AWKWARD[table]
    wild = X.assign(**dict.fromkeys(X.select_dtypes("number"), 1000000000000.0)).head(1)
    predicted, scores = fit_and_score(name, X, y, pd.concat([X, wild]))
    assert np.isin(predicted, y).all()
    assert np.isfinite(scores).all()
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", [name for name in STANDARD if name != "Default"])
def test_an_attribute_that_is_the_class_is_found(name):
    y = np.arange(120) % 2
    X = numbers(120, 1).assign(tell=y * 1.0)
    predicted, _ = fit_and_score(name, X[:90], y[:90], X[90:])
    assert (predicted == y[90:]).mean() > 0.9


def test_no_name_is_an_alias_of_another():
    X, y = make_classification(900, 6, n_informative=4, n_classes=3, flip_y=0.1, random_state=0)
    X = pd.DataFrame(X).add_prefix("x").mask(np.random.default_rng(0).random(X.shape) < 0.05)
    predicted = {name: fit_and_score(name, X[:400], y[:400], X[400:])[0] for name in STANDARD}
    assert [(a, b) for a, b in combinations(STANDARD, 2) if all(predicted[a] == predicted[b])] == []


def test_every_estimator_of_ours_is_exported():
    paths = [e.estimator for e in STANDARD.values() if e.estimator.startswith("metaselect.")]
    assert {path.rpartition(".")[2] for path in paths} <= set(classifiers.__all__)
