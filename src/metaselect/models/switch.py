"""Keep a second blend, for the kind of new rows that the first was not chosen for."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from metaselect.models.blend import Blend
from metaselect.models.familiarity import Familiarity
from metaselect.targets.target import Predictions


@dataclass(eq=False)
class Switch:
    """This sends each row to the blend that was chosen and calibrated on rows of its kind.

    A blend for new customers has learnt not to rely on who the customer is, and one for known
    customers relies on it. Neither serves the other's rows well.
    """

    familiarity: Familiarity
    blend: Blend
    takes_familiar: bool  # Whether this blend takes the familiar rows, or all the others.

    def predict(self, table: pd.DataFrame, first: Blend, coverage: float | None) -> Predictions:
        """Predict the rows, leaving to `first` those that this blend does not take."""
        taken = self.familiarity.recognises(table) == self.takes_familiar
        if taken.all():
            return self.blend.predict(table, coverage)
        others = first.predict(table[~taken] if taken.any() else table, coverage)
        if not taken.any():
            return others
        predicted, scores, kind = Predictions.joined(
            [others, self.blend.predict(table[taken], coverage)]
        )
        places = np.argsort(np.argsort(taken, kind="stable"))
        return Predictions(predicted[places], scores[places], kind)
