import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from support.pages import words

from metaselect import load_model
from metaselect.cli.main import main

QUICK = ["--verify", "--algorithms", "Discrim,NaiveBayes", "--jobs", "1"]


@pytest.fixture
def customers():
    random = np.random.default_rng(0)
    months, days = random.integers(1, 72, 600), random.integers(0, 300, 600)
    plan = random.choice(["monthly", "yearly"], 600)
    odds = -0.08 * months + 2 * (plan == "monthly") + 0.012 * days - 1
    return pd.DataFrame(
        {
            "months": np.where(random.random(600) < 0.1, np.nan, months),
            "plan": plan,
            "seen": pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D"),
            "noise": random.normal(size=600),
            "left": np.where(random.logistic(size=600) < odds, "yes", "no"),
        }
    )


@pytest.fixture
def report(tmp_path):
    def write(table, *flags):
        table.to_csv(tmp_path / "data.csv", index=False)
        page = tmp_path / "page.html"
        assert main(["recommend", str(tmp_path / "data.csv"), "--report", str(page), *flags]) == 0
        assert not re.search(r"\b(nan|None|inf)\b", page.read_text(encoding="utf-8"))
        return page

    return write


def test_the_page_tells_what_the_json_does_and_which_way_attributes_work(customers, report, capsys):
    page = report(customers, *QUICK, "--json", "--split", "random", "--cost", "yes", "no", "4")
    advice, findings = json.loads(capsys.readouterr().out), words(page, "findings")
    cost, guess = advice["expected"]["error"]["value"], advice["baseline"]["error"]["value"]
    assert f"mean cost lower is better {cost:.3f} against {guess:.3f} by guessing" in findings
    assert "dealt into 5 folds" in findings
    assert [each["attribute"] for each in advice["importance"]][::3] == ["months", "noise"]
    attributes = words(page, "attributes")
    assert "Higher values of months make yes less likely" in attributes
    assert "Later dates of seen make yes more likely. 2024-01-0" in attributes
    assert "highest where plan is monthly" in attributes
    assert re.search(rf"As it decides.*?{cost:.3g}", words(page, "thresholds"))
    assert "choosing it would take the mean cost from" in words(page, "readable")


def test_the_terminal_names_what_matters_and_a_leak_comes_first(customers, report, capsys):
    table = customers.assign(refund=customers["left"] == "yes", other=customers["noise"] ** 2)
    table["remark"] = [f"called about the bill, and said word{i} twice" for i in table.index]
    page = report(table, *QUICK, "--target", "left")
    assert words(page, "findings").startswith("Findings A suspected leak")
    assert "Read as free text: 'remark'" in words(page, "notes")
    assert re.search(r"important attributes: refund \(\S+ to \S+\)\n", capsys.readouterr().out)


def test_without_verification_the_page_shows_the_forecast(customers, report):
    page = report(customers)
    assert "No model was tested" in words(page, "findings")
    assert "Norm_error" in words(page, "ranking")
    assert "What won there" in words(page, "similar")


@pytest.mark.parametrize(("rows", "classes"), [(8, 2), (200, 40)])
def test_a_tiny_table_and_one_of_many_classes_get_a_page(report, rows, classes):
    table = pd.DataFrame({"x": np.random.default_rng(0).normal(size=rows), "same": 1})
    page = report(table.assign(y=[f"c{i % classes}" for i in range(rows)]), *QUICK)
    assert "no better than guessing" in words(page, "findings")
    assert ("Confusion matrix" in words(page, "mistakes")) == (classes == 2)


def test_series_get_a_page_by_their_channels(report):
    random, ids = np.random.default_rng(0), np.arange(30).repeat(12)
    frames = {"id": ids, "level": random.normal(3 * (ids % 2)), "hum": random.normal(size=360)}
    page = report(pd.DataFrame(frames).assign(y=ids % 2), *QUICK, "--series", "id")
    assert "It depends most on level" in words(page, "findings")


@pytest.mark.parametrize(("name", "cause"), [("data.csv", "ends in .html"), ("d.html", "d.html")])
def test_a_path_that_cannot_take_the_page_is_refused_first(tmp_path, capsys, name, cause):
    (tmp_path / "d.html").mkdir()
    assert main(["recommend", str(tmp_path / "data.csv"), "--report", str(tmp_path / name)]) != 0
    assert cause in capsys.readouterr().err


