"""Every run that has predictions gets every loss, whatever kind of scores it gave."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import log_loss, roc_auc_score

from metaselect.data.dataset import Dataset, Split
from metaselect.evaluation import scoring
from metaselect.evaluation.api import evaluate
from metaselect.evaluation.protocol import Protocol
from metaselect.evaluation.run import Run
from metaselect.evaluation.splits import design
from metaselect.targets.classes.calibration import held_out_probabilities
from metaselect.targets.classes.target import Classes
from metaselect.targets.target import Predictions


def drawn(rows, **keys):
    """A dataset whose one attribute is the true log-odds."""
    rng = np.random.default_rng(0)
    odds = rng.normal(0, 2, rows)
    y = (rng.random(rows) < expit(odds)).astype(int)
    return Dataset(pd.DataFrame({"odds": odds}), y, Classes(("a", "b"), positive=1), **keys)


def scored(dataset, kind, **protocol):
    data = design(dataset, Protocol(split="random", **protocol), 0)
    odds = data.dataset.X["odds"].to_numpy()[data.tested_rows]
    second = {"margin": 40 * odds + 7, "vote": 1.0 * (odds > 0), "probability": expit(3 * odds)}
    scores = np.column_stack([(kind != "margin") - second[kind], second[kind]])
    return scoring.score(Run("ok", "", Predictions(scores.argmax(axis=1), scores, kind)), data)


def test_margins_of_any_scale_get_the_log_loss_of_the_true_probabilities():
    dataset = drawn(1000)
    truth = log_loss(dataset.y, expit(dataset.X["odds"]))
    assert scored(dataset, "margin")["log_loss"] == pytest.approx(truth, abs=0.01)


def test_votes_get_a_log_loss_and_an_auroc():
    dataset = drawn(1000)
    row, votes = scored(dataset, "vote"), dataset.X["odds"] > 0
    best = log_loss(dataset.y, pd.Series(dataset.y).groupby(votes).transform("mean"))
    assert best < row["log_loss"] < best + 0.01
    assert row["auroc"] == pytest.approx(roc_auc_score(dataset.y, votes))


def test_an_estimators_own_probabilities_are_scored_as_they_are():
    dataset = drawn(200)
    own = log_loss(dataset.y, expit(3 * dataset.X["odds"]))
    assert scored(dataset, "probability")["log_loss"] == pytest.approx(own)


def test_the_classes_of_a_part_do_not_reach_its_probabilities():
    rng = np.random.default_rng(0)
    scores, truth, parts = rng.normal(size=(90, 3)), rng.integers(3, size=90), np.arange(90) % 3
    before = held_out_probabilities(scores, "margin", truth, parts)
    after = held_out_probabilities(scores, "margin", np.where(parts == 0, 0, truth), parts)
    assert np.array_equal(before[parts == 0], after[parts == 0])
    assert not np.allclose(before[parts == 1], after[parts == 1])


def test_a_rows_repeats_and_its_group_never_calibrate_it(monkeypatch):
    dealt = []

    def spy(scores, kind, truth, parts, *more):
        dealt.append(parts)
        return held_out_probabilities(scores, kind, truth, parts, *more)

    monkeypatch.setattr(scoring, "held_out_probabilities", spy)
    dataset = drawn(120, groups=np.arange(120) // 4)
    scored(dataset, "margin", repeats=3)
    rows = design(dataset, Protocol(split="random", repeats=3), 0).tested_rows
    assert (pd.Series(dealt[0]).groupby(dataset.groups[rows]).nunique() == 1).all()


@pytest.mark.parametrize(
    ("keys", "protocol"),
    [
        ({}, {"folds": "loo"}),
        ({}, {"max_folds": 1}),
        ({"order": np.arange(200.0)}, {}),
        ({"splits": (Split(np.arange(150), np.arange(150, 200)),)}, {}),
    ],
)
def test_margins_are_calibrated_under_every_protocol(keys, protocol):
    assert 0.1 < scored(drawn(200, **keys), "margin", **protocol)["log_loss"] < np.log(2)


def test_a_class_and_a_value_that_training_lacks_do_not_spoil_the_calibration():
    rng = np.random.default_rng(0)
    y = np.r_[3, np.arange(1, 121) % 3]
    values = ["new", *rng.integers(0, 7, len(y)).astype(str)[1:]]
    X = pd.DataFrame({"a": rng.normal(2.0 * y), "c": pd.Categorical(values)})
    table = evaluate(
        Dataset(X, y, Classes(tuple("abcd"))), ["SVM"], Protocol(split="random", folds=3)
    )
    assert table["log_loss"].item() < 0.9  # Guessing gives ln 3, which is 1.1.
