"""A study of numeric targets, from its config to its report."""

import numpy as np
import pytest
from support.study import StudyFolder, blobs

from metaselect.algorithms.catalogue import REGRESSION
from metaselect.errors import InputError
from metaselect.metalearning.table import read_results
from metaselect.results.folder import ResultsFolder
from metaselect.study.config import read_config


def priced(seed, unit=1):
    """A table whose target lies between 0 and 1, times the unit."""
    table = blobs(seed)
    noise = np.random.default_rng(seed + 100).normal(size=len(table))
    return table.assign(**{"class": unit / (1 + np.exp(-table["b"] - noise))})


def test_a_regression_study_compares_datasets_over_their_scales(tmp_path):
    study = StudyFolder(tmp_path, algorithms=["Linear", "kNN", "Default", "Discrim"])
    study.config["metafeatures"] = ["general"]
    study.add_dataset("euros", priced(0))
    study.add_dataset("cents", priced(0, unit=100))
    study.snakemake(target="all")

    folder, errors = ResultsFolder(study.results), study.errors()
    assert folder.task == "regression" and folder.provenance["config"]["rank_by"] == "rmse"
    assert errors.loc[("euros", "Discrim"), "status"] == "skipped"
    run, row = folder.predictions("cents", "kNN"), errors.loc[("cents", "kNN")]
    rmse = np.sqrt(np.mean((run.predicted - run.truth) ** 2))
    assert run.target.task == "regression"
    assert [row["error"], row["rmse"], row["loss"]] == pytest.approx([rmse] * 3)
    table = read_results(folder)
    assert table.losses.loc["euros", "kNN"] == pytest.approx(rmse / run.truth.std())
    assert table.losses.loc["cents", "kNN"] == pytest.approx(rmse / run.truth.std())
    assert table.features.loc["euros", "target_distinct_share"] == 1
    page = (study.results / "report.html").read_text()
    assert "4 regressors" in page and "relative RMSE" in page and "log-loss" not in page

    study.config["rank_by"] = "r2"
    assert not study.run().fitted
    assert read_results(study.results).losses.loc["cents", "kNN"] == pytest.approx(1 - row["r2"])


@pytest.mark.parametrize(
    ("second", "rank_by", "message"),
    [
        (blobs(1), None, "mixes classification (second) and regression (first)"),
        (priced(1), "auroc", "rank_by: auroc is a metric of classification"),
    ],
)
def test_a_study_of_two_tasks_is_refused_before_any_fit(tmp_path, second, rank_by, message):
    study = StudyFolder(tmp_path, rank_by=rank_by)
    study.add_dataset("first", priced(0))
    study.add_dataset("second", second)
    outcome = study.run(check=False)
    assert outcome.code and message in outcome.text
    assert not list(study.results.glob("store/runs/*"))


def test_tasks_that_the_config_declares_are_checked_at_once():
    with pytest.raises(InputError, match=r"classification \(wine\) and regression \(yacht\)"):
        read_config({"datasets": [{"builtin": "wine"}, {"builtin": "yacht"}]})
    with pytest.raises(InputError, match="rank_by: mae is a metric of regression"):
        read_config({"datasets": [{"builtin": "wine"}], "rank_by": "mae"})


def test_all_stands_for_the_list_of_the_datasets_task():
    config = read_config({"datasets": [{"builtin": "yacht"}]})
    assert [spec.name for spec in config.algorithms] == list(REGRESSION)
