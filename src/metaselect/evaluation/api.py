"""Cross-validation from Python, without a study folder or a cache."""

from collections.abc import Iterable

import pandas as pd

from metaselect.algorithms.algorithm import Algorithm
from metaselect.algorithms.spec import from_catalogue
from metaselect.data.dataset import Dataset
from metaselect.evaluation.crossvalidation import cross_validate
from metaselect.evaluation.protocol import Protocol
from metaselect.evaluation.ranking import error_table
from metaselect.evaluation.scoring import score
from metaselect.evaluation.splits import design
from metaselect.targets.losses import loss_named


def evaluate(
    dataset: Dataset,
    algorithms: Iterable[str | Algorithm],
    protocol: Protocol | None = None,
    seed: int = 0,
    workers: int = 1,
) -> pd.DataFrame:
    """Cross-validate algorithms on one dataset, and return its rows of errors.csv."""
    protocol = protocol or Protocol()
    chosen = [from_catalogue(a) if isinstance(a, str) else a for a in algorithms]
    experiment = design(dataset, protocol, seed)
    rows = [
        {"dataset": "", "algorithm": algorithm.name, **score(run, experiment)}
        for algorithm, run in cross_validate(experiment, chosen, protocol, seed, workers)
    ]
    rank_by = loss_named(dataset.target.metrics[0])
    return error_table(rows, rank_by).drop(columns=["dataset", "predictions"])
