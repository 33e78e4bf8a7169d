"""A results folder of format 1 opens, and its runs are reused wherever a new fit would agree."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from support.format1 import pretend_old_libraries
from support.study import StudyFolder

import metaselect
from metaselect.algorithms.spec import AlgorithmSpec
from metaselect.report.study_page import write_report
from metaselect.results.folder import ResultsFolder
from metaselect.study.format1 import CHANGED

OLD = Path(__file__).with_name("study-v1")
RESULTS = ResultsFolder(OLD / "results")


@pytest.fixture
def study(tmp_path):
    shutil.copytree(OLD, tmp_path / "study")
    return StudyFolder(tmp_path / "study", **yaml.safe_load((OLD / "config.yaml").read_text()))


def test_it_gives_advice_and_a_report(study):
    table = pd.read_csv(OLD / "oblique.csv")
    advice = metaselect.recommend(table.drop(columns="class"), table["class"], study=study.results)
    assert advice.chosen in set(study.table()["algorithm"])
    write_report(study.results)
    assert "oblique" in (study.results / "report.html").read_text()


def test_every_adopted_run_equals_a_fresh_fit(study):
    old = RESULTS.table("errors").set_index(["dataset", "algorithm"])["predictions"].dropna()
    fitted = study.run(before=pretend_old_libraries).fitted
    adopted = [pair for pair, file in old.items() if not (study.results / file).exists()]

    algorithms = [AlgorithmSpec.model_validate(a).resolve() for a in study.config["algorithms"]]
    assert set(adopted) == {
        (dataset, a.name)
        for a in algorithms
        for dataset in ("oblique", "series")
        if (dataset, a.name) in old and a.estimator not in CHANGED
    }
    assert sum(fitted.values()) == 3 * len(algorithms) - len(adopted)

    study.run("-R", "evaluate")
    fresh = ResultsFolder(study.results)
    differing = [
        pair for pair in adopted if not agree(RESULTS.predictions(*pair), fresh.predictions(*pair))
    ]
    assert not differing, "List these estimators in CHANGED, in study/format1.py."


def agree(old, new):
    """Scores may differ by the rounding of another processor."""
    return (
        np.array_equal(old.row, new.row)
        and np.array_equal(old.predicted, new.predicted)
        and np.allclose(old.scores, new.scores, atol=1e-6)
    )


def test_no_run_is_adopted_after_its_module_is_edited(study):
    study.config["algorithms"] = [{"name": "mine", "estimator": "mine.Mine"}]
    del study.config["datasets"][1:]
    (study.path / "mine.py").write_text((OLD / "mine.py").read_text() + "# Edited.\n")
    assert study.run(before=pretend_old_libraries).fitted == {"oblique": 1}
