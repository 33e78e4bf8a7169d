"""A weighted mean of calibrated algorithms, each of which is the mean of its fold models."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from metaselect.evaluation.fitting import Fitted, predict_rows
from metaselect.evaluation.outcomes import Predictions, decide
from metaselect.models.calibration import Calibration
from metaselect.preprocessing.preparation import Preparation


class FoldModel(NamedTuple):
    preparation: Preparation  # Shared by the members that have the same fold and input.
    fitted: Fitted


@dataclass
class Member:
    algorithm: str
    input: str
    weight: float
    calibration: Calibration | None
    fits: list[FoldModel]


@dataclass
class Blend:
    """A model of format 1 is one fit with no calibration, whose scores stay as they were."""

    members: list[Member]  # The heaviest first.
    calibration: Calibration | None  # A mean of calibrated members is too cautious without it.
    costs: np.ndarray | None  # The decision is the class of least expected cost.

    def predict(self, table: pd.DataFrame) -> Predictions:
        """For rows that are typed as the training rows were."""
        inputs: dict[tuple[int, str], Any] = {}

        def scored(member: Member, fit: FoldModel) -> Predictions:
            key = id(fit.preparation), member.input
            if key not in inputs:
                inputs[key] = fit.preparation.transform(table, member.input)
            return predict_rows(
                fit.fitted, fit.preparation, table, member.input, inputs[key].copy()
            )

        if self.calibration is None:
            found = scored(self.members[0], self.members[0].fits[0])
        else:
            mean = sum(
                member.weight
                / len(member.fits)
                * member.calibration.apply(scored(member, fit).scores)
                for member in self.members
                if member.calibration
                for fit in member.fits
            )
            scores = self.calibration.apply(np.asarray(mean))
            found = Predictions(scores.argmax(axis=1), scores, "probability")
        return found._replace(predicted=decide(found, self.costs))
