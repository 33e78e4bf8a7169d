"""Select the measures that describe a dataset, as opposed to those that run a classifier on it."""

import pandas as pd

from metaselect.metafeatures import general, statlog


def descriptive_measures(measures: pd.Index) -> pd.Index:
    """Return the `statlog` and `general` measures, or all the measures of an imported table."""
    if statlog.MEASURES.keys() <= set(measures):
        return measures[
            measures.isin([*statlog.MEASURES, *general.MEASURES, *general.REGRESSION_MEASURES])
        ]
    return measures
