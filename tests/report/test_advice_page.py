import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from support.pages import words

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


def test_the_terminal_names_the_top_five_and_a_leak_comes_first(customers, report, capsys):
    table = customers.assign(refund=customers["left"] == "yes", other=customers["noise"] ** 2)
    table["remark"] = [f"called about the bill, and said word{i} twice" for i in table.index]
    page = report(table, *QUICK, "--target", "left")
    assert words(page, "findings").startswith("Findings A suspected leak")
    assert "Read as free text: 'remark'" in words(page, "notes")
    assert re.search(r"important attributes: refund( \(\S+\), \w+){4} \(", capsys.readouterr().out)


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
