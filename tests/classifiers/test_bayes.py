import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.utils.estimator_checks import check_estimator
from support.reference import reference

from metaselect.classifiers import NaiveBayes, WeightedNaiveBayes
from metaselect.classifiers.bayes import objective
from metaselect.classifiers.bayes.searches import SEARCHES
from metaselect.numerics.resampling import k_fold


def mixed(seed, rows=90):
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % 3
    X = pd.DataFrame(
        {
            "size": y + rng.normal(size=rows),
            "count": rng.poisson(1 + y).astype(float),
            "colour": np.array(list("rgb"))[(y + (rng.random(rows) < 0.3)) % 3],
        }
    )
    return X.mask(rng.random(X.shape) < 0.1), y


def misleading(seed, rows):
    """Three strong attributes, six copies of a weak one, and many-valued noise."""
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=rows)
    columns = {f"strong{i}": y ^ (rng.random(rows) < 0.15) for i in range(3)}
    columns |= dict.fromkeys([f"copy{i}" for i in range(6)], y ^ (rng.random(rows) < 0.3))
    columns |= {f"noise{i}": rng.integers(40, size=rows) for i in range(4)}
    return pd.DataFrame(columns).astype("category"), y


@pytest.mark.parametrize(
    "estimator",
    [NaiveBayes(), *(WeightedNaiveBayes(search, generations=5) for search in SEARCHES)],
    ids=["plain", *SEARCHES],
)
def test_it_is_a_scikit_learn_estimator(estimator):
    check_estimator(estimator, on_skip=None)


def test_nominal_attributes_give_laplace_estimates():
    X, y = misleading(0, 600)
    codes = X.apply(lambda column: column.cat.codes)
    peer = CategoricalNB(class_prior=(np.bincount(y) + 1) / 602).fit(codes, y)
    assert NaiveBayes().fit(X, y).predict_proba(X) == pytest.approx(peer.predict_proba(codes))


def test_a_class_with_two_modes_is_learnt():
    rng = np.random.default_rng(0)
    centre = rng.integers(4, size=800)
    X, y = (centre + 0.1 * rng.normal(size=800))[:, None], centre % 2
    assert NaiveBayes().fit(X[:400], y[:400]).score(X[400:], y[400:]) > 0.95
    assert GaussianNB().fit(X[:400], y[:400]).score(X[400:], y[400:]) < 0.7


def test_a_two_valued_number_counts_as_its_frequencies():
    X = np.r_[np.zeros(1900), np.ones(100)][:, None]
    model = NaiveBayes().fit(X, np.repeat([0, 1], 1000))
    assert model.predict_proba([[0]])[0, 0] == pytest.approx(1 / 1.9, abs=0.005)


@given(st.integers(0, 1000), st.sampled_from(["size", "count", "colour"]))
def test_a_missing_value_counts_as_an_absent_attribute(seed, name):
    X, y = mixed(seed)
    blank, rest = X.assign(**{name: X[name].mask(y >= 0)}), X.drop(columns=name)
    expected = NaiveBayes().fit(rest, y).predict_proba(rest)
    assert NaiveBayes().fit(X, y).predict_proba(blank) == pytest.approx(expected)
    assert NaiveBayes().fit(blank, y).predict_proba(X) == pytest.approx(expected)


@given(st.integers(0, 1000))
def test_a_rising_transform_of_a_number_changes_nothing(seed):
    X, y = mixed(seed)
    bent = X.assign(size=np.exp(X["size"]) * 1e200)
    expected = NaiveBayes().fit(X, y).predict_proba(X)
    assert NaiveBayes().fit(bent, y).predict_proba(bent) == pytest.approx(expected)


def test_a_weight_of_two_is_a_copy():
    X, y = mixed(0)
    copied = X.assign(again=X["size"])
    weighted = NaiveBayes(weights=[2, 1, 1]).fit(X, y).predict_proba(X)
    assert weighted == pytest.approx(NaiveBayes().fit(copied, y).predict_proba(copied))


