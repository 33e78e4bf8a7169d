"""The prediction intervals of a blend that predicts numbers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from metaselect.data.dataset import without_text
from metaselect.evaluation.fitting import predict_rows
from metaselect.models.members import FoldModel
from metaselect.preprocessing.batch import Batch
from metaselect.targets.numbers.conformal import Conformal
from metaselect.targets.target import Predictions


@dataclass(eq=False)
class Intervals:
    """Gives each prediction an interval, which is wider where errors were larger in training."""

    size_models: list[FoldModel]  # They predict the size of a row's error, from `size_inputs`.
    least_size: float
    conformal: Conformal
    low: float  # The range of the target, which may be open on a side.
    high: float

    def around(self, found: Predictions, table: pd.DataFrame, coverage: float) -> Predictions:
        """Return the predictions with two more scores, which are the ends of each interval."""
        means, batch = found.scores[:, 0], Batch(size_inputs(table, found.scores[:, 0]))
        sizes = np.zeros(len(means))
        for preparation, fitted in self.size_models:
            inputs = preparation.transform(batch, "raw")
            sizes += predict_rows(fitted, preparation, batch, "raw", inputs).predicted
        sizes = np.maximum(sizes / max(len(self.size_models), 1), self.least_size)
        low, high = self.conformal.bounds(means, sizes, coverage).clip(self.low, self.high)
        ends = np.minimum(low, found.predicted), np.maximum(high, found.predicted)
        return found._replace(scores=np.column_stack([means, *ends]))


def size_inputs(table: pd.DataFrame, predicted: np.ndarray) -> pd.DataFrame:
    """Return what the size of an error is learnt from: the plain attributes and the prediction."""
    plain = without_text(table).select_dtypes(exclude="object")
    return plain.add_prefix("attribute ").assign(predicted=predicted).reset_index(drop=True)
