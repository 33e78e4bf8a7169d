"""A weighted mean of calibrated algorithms, each of which is the mean of its fold models."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from metaselect.evaluation.fitting import Fitted, predict_rows
from metaselect.preprocessing.batch import Batch
from metaselect.preprocessing.preparation import Preparation
from metaselect.targets.target import Calibrator, Predictions, Target


class FoldModel(NamedTuple):
    """An estimator and its preprocessing, both fitted on one fold's training rows."""

    preparation: Preparation  # Shared by the members that have the same fold and input.
    fitted: Fitted


@dataclass
class Member:
    """One algorithm in a blend, with its weight, its calibration and its fold models."""

    algorithm: str
    input: str
    weight: float
    calibration: Calibrator | None
    fits: list[FoldModel]


@dataclass
class Blend:
    """A weighted mean of members, calibrated again, from which the decision is taken.

    A model of format 1 is one fit with no calibration, whose scores stay as they were.
    """

    target: Target
    members: list[Member]  # The heaviest first.
    calibration: Calibrator | None  # A mean of calibrated members is too cautious without it.
    costs: np.ndarray | None  # The decision is the class of least expected cost.
    unread: Sequence[str] = ()  # Columns of the training data that it was fitted without.

    def predict(self, table: pd.DataFrame) -> Predictions:
        """Return predictions for rows that are typed as the training rows were."""
        batch = Batch(table.drop(columns=self.unread, errors="ignore") if self.unread else table)
        if self.calibration is None:
            found = next(self._each_fit(batch))[1]
        else:
            mean = sum(
                member.weight / len(member.fits) * member.calibration.apply(found.scores)
                for member, found in self._each_fit(batch)
                if member.calibration
            )
            found = self.target.predictions(self.calibration.apply(np.asarray(mean)))
        return found._replace(predicted=found.decide(self.costs))

    def _each_fit(self, batch: Batch) -> Iterator[tuple[Member, Predictions]]:
        """Yield each fold model's predictions, with its member.

        Those that share their inputs follow each other, so that one set is held at a time.
        """
        sharing = defaultdict(list)
        for member in self.members:
            for preparation, fitted in member.fits:
                sharing[preparation, member.input].append((member, fitted))
        for (preparation, representation), fits in sharing.items():
            inputs = preparation.transform(batch, representation)
            for member, fitted in fits:
                yield (
                    member,
                    predict_rows(fitted, preparation, batch, representation, inputs.copy()),
                )
