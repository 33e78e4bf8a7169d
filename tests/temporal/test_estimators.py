import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_predict, cross_val_score

from metaselect.classifiers import SeriesForest, SeriesRidge
from metaselect.classifiers.series import features, ridge
from metaselect.classifiers.series.features import TRANSFORMS
from metaselect.classifiers.series.hydra import Hydra
from metaselect.classifiers.series.quantiles import IntervalQuantiles
from metaselect.classifiers.series.rocket import Rocket
from metaselect.classifiers.series.shapelets import Shapelets
from metaselect.classifiers.series.signals import Packed

SMALL = dict.fromkeys(TRANSFORMS, 300)


def small(**changes):
    return SeriesRidge(**SMALL | changes, random_state=0)


def waves(count, seed, channels=1):
    """Series of unequal lengths with gaps, whose last channel is a slow wave or a quick one."""
    random, y = np.random.default_rng(seed), np.arange(count) % 2
    X = [random.normal(0, 0.4, (channels, random.integers(50, 90))) for _ in y]
    for series, quick in zip(X, y, strict=True):
        series[-1] += np.sin(
            np.arange(series.shape[1]) * (0.3 + 0.5 * quick) + random.uniform(0, 6)
        )
        series[random.random(series.shape) < 0.05] = np.nan
    return X, y


@pytest.fixture(scope="module")
def one_series():
    values = np.random.default_rng(0).normal(size=(1, 60)).astype(np.float32)
    return Packed(values, np.array([0, 60]))


def dilated(values, weights, dilation):
    """The convolution with zeros beyond both ends, written out."""
    padded = np.pad(values, 4 * dilation)
    return sum(w * padded[tap * dilation :][: len(values)] for tap, w in enumerate(weights))


def test_rocket_pools_the_convolutions_that_it_says(one_series):
    rocket = Rocket().fit(one_series, 400, np.random.default_rng(0))
    found = rocket.transform(one_series).reshape(*rocket.biases_.shape, 4)
    for (s, k, b), bias in np.ndenumerate(rocket.biases_):
        weights = np.where(np.isin(range(9), rocket.kernels_[s, k]), 2, -1)
        values, dilation = np.diff(one_series.frames[0], rocket.orders_[s]), rocket.dilations_[s]
        output = dilated(values, weights, dilation)
        whole = output > bias
        margin = 4 * dilation * (k % 2)
        kept = slice(margin, len(output) - margin)
        above, excess = whole[kept], output[kept] - bias
        falls = (whole & ~np.r_[whole[1:], True])[kept]
        means = [
            part[above].sum() / max(above.sum(), 1) for part in (excess, np.arange(len(above)))
        ]
        expected = above.mean(), means[0], means[1] / len(above), falls.mean()
        np.testing.assert_allclose(found[s, k, b], expected, atol=1e-4)


def test_hydra_counts_the_frames_that_each_kernel_wins(one_series):
    hydra = Hydra().fit(one_series, 64, np.random.default_rng(0))
    found = hydra.transform(one_series).reshape(-1, 8, 2) ** 2
    for s, group in enumerate(hydra.weights_):
        values = np.diff(one_series.frames[0], hydra.orders_[s])
        outputs = np.array([dilated(values, weights, hydra.dilations_[s]) for weights in group])
        won = np.bincount(outputs.argmax(axis=0), outputs.max(axis=0), 8).clip(0)
        lost = np.bincount(outputs.argmin(axis=0), minlength=8)
        np.testing.assert_allclose(found[s], np.column_stack([won, lost]) / len(values), atol=1e-5)


def test_a_shapelet_is_found_in_the_series_that_it_was_cut_from(one_series):
    shapelets = Shapelets().fit(one_series, 300, np.random.default_rng(0))
    other = one_series._replace(frames=one_series.frames[:, ::-1].copy())
    assert shapelets.transform(one_series)[0, ::3].max() < 1e-4
    assert shapelets.transform(other)[0, ::3].min() > 0.1


def test_leaving_one_out_gives_what_refitting_would():
    random = np.random.default_rng(0)
    table = random.normal(0, 0.2, (15, 30)).astype(np.float32)
    targets = table[:, :2] + random.normal(0, 0.1, (15, 2))
    penalty, _, left_out = ridge._leave_one_out(table, targets, np.ones(len(table)))
    refitted = cross_val_predict(Ridge(penalty), table, targets, cv=LeaveOneOut())
    np.testing.assert_allclose(left_out, refitted, atol=1e-3)


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("kind", TRANSFORMS)
def test_each_kind_of_feature_learns_series_of_unequal_lengths_with_gaps(kind, channels):
    model = small(**dict.fromkeys(TRANSFORMS, 0) | {kind: 1000}).fit(*waves(40, 0, channels))
    assert model.score(*waves(40, 1, channels)) >= 0.9


