import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from metaselect.evaluation.ranking import error_table
from metaselect.metalearning.clusters.analysis import write_clusters
from metaselect.metalearning.clusters.settings import ClusterSettings
from metaselect.metalearning.selection.outputs import write_selection
from metaselect.metalearning.settings import MetaEvaluation, MetaLearnerSpec
from metaselect.metalearning.table import read_results
from metaselect.report.study_page import write_report
from metaselect.tables import write_csv

AWKWARD = [
    "<script>document.title='run'</script>",
    '"><img src=x onerror=document.title=1>',
    r"$\frac{1}$ & 50% #_^~",
    r"\input{absent}",
    "[1]*--{{ 7 * 7 }}",
    "=1+1",
    "_hidden",
    "NA",
    "dataset",
    "x" * 150,
]


def made_losses(datasets, algorithms, seed=0):
    """The first algorithm suits the odd datasets, the second the even, and the rest get worse."""
    rng = np.random.default_rng(seed)
    losses = 0.2 + np.linspace(0, 0.2, algorithms) + 0.03 * rng.random((datasets, algorithms))
    losses[np.arange(datasets), np.arange(1, datasets + 1) % min(algorithms, 2)] -= 0.1
    return pd.DataFrame(losses).add_prefix("algorithm-").add_prefix("dataset-", axis=0)


def write_study(folder, losses, learners=(), measure="parity", **config):
    """A results folder, through the stages that a study runs."""
    rng = np.random.default_rng(0)
    runs = [
        {"dataset": dataset, "algorithm": algorithm, "error": loss, "error_se": 0.01}
        | {"status": "ok", "fit_seconds": 1, "predict_seconds": 1, "predict_seconds_per_1000": 0}
        | {"fit_seconds_per_1000": 10 ** (-3 * j / len(row))}
        | ({"status": "failed", "reason": "no <memory> left"} if np.isnan(loss) else {})
        for dataset, row in losses.iterrows()
        for j, (algorithm, loss) in enumerate(row.items())
    ]
    write_csv(error_table(runs), folder / "errors.csv")
    names = pd.DataFrame({"dataset": losses.index})
    odd = np.arange(len(names)) % 2
    features = pd.DataFrame(odd[:, None] + 0.4 * rng.normal(size=(len(names), 4))).add_prefix("m")
    write_csv(names.join(features).assign(**{measure: odd}), folder / "metafeatures.csv")
    write_csv(names.assign(family=losses.index, rows=1000, costs=False), folder / "datasets.csv")
    config |= {"rank_by": "error", "applicability_threshold": 8, "datasets": list(losses.index)}
    record = {"format": 2, "config": config, "datasets": {}, "versions": {"numpy": "9.8.7"}}
    (folder / "provenance.json").write_text(json.dumps(record))
    table = read_results(folder)
    write_clusters(table, ClusterSettings(), 0, folder)
    specs = [MetaLearnerSpec.model_validate(learner) for learner in learners]
    write_selection(table, specs, MetaEvaluation(bootstrap=200, permutations=0), 8, 0, folder)
    return folder


@pytest.fixture(scope="session")
def made():
    return SimpleNamespace(losses=made_losses, study=write_study, awkward=AWKWARD)


@pytest.fixture(scope="session")
def awkward_report(tmp_path_factory):
    """Every section, with a failed run, and names that mean something to HTML, TeX or Jinja."""
    losses = made_losses(len(AWKWARD), len(AWKWARD)).set_axis(AWKWARD).set_axis(AWKWARD, axis=1)
    losses.iloc[0, -1] = np.nan
    learners = [{"name": name, "estimator": "nearest"} for name in (AWKWARD[0], "_hidden")]
    folder = tmp_path_factory.mktemp("awkward")
    write_study(folder, losses, learners, AWKWARD[2], focus=AWKWARD[:2])
    write_report(folder)
    return folder
