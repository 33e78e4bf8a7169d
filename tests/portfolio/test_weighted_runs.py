from dataclasses import replace

import numpy as np
import pytest

from metaselect.algorithms.algorithm import Algorithm
from metaselect.data.load import from_memory
from metaselect.evaluation.fitting import run_fold
from metaselect.evaluation.folds import prepare_folds
from metaselect.evaluation.protocol import Protocol
from metaselect.evaluation.run import Run
from metaselect.evaluation.scoring import score
from metaselect.evaluation.splits import design
from metaselect.portfolio.summaries import summarise
from metaselect.results.folder import ResultsFolder
from metaselect.results.store import Store, content_checksum

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(120, 2))
Y = (X[:, 0] + RANDOM.normal(size=120) > 0).astype(int)
WEIGHTS = RANDOM.lognormal(size=120)


def designed(weights):
    return design(from_memory(X, Y, sample_weight=weights), Protocol(folds=3, split="random"), 0)


def run_on(data):
    algorithm = Algorithm("linear", "sklearn.linear_model.LogisticRegression")
    folds = prepare_folds(data.dataset, data.splits, [algorithm.input], "simple", 0)
    return Run.from_folds([run_fold(algorithm, fold, 0) for fold in folds])


def stored(folder, data):
    Store(folder).write_run("key", run_on(data), data)
    (folder / "errors.csv").write_text("dataset,algorithm,predictions\nd,a,runs/key.npz\n")
    return ResultsFolder(folder).predictions("d", "a")


def test_the_ratios_of_the_weights_join_a_runs_key():
    plain, weighted = (content_checksum(designed(weights)) for weights in (None, WEIGHTS))
    assert plain == content_checksum(designed(np.full(120, 3.0)))
    assert plain != weighted != content_checksum(designed(WEIGHTS[::-1]))
    assert weighted == content_checksum(designed(WEIGHTS * 0.37))


def test_weights_are_stored_with_the_predictions(tmp_path):
    assert stored(tmp_path, designed(None)).weights is None
    found = stored(tmp_path, designed(WEIGHTS))
    assert np.array_equal(found.weights, WEIGHTS[found.row])


def test_a_studys_error_is_weighted_and_less_sure():
    data = designed(WEIGHTS)
    run, rows = run_on(data), data.tested_rows
    row = score(run, data)
    mistakes = run.predictions.predicted != Y[rows]
    assert row["error"] == pytest.approx(np.average(mistakes, weights=WEIGHTS[rows]))
    assert row["error_se"] > score(run, designed(None))["error_se"]


def test_a_summary_disregards_rows_of_almost_no_weight(tmp_path):
    found = stored(tmp_path, designed(None))
    light = np.arange(120) % 4 == 0
    found = replace(found, weights=np.where(light, 1e-9, 1.0))
    spoilt = replace(found, scores=np.where(light[:, None], found.scores[:, ::-1], found.scores))
    summary = summarise({"a": found, "b": spoilt})
    assert summary.losses["brier"]["a"] == pytest.approx(summary.losses["brier"]["b"], rel=0.01)
    assert summary.distances[0, 1] < 1e-3