@pytest.mark.parametrize("search", SEARCHES)
def test_each_search_turns_down_copies_and_noise_and_beats_plain_naive_bayes(search):
    train, test = misleading(0, 600), misleading(1, 3000)
    model = WeightedNaiveBayes(search, random_state=0).fit(*train)
    weights = model.attribute_weights()
    assert weights.filter(like="strong").min() > 0.7
    assert weights.filter(like="copy").mean() < 0.3
    assert weights.filter(like="noise").mean() < 0.3
    assert model.score(*test) > NaiveBayes().fit(*train).score(*test) + 0.05


@given(st.lists(st.floats(0.1, 1), min_size=3, max_size=3), st.integers(0, 1000))
def test_the_stored_evidence_gives_the_losses_of_refitting(weights, seed):
    X, y = mixed(seed)
    rng = np.random.default_rng(seed)
    folds = k_fold(y, 3, rng)
    refitted = cross_val_predict(
        NaiveBayes(weights=weights),
        X,
        y,
        cv=[tuple(map(np.flatnonzero, f)) for f in folds],
        method="predict_proba",
    )
    others = np.where(np.eye(3)[y], 0, refitted).max(axis=1)
    expected = {
        "log_loss": log_loss(y, refitted),
        "error": np.mean(others >= refitted[np.arange(len(y)), y] - 1e-12),
    }
    for scoring, loss in expected.items():
        model = WeightedNaiveBayes(scoring=scoring)
        stored = model._objective(*model._read_training(X, y), folds, rng)
        assert stored.losses(np.array([weights]))[0] == pytest.approx(loss)
        before = np.array([0, *weights[1:]])
        after = stored.losses_after(before, np.array([0]), np.array(weights[:1]))
        assert after[0] == pytest.approx(loss)


def test_a_large_table_is_scored_on_a_sample(monkeypatch):
    monkeypatch.setattr(objective, "MAX_MARGINS", 13 * 500)
    X, y = misleading(0, 5000)
    model, rng = WeightedNaiveBayes(random_state=0), np.random.default_rng(0)
    stored = model._objective(*model._read_training(X, y), k_fold(y, 5, rng), rng)
    assert stored.evidence.shape == (13, 500)
    assert model.fit(X, y).attribute_weights().filter(like="copy").sum() < 1.6


@pytest.mark.parametrize("search", SEARCHES)
def test_fewer_rows_than_folds_and_classes_of_one_are_fitted(search):
    X = pd.DataFrame({"a": [1.0, 2.0, np.nan], "b": ["x", None, "y"]})
    probabilities = WeightedNaiveBayes(search).fit(X, ["p", "q", "r"]).predict_proba(X)
    assert probabilities.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (WeightedNaiveBayes(search="pso"), "search must be one of forward"),
        (WeightedNaiveBayes(scoring="accuracy"), "scoring must be one of"),
        (WeightedNaiveBayes(folds=1), "folds"),
        (NaiveBayes(alpha=0), "alpha"),
        (NaiveBayes(weights=[1]), "3 numbers"),
    ],
)
def test_a_bad_parameter_is_named(estimator, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit(*mixed(0))


@pytest.mark.parametrize(
    ("file", "column"),
    [("australian", "Aust_Credit"), ("diabetes", "Diabetes"), ("vehicle", "Vehicle")],
)
def test_it_is_no_worse_than_in_1994(file, column):
    published = pd.read_csv(reference("statlog/errors-1994.csv"), index_col=0).loc["Bayes", column]
    table = pd.read_csv(reference(f"statlog/{file}.csv"))
    X, y = table.iloc[:, :-1], table.iloc[:, -1]
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    assert np.mean(cross_val_predict(NaiveBayes(), X, y, cv=folds) != y) <= published + 0.01
