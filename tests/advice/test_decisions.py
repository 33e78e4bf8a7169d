import json
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import fbeta_score, matthews_corrcoef

from metaselect.advice.options import Options
from metaselect.advice.recommendation import advise
from metaselect.data.load import from_memory
from metaselect.errors import InputError
from metaselect.models.file import load_model, save_model
from metaselect.race.budget import Clock


def customers(rows, seed=0, strength=1.6):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(rows, 3)), columns=["a", "b", "c"])
    buys = random.random(rows) < 1 / (1 + np.exp(3 - strength * X["a"]))
    return X, np.where(buys, "yes", "no")


def advised(X, y, keys=(), algorithm="LogDisc", **options):
    options = Options(algorithms=[algorithm], n_jobs=1, split="random", **options)
    return advise(from_memory(X, y, **dict(keys)), options, Clock(None))


@pytest.mark.parametrize(
    ("kind", "aim"), [("precision", 0.5), ("recall", 0.8), ("top", 0.1), ("threshold", 0.2)]
)
def test_a_saved_model_delivers_its_operating_point_on_new_rows(kind, aim, tmp_path):
    advice = advised(*customers(6000), **{kind: aim})
    save_model(advice.model, tmp_path / "model")
    X, y = customers(30_000, seed=1)
    answers = load_model(tmp_path / "model").predict(X)
    flagged, buys = answers["predicted"] == "yes", y == "yes"
    found = {"precision": buys[flagged].mean(), "recall": flagged[buys].mean()}
    assert (flagged == (answers["score_yes"] >= json.loads(advice.to_json())["threshold"])).all()
    for name, value in found.items():
        assert advice.expected[name]["low"] - 0.01 < value < advice.expected[name]["high"] + 0.01
    found |= {"top": flagged.mean(), "threshold": advice.threshold}
    assert found[kind] == pytest.approx(aim, rel=0.15)


def test_a_precision_out_of_reach_is_refused_with_the_best_that_can_be_had():
    data = customers(1500, strength=0.5)
    with pytest.raises(InputError, match=r"0.9 cannot be reached. The best is 0\.\d\d") as refusal:
        advised(*data, precision=0.9)
    assert advised(*data, precision=float(str(refusal.value).split("best is ")[1][:4])).verified


def test_one_of_many_classes_can_have_an_operating_point():
    X, y = customers(1500)
    y = np.where((y == "no") & (X["b"] > 0), "maybe", y)
    with pytest.raises(InputError, match="Name it with `positive`"):
        advised(X, y, recall=0.9)
    answers = advised(X, y, {"positive": "yes"}, recall=0.9).model.predict(X)["predicted"]
    assert np.mean(answers[y == "yes"] == "yes") == pytest.approx(0.9, abs=0.04)
    assert set(answers) == {"yes", "no", "maybe"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"top": 10}, "must be a share"),
        ({"top": 0.1, "recall": 0.5}, "both set the threshold"),
        ({"metric": "precision"}, "Give `precision` a value"),
        ({"metric": "nowhere.loss"}, "cannot import the metric"),
        ({"metric": "sklearn.metrics.f1_score"}, "must be a loss"),
        ({"metric": lambda y: 0}, "must be f"),
    ],
)
def test_impossible_wishes_are_refused_before_any_work(options, message):
    with pytest.raises(InputError, match=message):
        Options(**options)


def test_another_threshold_keeps_only_the_expectations_of_the_scores():
    X, y = customers(800)
    model = advised(X, y, metric="accuracy", verify=True).model
    eager = model.with_threshold(0.05)
    assert (model.threshold, eager.threshold) == (0.5, 0.05)
    assert "accuracy" in model.expected and "auroc" in eager.expected
    assert not {"accuracy", "recall"} & set(eager.expected)
    labelled = X.assign(**{"class": y})
    recalls = [each.score(labelled).measured["recall"]["value"] for each in (model, eager)]
    assert recalls[0] < 0.5 < 0.8 < recalls[1]


