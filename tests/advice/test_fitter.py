"""The rounds that a race's real fits hand on to the fits on all the rows."""

import pytest

from metaselect.algorithms.spec import AlgorithmSpec
from metaselect.data.load import load
from metaselect.data.spec import DatasetSpec
from metaselect.evaluation.protocol import Protocol
from metaselect.evaluation.splits import design
from metaselect.race.budget import Clock
from metaselect.race.fitter import Fitter, Task


def fitter_of(**settings):
    planned = design(load(DatasetSpec(builtin="iris")), Protocol(folds=3, split="random"), 0)
    algorithms = {"boost": AlgorithmSpec(name="Boost-Quick", **settings).resolve()}
    return Fitter(planned, algorithms, "simple", 0, Clock(None), 1, None, True)


def test_a_fit_on_all_the_rows_grows_the_rounds_that_a_fold_found():
    with fitter_of() as fitter:
        [fold] = fitter.run([Task("boost", 0)])
        [whole] = fitter.run([Task("boost", None, rounds=fold.rounds + 3)])
    assert whole.model.fitted.estimator.rounds_ == fold.model.fitted.estimator.rounds_ + 3


@pytest.mark.parametrize(
    ("settings", "name", "values"),
    [({"tune": {"leaves": [2, 3]}}, "leaves", {2, 3}), ({"params": {"rounds": 7}}, "rounds_", {7})],
)
def test_a_users_tuning_and_rounds_hold_for_the_fit_on_all_the_rows(settings, name, values):
    with fitter_of(**settings) as fitter:
        [fold] = fitter.run([Task("boost", 0)])
        [whole] = fitter.run([Task("boost", None, rounds=fold.rounds)])
    assert fold.rounds is None
    assert getattr(whole.model.fitted.estimator, name) in values
