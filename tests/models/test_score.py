import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from support.models import trained
from support.study import blobs

from metaselect.models.assessment import estimates
from metaselect.models.file import save_model
from metaselect.models.verdicts import verdict
from metaselect.targets.classes.target import Classes
from metaselect.targets.losses import LOSSES
from metaselect.targets.outcomes import Outcomes

FORMAT_1 = Path(__file__).parents[1] / "advice" / "models-v1"


@pytest.fixture(scope="module")
def model():
    return trained("LogDisc", blobs(0, rows=600))


def test_the_metrics_are_those_of_the_predictions(model):
    rows = blobs(1, rows=300)
    found, predicted = model.score(rows), model.predict(rows)
    truth, decided, scores = rows["class"], predicted["predicted"], predicted.iloc[:, 1:]
    for name, value in {
        "error": 1 - metrics.accuracy_score(truth, decided),
        "f1": metrics.f1_score(truth, decided, average="macro"),
        "auroc": metrics.roc_auc_score(truth, scores, multi_class="ovr"),
        "log_loss": metrics.log_loss(truth, scores),
    }.items():
        assert found.measured[name]["value"] == pytest.approx(value)
        assert found.measured[name]["low"] < value < found.measured[name]["high"]
    np.testing.assert_array_equal(found.confusion, metrics.confusion_matrix(truth, decided))


def test_an_unseen_class_is_a_named_mistake_and_an_empty_one_is_left_out(model):
    rows = blobs(1, rows=110)
    before = model.score(rows[:90]).measured
    rows.loc[90:, "class"] = ["new"] * 10 + [None] * 10
    found = model.score(rows)
    assert (found.rows, found.unseen_classes) == (100, ["new"])
    assert found.confusion.loc["new"].sum() == 10
    assert found.measured["error"]["value"] == pytest.approx(0.9 * before["error"]["value"] + 0.1)
    assert found.measured["auroc"] == before["auroc"]


def test_only_columns_that_have_shifted_are_named(model):
    assert not any(model.score(blobs(seed, rows=30)).shifted for seed in range(1, 20))
    rows = blobs(1, rows=300)
    assert list(model.score(rows.assign(b=rows["b"] + 1, colour="red")).shifted) == ["colour", "b"]


def test_the_command_shows_what_was_expected_beside_what_is_measured(command, model, path, file):
    expected = {"error": {"value": 0.01, "low": 0.0, "high": 0.02}}
    save_model(replace(model, expected=expected), path)
    rows = blobs(1, rows=300)
    rows.assign(c=rows["c"] + 2).to_csv(file, index=False)
    text = command("score", path, file)[1]
    assert text.splitlines()[1].endswith("0.010 (0.000 to 0.020)  worse")
    assert "stability index): c (" in text
    found = json.loads(command("score", path, file, "--json")[1])
    assert found["expected"] == expected
    assert found["measured"]["error"].keys() == expected["error"].keys()
    assert sum(found["confusion"]["low"].values()) == 100

    rows.drop(columns="class").to_csv(file, index=False)
    status, _, messages = command("score", path, file)
    assert (status, "no column 'class'" in messages) == (1, True)


def interval(low, value, high):
    return {"value": value, "low": low, "high": high}


def test_a_fall_is_called_worse_though_the_intervals_meet():
    then, now = interval(0.45, 0.89, 0.99), interval(0.17, 0.31, 0.5)
    assert verdict(LOSSES["f1"], now, [then]) == "worse"
    assert verdict(LOSSES["f1"], then, [now]) == "better"
    assert verdict(LOSSES["error"], now, [then]) == "better"


def test_chance_gives_a_verdict_about_one_time_in_twenty():
    random = np.random.default_rng(0)

    def sample(rows):
        truth = (random.random(rows) < 0.2).astype(int)
        decided = np.where(random.random(rows) < 0.15, 1 - truth, truth)
        outcomes = Outcomes(Classes(("a", "b"), positive=1), truth, np.eye(2)[decided], decided)
        return estimates(outcomes, [LOSSES["f1"]])["f1"]

    verdicts = [verdict(LOSSES["f1"], sample(300), [sample(600)]) for _ in range(1000)]
    assert 0.025 < np.mean([each is not None for each in verdicts]) < 0.07


def test_a_result_is_worse_only_if_it_is_worse_than_both_futures(command, model, path, file):
    blobs(1, rows=300).to_csv(file, index=False)
    flawless = {"error": interval(0, 0.01, 0.02), "log_loss": interval(0, 0.01, 0.02)}
    other = flawless | {"error": interval(0.8, 0.9, 1)}
    alternative = {"when": "If the shops are new.", "split": {}, "expected": other}
    save_model(replace(model, expected=flawless, alternative=alternative), path)
    found = json.loads(command("score", path, file, "--json")[1])
    assert found["alternative"] == alternative
    assert (found["verdicts"]["error"], found["verdicts"]["log_loss"]) == (None, "worse")
    text = command("score", path, file)[1]
    assert text.splitlines()[1].endswith("0.010 (0.000 to 0.020)  0.900 (0.800 to 1.000)")
    assert "shops are new" in text


def test_the_positive_class_is_named_and_is_the_one_that_was_saved(command, model):
    folder = Path(__file__).with_name("models-v2")
    files = folder / "orders-classic.model", folder / "orders.csv"
    found = json.loads(command("score", *files, "--json")[1])
    truth = pd.read_csv(files[1])["class"]
    decided = pd.read_csv(folder / "orders-classic.expected.csv")["predicted"]
    assert found["positive"] == "0"
    f1 = metrics.f1_score(truth, decided, pos_label=0)
    assert found["measured"]["f1"]["value"] == pytest.approx(f1)
    assert "for F1 and average precision, is '0'" in command("score", *files)[1]
    assert model.score(blobs(1, rows=30)).positive is None


def test_a_model_of_format_1_is_scored_and_gives_reasons(command):
    model, rows = FORMAT_1 / "SVM.model", FORMAT_1 / "rows.csv"
    found = json.loads(command("score", model, rows, "--target", "class", "--json")[1])
    assert "auroc" in found["measured"]
    assert "log_loss" not in found["measured"]
    assert " = " in command("predict", model, rows, "--reasons", 1)[1]
