"""What all the tree and rule learners promise."""

import itertools

import numpy as np
import pandas as pd
import pytest
import skops.io
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import make_classification
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import check_estimator

from metaselect.classifiers import AC2, C45, CART, CN2, BayesTree, Cal5, IndCART, ITRule, NewId

LEARNERS = [C45, NewId, AC2, CART, IndCART, BayesTree, Cal5, CN2, ITRule]
each_learner = pytest.mark.parametrize("learner", LEARNERS)


def mixed_table(n, seed=0, missing=0.0):
    """The class is "yes" for large things that are red or blue."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "size": rng.uniform(0, 10, n).round(1),
            "colour": rng.choice(["blue", "green", "red", "white"], n),
            "noise": rng.normal(size=n),
        }
    )
    y = np.where((X["size"] > 4) & X["colour"].isin(["red", "blue"]), "yes", "no")
    return X.mask(rng.random(X.shape) < missing), y


def assert_distributions(model, X):
    probabilities = model.predict_proba(X)
    assert probabilities.shape == (len(X), len(model.classes_))
    assert (probabilities > 0).all()
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)


@each_learner
@pytest.mark.filterwarnings("ignore")
def test_is_a_scikit_learn_estimator(learner):
    check_estimator(learner())


@each_learner
def test_learns_from_nominal_and_missing_values(learner):
    model = learner().fit(*mixed_table(600, missing=0.05))
    assert model.score(*mixed_table(500, seed=1)) > 0.94


@pytest.mark.parametrize("learner", [each for each in LEARNERS if each is not CART])
def test_an_unseen_value_is_treated_as_missing(learner):
    X, y = mixed_table(200)
    model = learner().fit(X, y)
    unseen, missing = X.assign(colour="mauve"), X.assign(colour=None)
    np.testing.assert_array_equal(model.predict_proba(unseen), model.predict_proba(missing))


@each_learner
def test_identifiers_and_constant_or_empty_columns_change_nothing(learner):
    X, y = mixed_table(200)
    padded = X.assign(id=[f"row {i}" for i in range(200)], constant=1.0, empty=np.nan)
    assert learner().fit(padded, y).to_text() == learner().fit(X, y).to_text()


@each_learner
def test_without_usable_attributes_the_commonest_class_is_predicted(learner):
    X, y = np.ones((10, 2)), ["a"] * 3 + ["b"] * 7
    model = learner().fit(X, y)
    assert set(model.predict(X)) == {"b"}
    assert model.to_text().endswith("b (7 of 10)")


@each_learner
@pytest.mark.filterwarnings("ignore:The number of unique classes")
@given(data=st.data())
def test_any_small_table_gives_distributions_and_text(learner, data):
    n = data.draw(st.integers(1, 40))

    def column(values):
        return data.draw(st.lists(st.sampled_from(values), min_size=n, max_size=n))

    numbers = [np.nan, -1.7e308, 0.0, 5e-324, 1.0, np.nextafter(1, 2), 1.7e308]
    X = pd.DataFrame(
        {"a": column(numbers), "b": column(numbers), "c": pd.Categorical(column([None, *"uvwx"]))}
    )
    with np.errstate(over="ignore", invalid="ignore"):  # scikit-learn sums the table.
        model = learner().fit(X, column(range(data.draw(st.integers(1, 6)))))
    assert_distributions(model, X)
    assert model.to_text()


@each_learner
@pytest.mark.parametrize(("n", "p", "k"), [(12, 2000, 2), (600, 3, 100)])
def test_survives_wide_tables_and_many_classes(learner, n, p, k):
    X = np.random.default_rng(0).normal(size=(n, p))
    assert_distributions(learner().fit(X, np.arange(n) % k), X)


@each_learner
def test_neighbouring_floats_are_told_apart(learner):
    low = np.nextafter(1, 2)  # The midpoint to the next float rounds up to it.
    X, y = np.repeat([[low], [np.nextafter(low, 2)]], 40, axis=0), np.repeat([0, 1], 40)
    assert learner().fit(X, y).score(X, y) == 1


@each_learner
def test_phrase_words_every_test(learner):
    heard = []

    def phrase(attribute, operator, value):
        heard.append((attribute, operator, value))
        return "TEST"

    text = learner().fit(*mixed_table(300)).to_text(phrase)
    assert text.count("TEST") == len(heard)
    assert "size" not in text
    assert {"size", "colour"} <= {attribute for attribute, _, _ in heard}
    kinds = {"<=": float, ">": float, "=": str, "!=": str, "in": list}
    assert all(type(value) is kinds[operator] for _, operator, value in heard)


@each_learner
def test_text_needs_a_fitted_model(learner):
    with pytest.raises(NotFittedError):
        learner().to_text()


@each_learner
def test_a_saved_model_predicts_and_prints_the_same(learner):
    X, y = mixed_table(60, missing=0.1)
    model = learner().fit(X, y)
    saved = skops.io.dumps(model)
    types = skops.io.get_untrusted_types(data=saved)
    assert all(name.startswith("metaselect.") for name in types)
    loaded = skops.io.loads(saved, trusted=types)
    np.testing.assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))
    assert loaded.to_text() == model.to_text()


def test_no_learner_is_an_alias_of_another():
    X, y = make_classification(1000, 8, n_informative=6, flip_y=0.1, random_state=0)
    X[np.random.default_rng(0).random(X.shape) < 0.05] = np.nan
    predictions = [learner().fit(X[:500], y[:500]).predict(X[500:]) for learner in LEARNERS]
    assert all((a != b).any() for a, b in itertools.combinations(predictions, 2))


@pytest.mark.parametrize(
    ("learner", "name"),
    [(each, name) for each in LEARNERS for name in each().get_params() if name != "random_state"],
)
def test_a_bad_setting_is_named(learner, name):
    with pytest.raises(ValueError, match=name):
        learner(**{name: -1}).fit([[0], [1]], [0, 1])
