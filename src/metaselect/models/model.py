"""A fitted algorithm with its preprocessing: all that is needed to classify new rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from metaselect.data.dataset import Dataset
from metaselect.data.new_rows import read_rows
from metaselect.data.schema import Schema
from metaselect.evaluation.fitting import Predictions
from metaselect.evaluation.outcomes import positive_class
from metaselect.models.blend import Blend
from metaselect.preprocessing.preparation import Preparation


@dataclass
class Model:
    algorithm: str  # The best single one.
    kinds: dict[str, Any]  # Of the training columns or channels, in order.
    reading: dict[str, Any]
    interval: float | None
    classes: tuple[str, ...]
    costs: np.ndarray | None  # The user's. The blend has those by which it decides.
    blend: Blend
    positive: int | None = None
    metric: str | None = None
    expected: dict[str, dict[str, float]] | None = None  # By metric: value, low and high.
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, dataset: Dataset, blend: Blend, algorithm: str, **about: Any) -> "Model":
        """`about` has the optional fields."""
        return cls(
            algorithm=algorithm,
            kinds=dataset.schema.kinds,
            reading=dataset.source.keys,
            interval=dataset.interval,
            classes=dataset.classes,
            costs=dataset.costs,
            blend=blend,
            positive=positive_class(dataset),
            **about,
        )

    @property
    def preparation(self) -> Preparation:
        return self.blend.members[0].fits[0].preparation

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
        encoder = getattr(self.preparation, "encoder_", getattr(self.preparation, "raw_", None))
        levels = {} if temporal or not encoder else dict(zip(plain, encoder.levels_, strict=False))
        schema = Schema.from_kinds(
            self.kinds, self.classes, self.reading, levels, self.interval, temporal
        )
        return read_rows(rows, schema, **reading).X

    def classify(self, table: pd.DataFrame) -> Predictions:
        return self.blend.predict(table)
