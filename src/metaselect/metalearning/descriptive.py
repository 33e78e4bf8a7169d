"""The measures that describe a dataset, as opposed to those that try a classifier on it."""

import pandas as pd

from metaselect.metafeatures import general, statlog


def descriptive_measures(measures: pd.Index) -> pd.Index:
    """The groups `statlog` and `general`; all of an imported table's own, which have no groups."""
    if statlog.MEASURES.keys() <= set(measures):
        return measures[measures.isin([*statlog.MEASURES, *general.MEASURES])]
    return measures