def test_the_forest_works_in_scikit_learns_cross_validation(bumps):
    assert cross_val_score(SeriesForest(trees=20, random_state=0), *bumps(), cv=2).min() > 0.9


def test_nominal_channels_are_learnt(doors):
    assert cross_val_score(small(), *doors, cv=2).mean() == 1


def test_a_constant_channel_is_one_feature_that_the_transforms_do_not_see():
    random, y = np.random.default_rng(0), np.arange(40) % 2
    X = pd.DataFrame({"x": list(random.normal(size=(40, 30))), "age": [np.full(30, c) for c in y]})
    model = small().fit(X[:30], y[:30])
    assert model.features_.widths_[-1] == model.features_.transforms_[0].mixtures_.shape[1] == 1
    assert model.score(X[30:], y[30:]) == 1


@pytest.mark.parametrize("estimator", [SeriesRidge, SeriesForest])
def test_numbers_are_learnt(estimator):
    y = np.random.default_rng(0).uniform(0.2, 1, 60)
    X = np.sin(y[:, None] * np.arange(50))
    model = estimator(**SMALL, task="regression", random_state=0).fit(X[:40], 1000 + y[:40])
    assert model.score(X[40:], 1000 + y[40:]) > 0.9
    assert not hasattr(model, "predict_proba")


@pytest.mark.parametrize("length", [1, 2, 3, 9, 12, 5000])
def test_series_of_any_length_can_be_learnt_and_predicted(length):
    random, y = np.random.default_rng(0), np.arange(10) % 2
    X = random.normal(20 * y[:, None], size=(10, length))
    model = small().fit(X, y)
    assert model.score(X, y) == 1
    odd = [np.empty(0), np.ones(1), np.full(2, 1e30), np.full(5, np.nan), np.arange(7000.0)]
    np.testing.assert_allclose(model.predict_proba(odd).sum(axis=1), 1)


def test_neither_units_nor_other_series_change_a_prediction():
    (X, y), (new, _) = waves(20, 0), waves(6, 1)
    expected = small().fit(X, y).predict_proba(new)
    model = small().fit([1e6 + 1e-3 * series for series in X], y)
    found = [model.predict_proba([1e6 + 1e-3 * series])[0] for series in new]
    np.testing.assert_allclose(found, expected, atol=0.01)


def test_noise_gets_no_confident_probabilities():
    X = np.random.default_rng(0).normal(size=(120, 40))
    assert small().fit(X[:60], np.arange(60) % 2).predict_proba(X[60:]).max(axis=1).mean() < 0.7


def test_many_series_get_fewer_features_and_are_tuned_on_a_sample(monkeypatch):
    monkeypatch.setattr(features, "MAX_CELLS", 60 * 800)
    monkeypatch.setattr(features, "BLOCK_SERIES", 7)
    monkeypatch.setattr(ridge, "TUNING_SERIES", 20)
    model = SeriesRidge(random_state=0).fit(*waves(60, 0))
    assert sum(model.features_.widths_) <= 800
    assert model.score(*waves(40, 1)) >= 0.95


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"rocket": -1}, "rocket must be a whole number"),
        (dict.fromkeys(TRANSFORMS, 0), "must be more than 0"),
        ({"task": "ranking"}, "task must be"),
    ],
)
def test_a_bad_parameter_is_named(params, message):
    with pytest.raises(ValueError, match=message):
        SeriesRidge(**params).fit(*waves(4, 0))


def test_short_series_take_little_memory_in_a_model_of_long_ones():
    random = np.random.default_rng(0)
    frames = random.standard_normal((1, 20_000), np.float32)
    quantiles = IntervalQuantiles().fit(Packed(frames, np.array([0, 20_000])), 300, random)
    starts = np.arange(301) * 10
    tracemalloc.start()
    table = quantiles.transform(Packed(frames, starts))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 80e6
    assert table.shape == (300, 300)
    assert np.allclose(table[-1], quantiles.transform(Packed(frames, starts[-2:]))[0], atol=1e-4)
