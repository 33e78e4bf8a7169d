"""Show a meta-learner only some of the measures."""

from dataclasses import replace
from typing import Self

import pandas as pd

from metaselect.errors import InputError, did_you_mean
from metaselect.metalearning.table import MetaLearner, MetaTable


def narrow(table: MetaTable, names: list[str] | None) -> MetaTable:
    """Return the table with only the named groups and single measures, or with all for None.

    Where the table does not give its groups, a measure called `group.measure` is in that group.
    """
    if names is None:
        return table
    given = table.measure_groups or {}
    groups = {m: given.get(m, m.partition(".")[0]) for m in table.features}
    known = [*dict.fromkeys(groups.values()), *groups]
    for name in names:
        if name not in known:
            raise InputError(
                f"measures: there is no measure or group called {name!r} to learn from."
                f"{did_you_mean(name, known)}"
            )
    kept = [measure for measure, group in groups.items() if measure in names or group in names]
    return replace(table, features=table.features[kept])


class NarrowedLearner:
    """This fits another meta-learner on the named groups and measures alone."""

    def __init__(self, learner: MetaLearner, measures: list[str]) -> None:
        self.learner = learner
        self.measures = measures

    def fit(self, table: MetaTable) -> Self:
        table = narrow(table, self.measures)
        self.columns_ = table.features.columns
        self.learner.fit(table)
        return self

    def predict(self, features: pd.DataFrame) -> pd.DataFrame:
        return self.learner.predict(features[self.columns_])
