import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from scipy.stats import chi2_contingency

from metaselect.temporal import EVENTS
from metaselect.temporal.segmentation import MAX_MEMBERSHIP, directed, kmeans, memberships
from metaselect.temporal.summaries import Summariser
from metaselect.temporal.views import Extractor, View


@pytest.mark.parametrize(
    ("kind", "values", "expected"),
    [
        ("increasing", [5, 0, 2, 4, 1, 2], [[2, 2, 2, 3]]),
        ("increasing", [0, 2, 1, 3, 4], [[2, 2, 0.9, 5]]),
        ("increasing", [0, 2, 1, 0, 4], []),
        ("decreasing", [0, 9, 6, 3, 0], [[2.5, 4.5, -3, 4]]),
        ("plateau", [0, 9, 9, 9.2, 9, 0, 0, 0], [[2.5, 9.05, 4]]),
        ("plateau", [2, 2, 2, 2], [[1.5, 2, 4]]),
        ("local_max", [3, 1, 4, 1, 5, 5, 1], [[2, 4]]),
        ("local_min", [3, 1, 4, 2, 5, 0], [[1, 1], [3, 2]]),
    ],
)
def test_events_have_the_parameters_of_the_definition(kind, values, expected):
    found = EVENTS[kind].extract(np.array(values, float))
    assert_allclose(found.ravel(), np.ravel(expected))


@given(st.lists(st.booleans(), min_size=1))
def test_runs_rebuild_the_frames_that_they_came_from(marked):
    runs = EVENTS["run"].extract(np.array(marked))
    frames = [t for start, duration in runs for t in range(start, start + duration)]
    assert frames == list(np.flatnonzero(marked))
    assert (runs[1:, 0] > runs[:-1].sum(axis=1)).all()


def test_relative_views_ignore_length_and_level():
    extractor = Extractor([np.array([0.0, 0, 4, 0]), np.array([7.0, 7, 7, 8, 11, 9, 8, 7])])
    events = extractor.events(EVENTS["local_max"], View(relative_time=True, relative_height=True))
    assert_allclose(events.parameters, [[0.5, 3], [0.5, 3]])


@given(st.integers(0, 1000))
def test_membership_is_the_capped_log_ratio_of_the_two_least_distances(seed):
    points = np.random.default_rng(seed).normal(size=(20, 3))
    distances = cdist(points, points[:4])
    near, second = np.sort(distances)[:, :2].T
    region, strength = memberships(points, points[:4])
    assert list(region) == list(distances.argmin(axis=1))
    assert_allclose(strength, np.log(second / (near + 1e-300)).clip(0, MAX_MEMBERSHIP), atol=1e-3)


@pytest.mark.parametrize("segment", [directed, kmeans])
def test_dependence_is_the_chi_square_of_having_an_event_in_each_region(segment):
    rng = np.random.default_rng(0)
    y, owners = np.arange(60) % 3, np.sort(rng.integers(60, size=150))
    points = rng.normal(size=(150, 2)) + y[owners, None]
    centroids, dependence = segment(points, owners, y, 50, rng)
    region = memberships(points, centroids)[0]
    excess = 0
    for k in range(len(centroids)):
        having = np.bincount(y[np.unique(owners[region == k])], minlength=3)
        excess += chi2_contingency([having, 20 - having]).statistic - 2
    assert dependence == pytest.approx(excess / np.sqrt(4 * len(centroids)))
    assert dependence > 5


def test_global_features_agree_with_numpy():
    rng = np.random.default_rng(0)
    series = [rng.normal(100, 2, length) for length in (16, 24, 20)]
    found = Summariser.learn("x", series, (), extended=True).describe(series)
    definitions = {
        "mean of x": np.mean,
        "maximum of x in part 4 of 4": lambda v: np.split(v, 4)[3].max(),
        "spread of x in part 1 of 2": lambda v: np.split(v, 2)[0].std(),
        "minimum of x's slope": lambda v: np.diff(v).min(),
        "maximum of x's curvature": lambda v: np.diff(v, 2).max(),
        "50th percentile of x": lambda v: np.quantile(v, 0.5, method="higher"),
        "autocorrelation of x at lag 2": lambda v: (c := v - v.mean())[2:] @ c[:-2] / (c @ c),
        "length of x": len,
    }
    for name, definition in definitions.items():
        assert_allclose(found[name], [definition(values) for values in series], err_msg=name)


def test_runs_are_not_counted_across_series():
    series = [np.array(list("aabca")), np.array(list("abab"))]
    found = Summariser.learn("v", series, ("c", "b", "a"), extended=True).describe(series)
    assert list(found["rate of runs of a in v"]) == [2 / 5, 2 / 4]
    assert list(found["rate of runs of b after a in v"]) == [1 / 5, 2 / 4]
    assert list(found["share of runs of a in v"]) == [0.6, 0.5]
