"""The classifiers that are neither trees nor rules, as scikit-learn estimators."""

import numpy as np
import pandas as pd
import pytest
import skops.io
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.datasets import load_iris, make_circles
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.metrics import log_loss
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils.estimator_checks import check_estimator

from metaselect import classifiers
from metaselect.numerics.resampling import hold_out
from metaselect.numerics.sampling import training_sample

LINEAR = ["Discrim"]
OWN_CURVED = ["QuaDisc", "ALLOC80", "KNN", "SMART", "CASTLE", "DIPOL92", "RBF", "LVQ", "Backprop"]
OWN_CURVED += ["Kohonen", "Cascade", "LSSVM"]
CURVED = [*OWN_CURVED, "SVM", "GradientBoosting"]


def make(name, **params):
    model = getattr(classifiers, name)(**params)
    return model.set_params(random_state=0) if "random_state" in model.get_params() else model


def circles(rows, seed=0):
    X, y = make_circles(rows, noise=0.1, factor=0.4, random_state=seed)
    return X / X.std(), y


@pytest.mark.parametrize("name", LINEAR + CURVED)
def test_passes_scikit_learns_checks(name):
    check_estimator(make(name), on_skip=None)


@pytest.mark.parametrize("name", CURVED)
def test_learns_a_curved_boundary(name):
    assert make(name).fit(*circles(400)).score(*circles(300, seed=1)) > 0.85  # A line: 0.5.


@pytest.mark.parametrize("name", LINEAR + OWN_CURVED)
def test_probabilities_are_near_the_truth_on_overlapping_classes(name):
    random = np.random.default_rng(0)
    y = (random.random(2600) < 0.3).astype(int)
    X = random.normal(size=(2600, 2)) + y[:, None]
    truth = 1 / (1 + np.exp(1 - X[600:].sum(axis=1)) * 0.7 / 0.3)
    estimate = make(name).fit(X[:600], y[:600]).predict_proba(X[600:])
    assert log_loss(y[600:], estimate) < log_loss(y[600:], truth) + 0.12


@pytest.mark.parametrize("name", LINEAR + CURVED)
def test_a_saved_model_predicts_the_same(name):
    X, y = load_iris(return_X_y=True)
    model = make(name).fit(X, y)
    saved = skops.io.dumps(model)
    unknown = skops.io.get_untrusted_types(data=saved)
    assert all(kind.startswith(("metaselect.", "sklearn.")) for kind in unknown)
    assert (skops.io.loads(saved, trusted=unknown).predict(X) == model.predict(X)).all()


@pytest.mark.parametrize("name", ["ALLOC80", "SMART", "RBF", "Backprop", "Cascade", "SVM"])
def test_a_row_limit_keeps_every_class_and_the_boundary(name):
    X, y = circles(3000)
    y[0] = 2
    model = make(name, max_rows=300).fit(X, y)
    assert list(model.classes_) == [0, 1, 2]
    assert model.score(*circles(300, seed=1)) > 0.9


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (make("Discrim"), LinearDiscriminantAnalysis()),
        (make("QuaDisc", pooling=1e-6), QuadraticDiscriminantAnalysis()),
    ],
)
def test_discriminants_are_the_textbook_ones_on_a_tall_table(ours, theirs):
    random = np.random.default_rng(0)
    y = np.arange(3000) % 3
    X = random.normal(y[:, None], 1 + y[:, None], size=(3000, 3))
    np.testing.assert_allclose(
        ours.fit(X, y).predict_proba(X), theirs.fit(X, y).predict_proba(X), atol=2e-3
    )


def test_one_neighbour_is_scikit_learns():
    X, y = circles(200)
    new = np.random.default_rng(0).normal(size=(200, 2))
    expected = KNeighborsClassifier(1).fit(X, y).predict(new)
    assert (make("KNN", k=1).fit(X, y).predict(new) == expected).all()


def test_noisy_labels_get_more_neighbours():
    X, y = circles(600)
    assert make("KNN").fit(X, y ^ (np.arange(600) % 4 == 0)).k_ >= 5


def test_castle_links_attributes_that_matter_only_together():
    a, b, noise = np.random.default_rng(0).integers(2, size=(3, 300))
    X = pd.DataFrame({"a": a, "noise": noise, "b": b}).astype(str)
    model = make("CASTLE").fit(X, a ^ b)
    assert model.parents_[0] == 2 or model.parents_[2] == 0
    assert model.score(X.assign(noise="unseen"), a ^ b) == 1


@given(st.lists(st.integers(1, 200), min_size=2, max_size=8), st.integers(10, 300))
def test_samples_and_what_a_hold_out_leaves_have_every_class(counts, limit):
    codes = np.repeat(np.arange(len(counts)), counts)
    random = np.random.RandomState(0)
    rows = training_sample(codes, limit, random)
    assert len(set(rows)) == len(rows) <= 1.1 * limit + len(counts)
    assert set(codes[rows]) == set(codes[~hold_out(codes, 1 / 3, random)]) == set(codes)


@pytest.mark.filterwarnings("error::RuntimeWarning", "ignore:The number of unique classes")
@given(
    arrays(np.int64, st.tuples(st.integers(2, 70), st.integers(2, 6)), elements=st.integers(0, 3)),
    st.sampled_from([1e-3, 1.0, 1e4]),
)
def test_any_table_of_few_values_gives_probabilities_that_agree_with_predict(table, scale):
    X, y = scale * table[:, 1:], table[:, 0]
    for name in LINEAR + OWN_CURVED:
        model = make(name).fit(X, y)
        shares = model.predict_proba(X)
        chosen = shares[np.arange(len(X)), np.searchsorted(model.classes_, model.predict(X))]
        np.testing.assert_allclose(shares.sum(axis=1), 1, err_msg=name)
        np.testing.assert_allclose(chosen, shares.max(axis=1), err_msg=name)
