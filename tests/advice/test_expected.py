"""What `recommend` prints is what the next rows get, on the metric that was asked for."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import f1_score, roc_auc_score

import metaselect

pytestmark = pytest.mark.filterwarnings("ignore::metaselect.DataWarning")


def customers(rows, seed, offset=0.0, strength=1.5):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(rows, 5))).add_prefix("x")
    return X, pd.Series(random.random(rows) < expit(strength * X["x0"] + offset), name="left")


def verified(X, y, algorithms=("Boost-Quick", "LogDisc", "kNN"), **options):
    return metaselect.recommend(X, y, verify=True, algorithms=algorithms, **options)


def scores(advice, X):
    return advice.model.predict(X).iloc[:, -1]


def test_copied_rows_do_not_flatter_unless_random_folds_are_asked_for():
    X, y = (pd.concat([part] * 3, ignore_index=True) for part in customers(400, 0))
    new, truth = customers(3000, 1)
    advice = verified(X, y)
    assert advice.split == {"kind": "copies", "column": None}
    assert advice.expected["auroc"]["value"] == pytest.approx(
        roc_auc_score(truth, scores(advice, new)), abs=0.05
    )
    assert verified(X, y, split="random").expected["auroc"]["value"] > 0.9


def test_the_interval_is_as_wide_as_the_groups_make_it():
    X, y = customers(150, 0)
    many = [pd.concat([part] * 6, ignore_index=True) for part in (X, y)]
    groups = np.tile(np.arange(150), 6)
    found = (verified(X, y, ["LogDisc"]), verified(*many, ["LogDisc"], groups=groups))
    plain, grouped = (a.expected["error"]["high"] - a.expected["error"]["low"] for a in found)
    assert grouped == pytest.approx(plain, rel=0.25)


def test_in_time_order_the_saved_model_has_learnt_the_latest_rows():
    X, y = customers(1500, 0, strength=4)
    X["day"], latest = np.arange(1500), np.arange(1500) >= 1350
    y = y.where(~latest, X["x1"] > 0)
    advice = verified(X, y, ["Boost-Quick"], order="day")
    assert advice.split == {"kind": "order", "column": "day"}
    fits, folds = advice.model.blend.members[0].fits, advice.verification.fold_models["Boost-Quick"]
    assert fits and all(fit is not held_out for fit in fits for held_out in folds)
    assert advice.expected["error"]["value"] > 0.15


def test_a_rare_class_that_is_never_predicted_is_named_if_errors_count_and_f1_finds_it():
    X, y = customers(2000, 0, offset=-4, strength=1)
    new, truth = customers(6000, 1, offset=-4, strength=1)
    assert not any("never" in warning for warning in verified(X, y, ["LogDisc"]).warnings)
    plain = verified(X, y, ["LogDisc"], metric="error")
    assert any("never predicts the class 'True'" in warning for warning in plain.warnings)
    assert any("no better than always guessing" in warning for warning in plain.warnings)
    tuned = verified(X, y, ["LogDisc"], metric="f1")
    found = f1_score(truth, tuned.model.predict(new)["predicted"].astype(str) == "True")
    assert found > 0.1
    assert tuned.expected["f1"]["low"] < found < tuned.expected["f1"]["high"]
    assert not any("never" in warning for warning in tuned.warnings)


def test_choosing_among_many_on_noise_promises_nothing():
    names = ["Boost-Quick", "Splines", "MLP-Wide", "LogDisc", "kNN", "Discrim", "QuaDisc", "SVM"]
    found = [
        verified(*customers(100, seed, strength=0), names, single=True, metric="auroc")
        for seed in range(12)  # One table's AUROC has a standard deviation of 0.07.
    ]
    assert np.mean([advice.expected["auroc"]["value"] for advice in found]) < 0.53
    assert sum(any("no better than guessing" in w for w in a.warnings) for a in found) >= 10


def test_a_margin_classifier_gives_probabilities_and_obeys_costs():
    X, y = customers(600, 0)
    new, truth = customers(3000, 1)
    plain = verified(X, y, ["SVM"]).model.predict(new)
    np.testing.assert_allclose(plain.iloc[:, 1:].sum(axis=1), 1)
    likely = plain.iloc[:, -1] > 0.6
    assert plain.iloc[:, -1][likely].mean() == pytest.approx(truth[likely].mean(), abs=0.06)
    costly = verified(X, y, ["SVM"], costs={True: {False: 5}})
    assert costly.metric == "error"
    assert (costly.model.predict(new)["predicted"].astype(str) == "True").mean() > 0.75


def test_a_test_file_judges_the_model_and_plays_no_part_in_choosing_it(command, tmp_path):
    train, test = tmp_path / "train.csv", tmp_path / "test.csv"
    pd.concat(customers(400, 0), axis=1).to_csv(train, index=False)
    pd.concat(customers(400, 1, strength=-1.5), axis=1).to_csv(test, index=False)
    flags = "recommend", train, "--verify", "--json", "--algorithms", "LogDisc,kNN"
    plain, tested = (json.loads(command(*flags, *more)[1]) for more in ((), ("--test", test)))
    assert tested["split"]["kind"] == "test"
    assert tested["blend"] == plain["blend"]
    assert tested["expected"]["auroc"]["value"] < 0.3 < 0.7 < plain["expected"]["auroc"]["value"]


def test_a_trend_in_time_is_not_drawn_on_past_the_training_rows():
    X, y = customers(1500, 0, offset=np.linspace(-2, 0, 1500))
    model = verified(X.assign(day=np.arange(1500)), y, ["Splines"], order="day").model
    last, later = (model.predict(X.assign(day=day)).iloc[:, -1].mean() for day in (1499, 9000))
    assert later == pytest.approx(last)
