import numpy as np
import pandas as pd
import pytest

from metaselect.advice.options import Options
from metaselect.advice.recommendation import advise
from metaselect.algorithms.spec import AlgorithmSpec
from metaselect.data.dataset import Dataset, Split
from metaselect.data.load import from_memory
from metaselect.errors import InputError
from metaselect.evaluation.api import evaluate
from metaselect.evaluation.folds import Fold
from metaselect.evaluation.protocol import Protocol
from metaselect.race.budget import Clock
from metaselect.targets.classes.target import Classes
from metaselect.temporal import TClass


class NearestByWarping:
    """A researcher's own classifier: the nearest neighbour by dynamic time warping."""

    def fit(self, X, y):
        self.X, self.y = X, y

    def predict(self, X):
        return [self.y[np.argmin([self.distance(a, b) for b in self.X])] for a in X]

    def distance(self, a, b):
        costs = ((a[:, :, None] - b[:, None]) ** 2).sum(axis=0)
        path = np.cumsum(costs[0])
        for row in costs[1:]:
            sums = np.cumsum(row)
            above = np.minimum(path, np.r_[np.inf, path[:-1]])
            path = sums + np.minimum.accumulate(above - (sums - row))
        return path[-1]


def dataset_of(y, **channels):
    X = pd.DataFrame({name: list(cells) for name, cells in channels.items()})
    return Dataset(X, np.asarray(y), Classes(("a", "b")))


def peaks_and_dips(count=16):
    y = np.arange(count) % 2
    return dataset_of(
        y, x=[np.r_[np.zeros(3 + i), 1 - 2 * c, np.zeros(5)] for i, c in enumerate(y)]
    )


def run(dataset, **entry):
    algorithm = AlgorithmSpec(name="mine", **entry).resolve()
    return evaluate(dataset, [algorithm], Protocol(folds=2)).iloc[0]


def test_an_estimator_that_asks_for_series_is_given_them():
    found = run(peaks_and_dips(), estimator=f"{__name__}.NearestByWarping", input="series")
    assert (found["status"], found["error"]) == ("ok", 0)


def test_it_is_skipped_on_a_table():
    table = from_memory(np.arange(40.0).reshape(20, 2) % 7, np.arange(20) % 2)
    found = run(table, estimator=f"{__name__}.NearestByWarping", input="series")
    assert (found["status"], found["reason"]) == ("skipped", "applies to time series only")


def test_series_come_as_numbers_without_gaps_and_without_the_cost_of_a_table():
    dataset = dataset_of(
        [0, 1, 0, 1],
        x=[np.array(v) for v in ([1, np.nan, 3], [2.0, 2, 2], [5, 6, np.nan], [np.nan] * 2)],
        door=[np.array(list(text)) for text in ("oss", "oos", "sss", "o?")],
    )
    fold = Fold(dataset, Split(np.arange(2), np.arange(2, 4)), "simple", 0, ["series"])
    assert list(fold.preparation.steps_) == ["encode_series"]
    train, test = (part.to_collection() for part in fold.inputs("series"))
    assert train.shape == (2, 3, 3)
    assert train[0].tolist() == [[1, 2, 3], [1, 0, 0], [0, 1, 1]]
    # An absent channel and an unseen value take the training means.
    assert [series.tolist() for series in test] == [
        [[5, 6, 6], [0, 0, 0], [1, 1, 1]],
        [[2, 2], [1, 0.5], [0, 0.5]],
    ]


@pytest.mark.parametrize("representation", ["encoded", "native", "raw"])
def test_tclass_refuses_to_take_a_table_for_series(representation):
    found = run(peaks_and_dips(), estimator="metaselect.temporal.TClass", input=representation)
    assert found["status"] == "failed"
    assert "`input: series`" in found["reason"]


def test_tclass_by_its_import_path_reads_the_series():
    found = run(peaks_and_dips(), estimator="metaselect.temporal.TClass")
    assert (found["status"], found["error"]) == ("ok", 0)


def test_tclass_refuses_a_table_of_named_attributes():
    with pytest.raises(ValueError, match="table of named attributes"):
        TClass().fit(pd.DataFrame({"age": [30.0, 40], "height": [1.6, 1.8]}), [0, 1])


def test_a_huge_value_is_refused_as_bad_input():
    dataset = dataset_of(np.arange(16) % 2, x=[np.array([i, 9.97e36, 1]) for i in range(16)])
    with pytest.raises(InputError, match="Channel 'x' has infinity or a value beyond"):
        advise(dataset, Options(n_jobs=1), Clock(None))


def test_the_length_of_a_series_is_that_of_its_longest_channel():
    dataset = dataset_of([0, 1], age=[np.ones(1)] * 2, x=[np.zeros(100), np.zeros(300)])
    assert dataset.frames == 200


def test_advice_on_a_table_says_what_an_algorithm_of_series_is_for():
    table = from_memory(np.arange(40.0).reshape(20, 2) % 7, np.arange(20) % 2)
    with pytest.raises(InputError, match="learnt from time series"):
        advise(table, Options(algorithms=["QUANT"], n_jobs=1), Clock(None))


def test_an_algorithm_that_the_study_of_series_lacks_is_not_blamed_on_the_task():
    with pytest.raises(InputError, match=r"'C4\.5'\. It has .*QUANT"):
        advise(peaks_and_dips(), Options(algorithms=["QUANT", "C4.5"], n_jobs=1), Clock(None))


def test_a_channel_does_not_seem_to_matter_for_its_length_alone():
    random, y = np.random.default_rng(0), np.arange(40) % 2
    times = [np.arange(length) for length in random.integers(15, 120, len(y))]
    x = [np.sin(t / (2 + c)) + random.normal(0, 0.7, len(t)) for t, c in zip(times, y, strict=True)]
    dataset = dataset_of(y, x=x, flat=[np.ones(len(t)) for t in times])
    advice = advise(
        dataset, Options(verify=True, algorithms=["SeriesRidge"], n_jobs=1), Clock(None)
    )
    values = {each.attribute: each.value for each in advice.permutations}
    assert values["x"] > 0.3
    assert values["flat"] == pytest.approx(0, abs=1e-4)
