import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics
from support.models import trained
from support.study import blobs

from metaselect.models.file import save_model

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


def test_a_model_of_format_1_is_scored_and_gives_reasons(command):
    model, rows = FORMAT_1 / "SVM.model", FORMAT_1 / "rows.csv"
    found = json.loads(command("score", model, rows, "--target", "class", "--json")[1])
    assert "auroc" in found["measured"]
    assert "log_loss" not in found["measured"]
    assert " = " in command("predict", model, rows, "--reasons", 1)[1]
