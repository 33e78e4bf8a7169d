"""A fitted algorithm with its preprocessing: all that is needed to classify new rows."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from metaselect.algorithms.algorithm import Algorithm
from metaselect.data.attributes import kinds_of
from metaselect.data.dataset import Dataset, without_text
from metaselect.data.load import read_like, read_series_like
from metaselect.data.series import channel_kinds, check_alike
from metaselect.errors import InputError
from metaselect.evaluation.fitting import Fitted, Predictions, fit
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
            kinds=channel_kinds(dataset.X) if dataset.is_temporal else kinds_of(dataset.X),
            reading=dataset.reading,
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
        keys = self.reading | reading
        if self.preparation.events_ is None:
            return self._in_training_case(read_like(rows, self.kinds, **keys))
        series = read_series_like(rows, self.kinds, **keys)
        check_alike(series, self.kinds, self.interval, str(rows))
        return series.X[list(self.kinds)].set_index(pd.Index(series.labels, name="series"))

    def classify(self, table: pd.DataFrame) -> Predictions:
        found = self.fitted.predict(self.preparation.transform(table, self.input))
        return found._replace(predicted=decide(found, self.costs))

    def _in_training_case(self, table: pd.DataFrame) -> pd.DataFrame:
        """Otherwise RED would be an unseen value, and so missing, to a model that learnt red."""
        for name, levels in zip(
            without_text(table), self.preparation.encoder_.levels_, strict=True
        ):
            if levels:
                # A value that two levels could stand for is left as it is.
                folded = Counter(level.casefold() for level in levels)
                known = {
                    level.casefold(): level for level in levels if folded[level.casefold()] == 1
                }
                spelling = {v: known.get(v.casefold(), v) for v in table[name].cat.categories}
                table[name] = table[name].map(spelling).astype("category")
        return table
