import io
import re

import numpy as np
import pytest
import skops.io
from numpy.testing import assert_array_equal
from sklearn.model_selection import cross_val_score
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import check_estimator
from support.reference import reference

from metaselect.classifiers import C45, CN2
from metaselect.data.load import load_file
from metaselect.temporal import TableClassifier, TClass, TemporalFeatures, plot_space


def test_the_table_classifier_is_a_scikit_learn_estimator():
    results = check_estimator(TableClassifier(n_estimators=3), on_skip=None, on_fail=None)
    assert [result["check_name"] for result in results if result["status"] == "failed"] == []


def test_shuffled_classes_cannot_be_predicted(bumps):
    X, y = bumps(60)
    model = TClass(TableClassifier(20), TemporalFeatures(n_trials=50), random_state=0)
    assert cross_val_score(model, X, y, cv=2).mean() == 1
    assert cross_val_score(model, X, np.random.default_rng(0).permutation(y), cv=2).mean() < 0.7


def test_a_seed_fixes_the_model_and_saving_keeps_it(bumps):
    first, second = (TClass(TableClassifier(5), random_state=3).fit(*bumps()) for _ in range(2))
    saved = skops.io.dumps(second)
    loaded = skops.io.loads(saved, trusted=skops.io.get_untrusted_types(data=saved))
    unseen = bumps(seed=1)[0]
    assert_array_equal(loaded.predict_proba(unseen), first.predict_proba(unseen))


def test_it_offers_only_what_its_classifier_has(bumps):
    model = TClass(LinearSVC()).fit(*bumps(6))
    assert not hasattr(model, "predict_proba")
    with pytest.raises(ValueError, match="LinearSVC has no text form"):
        model.to_text()


def test_a_test_reads_as_a_sentence(doors):
    features = TemporalFeatures(random_state=0)
    table = features.fit_transform(*doors)
    said = {features.phrase(name, operator, 0) for name in table for operator in ("<=", ">")}
    assert "door has a run of O starting near 12 and lasting 3 to 4" in said
    assert "door has no run of O starting near 12 and lasting 3 to 4" in said
    assert "the rate of runs of O in door is at most 0" in said


@pytest.mark.parametrize("classifier", [C45, CN2])
@pytest.mark.parametrize("seed", range(3))
def test_loud_runs_separate_the_tech_support_calls(classifier, seed):
    calls = load_file(reference("temporal/tech-support.csv"))
    model = TClass(classifier(), random_state=seed).fit(calls.X, calls.y)
    assert model.score(calls.X, calls.y) == 1
    assert re.search(r"V has (a|no) run of H starting near \d+ and lasting \d", model.to_text())


def test_the_plot_shows_each_centroid_and_keeps_names_as_text(doors):
    X, y = doors
    labels = np.where(y == "sound", "_$x^$", y)
    features = TemporalFeatures(random_state=0).fit(X, labels)
    figure = plot_space(features, "door", "run of O")
    figure.savefig(io.BytesIO())
    space = features.spaces_[0]
    assert_array_equal(figure.axes[0].collections[0].get_offsets(), space.centroids * space.scale)
    assert [text.get_text() for text in figure.legends[0].texts] == ["_$x^$", "faulty"]
    with pytest.raises(ValueError, match="run of O"):
        plot_space(features, event="peak")


def test_the_plot_has_a_panel_for_each_further_parameter(bumps):
    figure = plot_space(TemporalFeatures(random_state=0).fit(*bumps()), event="rise")
    assert [axes.get_ylabel() for axes in figure.axes] == ["mean", "slope", "duration (frames)"]


def test_a_sentence_gives_the_timing_and_then_the_shape():
    X = [[0, 0, 2, 4, 0], [0] * 5, [0] * 5]
    features = TemporalFeatures(["increasing"], global_features="basic", random_state=0)
    features.fit(X, ["up", "flat", "flat"])
    assert features.phrase(features.get_feature_names_out()[0], ">", 0) == (
        "dim_0 has a rise centred near 2 and lasting 3, with mean 2 and slope 2"
    )


@pytest.mark.parametrize(
    ("X", "y"),
    [
        (np.ones((4, 2, 10)), [0, 0, 0, 1]),
        (np.arange(4.0)[:, None], [0, 0, 1, 1]),
        (np.eye(4), [7, 7, 7, 7]),
    ],
    ids=["constant", "one frame", "one class"],
)
def test_degenerate_series_still_give_a_model(X, y):
    assert TClass(TableClassifier(5), random_state=0).fit(X, y).predict(X)[0] == y[0]