def test_a_loss_of_decisions_gets_the_users_labels_and_sets_the_threshold():
    def cost(y_true, y_pred):
        return np.mean(np.where(y_true == "yes", 9, 1) * (y_true != y_pred))

    advice = advised(*customers(4000), metric=cost, verify=True)
    assert advice.metric == "cost" and advice.threshold == pytest.approx(0.1, abs=0.04)
    assert advice.expected["cost"]["high"] < advice.baseline["cost"]["value"]


def test_a_loss_of_scores_agrees_with_the_built_in_one():
    def log_loss(y_true, y_score):
        return -np.log(np.where(y_true == "yes", y_score, 1 - y_score)).mean()

    expected = advised(*customers(1500), metric=log_loss, verify=True).expected
    assert expected["own_log_loss"] == pytest.approx(expected["log_loss"], rel=0.05)


def test_a_loss_of_ones_own_can_measure_numbers_and_its_failure_is_named():
    X, _ = customers(300)
    y, keys = X["a"] + X["b"].abs(), {"task": "regression"}
    path = "sklearn.metrics.mean_absolute_error"
    expected = advised(X, y, keys, "Linear", metric=path, verify=True).expected
    assert expected["mean_absolute_error"]["value"] == pytest.approx(expected["mae"]["value"])
    with pytest.raises(InputError, match="failed: AttributeError"):
        advised(X, y, keys, "Linear", metric=lambda y_true, y_pred: y_true.nothing, verify=True)


def segments(rows, seed=0):
    """Return customers of four kinds, which hold 50%, 30%, 15% and 5% of the buyers."""
    random = np.random.default_rng(seed)
    kind = random.integers(0, 4, rows)
    buys = random.random(rows) < np.array([0.5, 0.3, 0.15, 0.05])[kind]
    return pd.DataFrame({"kind": np.array(list("abcd"))[kind]}), np.where(buys, "yes", "no")


@pytest.mark.parametrize("aim", [0.55, 0.6, 0.85])
def test_a_threshold_does_not_promise_a_part_of_identical_rows(aim):
    X, y = segments(2000)
    advice = advised(X, y, recall=aim)
    found = (advice.model.predict(X)["predicted"] == "yes")[y == "yes"].mean()
    assert found >= aim
    assert advice.expected["recall"]["value"] == pytest.approx(found, abs=0.03)


def test_a_top_share_that_identical_rows_put_out_of_reach_is_refused():
    with pytest.raises(InputError, match=r"same score. The nearest is 0.2\d"):
        advised(*segments(1000), top=0.05)


def test_a_class_that_the_operating_point_leaves_out_is_blamed_on_it():
    [warning] = [w for w in advised(*segments(400), top=1).warnings if "never predicts" in w]
    assert "Another `top`" in warning


def test_a_loss_may_have_the_name_of_a_column_in_the_study():
    def brier(y_true, y_score):
        return np.mean(((y_true == "yes") - y_score) ** 2)

    advice = advised(*customers(300), metric=brier, verify=True)
    assert advice.expected["own_brier"]["value"] < advice.baseline["own_brier"]["value"]


def test_a_loss_that_is_never_finite_is_refused():
    with pytest.raises(InputError, match="gave no finite number"):
        advised(*customers(300), metric=lambda y_true, y_pred: np.nan, verify=True)


@pytest.mark.parametrize("score", [partial(fbeta_score, beta=2), matthews_corrcoef])
def test_a_score_of_scikit_learn_is_not_taken_for_a_loss(score):
    with pytest.raises(InputError, match="higher is better"):
        Options(metric=score)


def test_a_model_of_format_1_says_why_it_takes_no_threshold():
    model = load_model(Path(__file__).parent / "models-v1" / "LogDisc.model")
    with pytest.raises(InputError, match="needs calibrated scores"):
        model.with_threshold(0.2)
