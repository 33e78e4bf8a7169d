"""A weighted mean of calibrated algorithms, each of which is the mean of its fits."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from metaselect.evaluation.fitting import predict_with_each
from metaselect.models.intervals import Intervals
from metaselect.models.members import Member
from metaselect.preprocessing.batch import Batch
from metaselect.targets.target import Calibrator, Predictions, Target


@dataclass
class Blend:
    """A weighted mean of members, calibrated again, from which the decision is taken.

    A model of format 1 is one fit with no calibration, whose scores stay as they were.
    """

    target: Target
    members: list[Member]  # The heaviest first.
    calibration: Calibrator | None  # A mean of calibrated members is too cautious without it.
    decision: Any  # The parameters by which the target decides, such as costs.
    unread: Sequence[str] = ()  # Columns of the training data that it was fitted without.
    intervals: Intervals | None = None  # For a numeric target.

    def predict(self, table: pd.DataFrame, coverage: float | None = None) -> Predictions:
        """Predict rows that are typed as the training rows were.

        With `coverage`, a number's scores also have the two ends of its interval.
        """
        table = table.drop(columns=self.unread, errors="ignore") if self.unread else table
        batch = Batch(table)
        if self.calibration is None:
            found = next(self._each_fit(batch))[1]
        else:
            mean = sum(
                member.weight / len(member.fits) * member.calibration.apply(found.scores)
                for member, found in self._each_fit(batch)
                if member.calibration
            )
            found = self.target.predictions(self.calibration.apply(np.asarray(mean)))
        found = found._replace(predicted=self.target.decide(found, self.decision))
        if intervals := self.intervals:
            found = found._replace(predicted=found.predicted.clip(intervals.low, intervals.high))
            return intervals.around(found, table, coverage) if coverage else found
        return found

    def _each_fit(self, batch: Batch) -> Iterator[tuple[Member, Predictions]]:
        """Yield each fit's predictions, with its member.

        Those that share their inputs follow each other, so that one set is held at a time.
        """
        sharing = defaultdict(list)
        for member in self.members:
            for preparation, fitted in member.fits:
                sharing[preparation, member.input].append((member, fitted))
        for (preparation, representation), pairs in sharing.items():
            members, fits = zip(*pairs, strict=True)
            inputs = preparation.transform(batch, representation)
            found = predict_with_each(fits, preparation, batch, representation, inputs)
            yield from zip(members, found, strict=True)
