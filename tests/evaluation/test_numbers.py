"""Fitting, tuning, scoring and saving where the target is a number."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from metaselect.algorithms.algorithm import Algorithm
from metaselect.algorithms.catalogue import REGRESSION
from metaselect.algorithms.spec import AlgorithmSpec, from_catalogue
from metaselect.data.dataset import Dataset, Split
from metaselect.data.load import from_memory
from metaselect.evaluation.crossvalidation import cross_validate
from metaselect.evaluation.fitting import fit_fold, run_fold
from metaselect.evaluation.folds import Fold
from metaselect.evaluation.protocol import Protocol
from metaselect.evaluation.scoring import score
from metaselect.evaluation.splits import design
from metaselect.models.storage import graph
from metaselect.targets.numbers.target import Numbers

ATTRIBUTES = json.loads((Path(__file__).parents[1] / "models/stored-attributes.json").read_text())
OFFSET = -1e7


@pytest.fixture(scope="module")
def fold():
    random = np.random.default_rng(0)
    kinds = [*random.choice(["u", "v"], 119), "new"]
    X = pd.DataFrame({"a": random.normal(size=120), "kind": pd.Categorical(kinds)})
    y = (OFFSET + X["a"] + 4 * (X["kind"] == "u")).to_numpy()
    return Fold(Dataset(X, y, Numbers.of(y)), Split(np.arange(90), np.arange(90, 120)), "simple", 0)


def scores(dataset, *names):
    protocol = Protocol(folds=2, split="random")
    planned = design(dataset, protocol, 0)
    runs = cross_validate(planned, [from_catalogue(name) for name in names], protocol, 0)
    return {algorithm.name: score(run, planned) for algorithm, run in runs}


def test_regressors_are_scored_and_classifiers_left_out_with_a_reason(fold):
    found = scores(fold.dataset, "Default", "sklearn.linear_model.Ridge", "CN2", "sklearn.svm.SVC")
    assert found["Default"]["rmse"] == pytest.approx(fold.dataset.y.std(), rel=0.05)
    assert found["sklearn.linear_model.Ridge"]["r2"] > 0.95
    for name in ("CN2", "sklearn.svm.SVC"):
        assert found[name] == {"status": "skipped", "reason": "applies to classification only"}


def test_regressors_are_left_out_where_the_target_is_a_class(fold):
    dataset = from_memory(fold.dataset.X, ["x", "y"] * 60)
    for row in scores(dataset, "Linear", "sklearn.svm.SVR").values():
        assert row == {"status": "skipped", "reason": "applies to regression only"}


def test_a_class_of_ours_by_its_path_learns_each_task_that_the_catalogue_gives_it(fold):
    [row] = scores(fold.dataset, "metaselect.classifiers.KernelRidge").values()
    assert row["r2"] > 0.9


def test_an_unseen_value_gets_the_mean_prediction_over_the_known_ones(fold):
    found = run_fold(from_catalogue("sklearn.linear_model.LinearRegression"), fold, 0).predictions
    X = fold.dataset.X
    expected = X["a"].iloc[-1] + 4 * (X["kind"][:90] == "u").mean()
    assert found.predicted[-1] - OFFSET == pytest.approx(expected, abs=0.1)
    assert found.scores.tolist() == found.predicted[:, None].tolist()


def test_tuning_goes_by_a_loss_of_numbers(fold):
    def tuned(loss):
        ridge = Algorithm("r", "sklearn.linear_model.Ridge", tune={"alpha": [1e4, 1]}, tune_by=loss)
        return run_fold(ridge, fold, 0).tuned

    assert tuned("error") == tuned("mae") == tuned("r2") == {"alpha": 1}
    with pytest.raises(ValueError, match="f1 does not apply to regression"):
        tuned("f1")


def test_all_means_the_list_of_the_task():
    assert [spec.name for spec in AlgorithmSpec(name="all").members("regression")] == [*REGRESSION]


@pytest.mark.parametrize(
    "name",
    [
        *REGRESSION,
        "sklearn.svm.SVR",
        "sklearn.ensemble.GradientBoostingRegressor",
        "sklearn.ensemble.HistGradientBoostingRegressor",
    ],
)
def test_a_regressor_is_saved_and_opens_without_trust(name, fold):
    algorithm = from_catalogue(name)
    fitted, inputs = fit_fold(algorithm, fold, 0)[0], fold.inputs(algorithm.input)[1]
    written = graph.Writer(fitted)
    parts = json.loads(json.dumps(written.parts))
    opened = graph.read(parts, bytearray(b"".join(written.buffers)), ())
    expected = fitted.predict(inputs).predicted
    assert opened.predict(inputs).predicted == pytest.approx(expected, abs=1e-6, rel=0)
    assert any("foreign" in part for part in parts) == (name not in REGRESSION)
    for part in (part for part in parts if "class" in part):
        kind = part["class"]
        forms = [names for key, names in ATTRIBUTES.items() if key.split()[0] == kind]
        assert " ".join(sorted(part["state"])) in forms, f"{kind} is stored differently now"
