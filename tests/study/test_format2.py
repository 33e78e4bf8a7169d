"""A results folder of format 2 opens whole, and a study can go on in it."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
import yaml
from support.study import StudyFolder

from metaselect.cli.main import main
from metaselect.metalearning.table import read_results
from metaselect.report.study_page import write_report
from metaselect.results.folder import ResultsFolder

OLD = Path(__file__).with_name("study-v2")
RESULTS = ResultsFolder(OLD / "results")
ERRORS = RESULTS.table("errors").set_index(["dataset", "algorithm"])


@pytest.fixture
def study(tmp_path):
    shutil.copytree(OLD, tmp_path / "study")
    return StudyFolder(tmp_path / "study", **yaml.safe_load((OLD / "config.yaml").read_text()))


def test_its_tables_and_predictions_are_read():
    assert RESULTS.provenance["format"] == 2
    table = read_results(RESULTS.path)
    assert table.losses["Discrim"].to_dict() == ERRORS["loss"][:, "Discrim"].to_dict()
    assert set(table.features.index) == {"near", "far", "grouped"}
    for pair, error in ERRORS["error"].items():
        run = RESULTS.predictions(*pair)
        assert (run.predicted != run.truth).mean() == pytest.approx(error)


def test_its_report_marks_the_split_and_names_the_runs_that_it_cannot_rank(study):
    write_report(study.results)
    page = (study.results / "report.html").read_text()
    assert "grouped†" in page
    assert "Every run gave a result" not in page
    assert set(study.table("tables/failures.csv")["algorithm"]) == {"SVM"}


def test_it_gives_advice(capsys):
    main(["recommend", str(OLD / "data0.csv"), "--study", str(RESULTS.path), "--json"])
    assert json.loads(capsys.readouterr().out)["chosen"] in {"Discrim", "SVM", "tuned"}


def test_a_new_run_gives_the_same_errors_and_ranks_every_algorithm(study):
    study.run(target="all")
    errors = study.errors()
    pd.testing.assert_series_equal(errors["error"], ERRORS["error"])
    assert errors["norm_error"].notna().all()
    assert "calibrated scores" in (study.results / "report.html").read_text()
