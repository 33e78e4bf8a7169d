from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.pipeline import make_pipeline

from metaselect.data.dataset import Dataset, Split
from metaselect.targets.classes.target import Classes
from metaselect.temporal import EVENTS, EventKind, TemporalFeatures, as_table


def features(**options):
    return TemporalFeatures(**{"n_trials": 100, "random_state": 0} | options)


@pytest.mark.parametrize("segmentation", ["directed", "kmeans"])
def test_events_alone_tell_the_classes_apart(bumps, segmentation):
    events = features(segmentation=segmentation, global_features=None)
    model = make_pipeline(events, ExtraTreesClassifier(20, random_state=0)).fit(*bumps())
    assert model.score(*bumps(seed=1)) == 1


def test_every_form_of_input_gives_the_same_table(bumps):
    X, y = bumps(10)
    expected = features().fit_transform(X, y)
    padded = np.pad(X, ((0, 0), (0, 5)), constant_values=np.nan)
    nested, frames = pd.DataFrame({"dim_0": list(X)}), [pd.DataFrame({"dim_0": row}) for row in X]
    for form in (X[:, None], list(X[:, None]), X.tolist(), pd.DataFrame(X), nested, frames, padded):
        assert_frame_equal(features().fit(form, y).transform(form), expected)


def test_a_row_does_not_depend_on_the_other_series(bumps):
    fitted, unseen = features().fit(*bumps()), bumps(4, seed=1)[0]
    alone = pd.concat([fitted.transform([series]) for series in unseen])
    assert_allclose(alone, fitted.transform(unseen), atol=1e-12)


numbers = st.lists(st.sampled_from([0.0, 1.0, -2.5, 1e12, 1e-12, np.nan]), max_size=12)
symbols = st.lists(st.sampled_from(["a", "b", "c", None]), max_size=12)


@given(
    st.lists(st.tuples(numbers, symbols), min_size=4, max_size=7),
    st.sampled_from(["directed", "kmeans"]),
)
def test_ragged_and_gappy_series_give_a_complete_table(rows, segmentation):
    rows = [([1.0, 2.0], ["a"]), *rows]
    X = pd.DataFrame(
        {"x": [np.array(r[0]) for r in rows], "v": [np.array(r[1], object) for r in rows]}
    )
    table = features(segmentation=segmentation).fit(X[:4], [0, 1, 0, 1]).transform(X)
    assert len(table) == len(X)
    assert table.columns.is_unique
    assert np.isfinite(table.to_numpy()).all()


def test_missing_frames_are_interpolated_or_carried_forward(bumps, doors):
    line = np.arange(60.0)
    gappy = np.where(line % 7 == 1, np.nan, line)
    assert_allclose(*features().fit(*bumps()).transform([line, gappy]).to_numpy())
    pair = pd.DataFrame(
        {"door": [np.array(list("..OOO.")), np.array([".", "", "O", "", "O", "."])]}
    )
    assert_allclose(*features().fit(*doors).transform(pair).to_numpy())


def test_a_narrow_table_keeps_the_channel_that_matters(bumps):
    signal, y = bumps()
    X = np.random.default_rng(0).normal(size=(30, 8, 60))
    X[:, 5] = signal
    table = features(max_features=20).fit_transform(X, y)
    assert table.shape[1] == 20
    assert table.columns.str.contains("dim_5").sum() >= 12


def test_the_training_data_chooses_the_view():
    rng = np.random.default_rng(0)
    y, lengths = np.arange(80) % 2, rng.integers(60, 400, 80)

    def view(X):
        return features(events=["local_max"], n_trials=1000).fit(X, y).spaces_[0].view

    def peaks(places, heights):
        times = [np.linspace(0, 1, length) for length in lengths]
        return [
            h * np.exp(-(((t - p) / 0.1) ** 2))
            for t, p, h in zip(times, places, heights, strict=True)
        ]

    assert view(peaks(0.4 + 0.2 * y, np.ones(80))).relative_time
    assert view([v + rng.normal(0, 20) for v in peaks(np.full(80, 0.437), 1 + y)]).relative_height
    assert (
        view([v + rng.normal(0, 1, len(v)) for v in peaks(np.full(80, 0.437), 1 + y)]).smoothing > 1
    )
    assert view(peaks(np.full(80, 0.437), 1 + y)).smoothing == 1


def test_a_user_adds_a_kind_of_event(bumps):
    def crossings(values):
        return np.flatnonzero((values[:-1] < 2) & (values[1:] >= 2))

    kind = EventKind("crossing", ("time",), crossings)
    X, y = bumps()
    table = features(events=[*EVENTS, kind]).fit_transform(X, y).filter(like="crossing")
    assert any(list(table[name] > 0) == list(y == "late") for name in table)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"events": ["platau"]}, "Did you mean 'plateau'"),
        ({"events": "plateau"}, "must be a list"),
        ({"events": ["run", "run"]}, "same name"),
        ({"events": ["run"], "global_features": None}, "no events"),
        ({"events": [EventKind("odd", ("a", "b"), lambda v: [[1, 2, 3]])]}, "row of 2 numbers"),
        ({"events": [EventKind("odd", ("a",), lambda v: [np.nan])]}, "not finite"),
        ({"segmentation": "random"}, "segmentation must be one of"),
        ({"smoothing": 0}, "smoothing must be a whole number"),
    ],
)
def test_a_wrong_option_is_named(bumps, options, message):
    with pytest.raises(ValueError, match=message):
        features(**options).fit(*bumps(4))


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (np.zeros((2, 3, 9)), "has the channels"),
        ([np.zeros((1, 9)), np.zeros((2, 9))], "Series 1 has 2 channels"),
        ([list("abc")], "numbers in only one"),
        ([[1, 2], ["a", "b"]], "text in others"),
        ([[1, np.inf]], "infinity"),
        ([1.0, 2.0], "single values"),
        ([], "no series"),
    ],
)
def test_wrong_series_are_refused(bumps, X, message):
    with pytest.raises(ValueError, match=message):
        features().fit(*bumps(4)).transform(X)


def test_the_table_of_a_dataset_learns_nothing_from_its_test_rows(bumps):
    X, y = bumps(20)
    split = Split(np.arange(12), np.arange(12, 20))
    codes = (y == "late").astype(int)
    dataset = Dataset(
        pd.DataFrame({"x": list(X)}), codes, Classes(("early", "late")), splits=(split,)
    )
    table = as_table(dataset, seed=0)
    assert not table.is_temporal
    assert table.splits is dataset.splits

    spoilt = pd.DataFrame({"x": [*X[:12], *(-9 * X[12:])]})
    other = as_table(replace(dataset, X=spoilt, y=np.r_[codes[:12], 1 - codes[12:]]), seed=0)
    assert_frame_equal(other.X[:12], table.X[:12])