def test_the_page_does_not_wait_for_matplotlib():
    modules = "metaselect.report.advice.page, metaselect.report.advice.measured"
    code = f"import sys, {modules}; print('matplotlib' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


@pytest.fixture
def prospects():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(2500, 3)), columns=["cars", "age", "noise"])
    buys = random.random(2500) < np.where(table["cars"] > 1.2, 0.25, 0.02)
    return table.assign(buys=np.where(buys, "<b>yes", "no"))


def test_a_rare_class_leads_with_lift_and_is_what_rules_and_reasons_speak_of(
    prospects, report, tmp_path, capsys
):
    page = report(prospects, *QUICK, "--save", str(tmp_path / "m.model"))
    printed, findings = capsys.readouterr().out, words(page, "findings")
    assert printed.startswith("The top tenth of the scores holds") and "Warning" not in printed
    assert findings.startswith("Findings The top tenth") and "--top" in findings
    assert "<b>yes" not in page.read_text(encoding="utf-8")
    assert 4 < float(re.search(r" 10%\d+%[\d.]+%([\d.]+)×", words(page, "gains"))[1]) < 7
    assert re.search(r"Lift cars > 1\.\d+[^×]*%[4-7]\.\d×", words(page, "readable"))
    assert "straight boundaries between the classes" in words(page, "ranking")

    best = prospects.nlargest(5, "cars")
    reasons = load_model(tmp_path / "m.model").predict(best, reasons=1)["reason_1"]
    assert reasons.str.match(r"cars = \S+ \(\+").all()


def test_the_page_says_why_its_counts_are_not_of_all_the_rows(customers, report):
    findings = words(report(customers, *QUICK, "--split", "order"), "findings")
    assert re.search(r"counts are of \d+ of the 600 rows, because the earliest rows", findings)


def test_counts_are_weighted(customers, report):
    is_leaver = customers["left"] == "yes"
    weights = np.where(is_leaver, 1, 9)
    flags = "--target", "left", "--weight", "w", "--split", "random"
    page = report(customers.assign(w=weights), *QUICK, *flags)
    share = re.search(r"against ([\d.]+)% of all", words(page, "findings"))[1]
    assert float(share) == pytest.approx(100 * np.average(is_leaver, weights=weights), abs=0.5)
    assert "Every count and share is weighted" in words(page, "findings")


def test_an_operating_point_is_shown_with_what_it_delivers(prospects, report, capsys):
    page = report(prospects, *QUICK, "--top", "0.1")
    for said in capsys.readouterr().out, words(page, "findings"):
        assert re.search(r"That finds \d+% \(\d+% to \d+%\) of the cases, and \d+% ", said)
        assert "the top 10% of the rows are flagged" in said
        assert "no better than" not in said


def test_a_metric_of_ones_own_orders_the_ranking(customers, report):
    page = report(customers, *QUICK, "--metric", "sklearn.metrics.zero_one_loss")
    assert "best first by zero_one_loss" in words(page, "ranking")


def test_noise_names_no_attribute(customers, report, capsys):
    shuffled = np.random.default_rng(1).permutation(customers["left"])
    page = report(customers.assign(left=shuffled), *QUICK)
    assert "No attribute stands out" in capsys.readouterr().out
    assert "No attribute stands out" in words(page, "findings")
    assert "months" not in words(page, "attributes")


def test_many_classes_get_precision_and_recall_in_place_of_a_matrix(report, tmp_path, capsys):
    codes = np.arange(480) % 12
    x = np.random.default_rng(0).normal(10 * np.maximum(codes, 1))  # Two classes look the same.
    model = str(tmp_path / "m.model")
    page = report(pd.DataFrame({"x": x, "y": [f"c{c}" for c in codes]}), *QUICK, "--save", model)
    assert re.search(r"ClassRowsPrecisionRecall c[01]40", words(page, "mistakes"))
    assert "Confusion matrix" not in words(page, "mistakes")
    capsys.readouterr()
    assert main(["score", model, str(tmp_path / "data.csv")]) == 0
    printed = capsys.readouterr().out
    assert re.search(r"c7 +40 +1.00 +1.00", printed)
    assert re.search(r"true predicted +rows +share\n +c[01] +c[01] ", printed)
