"""A fitted algorithm with its preprocessing: all that is needed to classify new rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from metaselect.algorithms.algorithm import Algorithm
from metaselect.data.dataset import Dataset
from metaselect.data.new_rows import read_rows
from metaselect.data.schema import Schema
from metaselect.errors import InputError
from metaselect.evaluation.fitting import Fitted, Predictions, fit, predict_rows
from metaselect.evaluation.outcomes import decide
from metaselect.preprocessing.encoder import Imputation
from metaselect.preprocessing.preparation import Preparation


@dataclass
class Model:
    algorithm: str
    input: str
    kinds: dict[str, Any]  # Of the training columns or channels, in order.
    reading: dict[str, Any]
    interval: float | None
    classes: tuple[str, ...]
    costs: np.ndarray | None
    preparation: Preparation
    fitted: Fitted

    @classmethod
    def train(
        cls, algorithm: Algorithm, dataset: Dataset, imputation: Imputation, seed: int
    ) -> "Model":
        preparation = Preparation(imputation, seed).fit(dataset)
        inputs = preparation.transform(dataset.X, algorithm.input)
        try:
            with threadpool_limits(1):
                fitted = fit(
                    algorithm.build(seed),
                    inputs,
                    dataset.y,
                    dataset.classes,
                    seed,
                    dataset.dependence,
                )
        except Exception as error:
            raise InputError(f"{algorithm.name} failed on this data: {error!r}") from error
        return cls(
            algorithm=algorithm.name,
            input=algorithm.input,
            kinds=dataset.schema.kinds,
            reading=dataset.source.keys,
            interval=dataset.interval,
            classes=dataset.classes,
            costs=dataset.costs,
            preparation=preparation,
            fitted=fitted,
        )

    def predict(self, rows: Any, **reading: Any) -> pd.DataFrame:
        """`predicted`, then a score per class, for each row of a file, DataFrame or array.

        Columns are matched by name, and others ignored. A table of frames gives a row per series,
        with its identifier first.
        """
        table = self.read(rows, **reading)
        found = self.classify(table)
        columns = [f"score_{name}" for name in self.classes]
        answers = pd.DataFrame(found.scores, table.index, columns)
        answers.insert(0, "predicted", np.array(self.classes)[found.predicted])
        return answers.reset_index(drop="series" not in self.reading)

    def read(self, rows: Any, **reading: Any) -> pd.DataFrame:
        """New rows, typed as the training rows were."""
        temporal = self.preparation.events_ is not None
        plain = [name for name, kind in self.kinds.items() if kind != "text"]
        levels = (
            {} if temporal else dict(zip(plain, self.preparation.encoder_.levels_, strict=False))
        )
        schema = Schema.from_kinds(
            self.kinds, self.classes, self.reading, levels, self.interval, temporal
        )
        return read_rows(rows, schema, **reading).X

    def classify(self, table: pd.DataFrame) -> Predictions:
        found = predict_rows(self.fitted, self.preparation, table, self.input)
        return found._replace(predicted=decide(found, self.costs))
