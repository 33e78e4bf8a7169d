"""The measures that describe a dataset, as opposed to those that try a classifier on it."""

import pandas as pd

from metaselect.metafeatures import general, statlog
from metaselect.metalearning.landmarks import find_landmarks
from metaselect.metalearning.table import MetaTable


def descriptive_measures(table: MetaTable) -> pd.Index:
    """The groups `statlog` and `general`; in a table with other measures, all but its landmarks."""
    measures = table.features.columns
    if statlog.MEASURES.keys() <= set(measures):
        return measures[measures.isin([*statlog.MEASURES, *general.MEASURES])]
    return measures.drop(find_landmarks(table))
