"""Declare the interface of a fitted model, for the modules that `Model` itself is built from."""

from typing import Any, Protocol

import numpy as np
import pandas as pd

from metaselect.data.new_rows.reading import NewRows
from metaselect.data.schema import Schema
from metaselect.models.profile import Profile
from metaselect.targets.target import Predictions


class Predictor(Protocol):
    """This is what answering, scoring and the scikit-learn adapter need of a `Model`."""

    algorithm: str
    schema: Schema
    profile: Profile
    metric: str | None
    expected: dict[str, dict[str, float]] | None
    alternative: dict[str, Any] | None

    @property
    def labels(self) -> np.ndarray:
        """Return the classes, in the type that they had in training."""

    @property
    def threshold(self) -> float | None:
        """Return the positive class's score from which a row is given that class."""

    def read(self, rows: Any, **reading: Any) -> NewRows:
        """Return new rows, typed as the training rows were."""

    def classify(self, table: pd.DataFrame, coverage: float | None = None) -> Predictions:
        """Return the predictions for rows that are typed already."""
