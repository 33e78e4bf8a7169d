"""Preparing for both kinds of next rows, where the data cannot tell which will come."""

from dataclasses import replace

import numpy as np

from metaselect.data.dataset import Dataset
from metaselect.evaluation.choice import Alternative, SplitChoice
from metaselect.models.blend import Blend
from metaselect.models.familiarity import Familiarity, KnownKeys, KnownPeriod, KnownRegion
from metaselect.models.switch import Switch
from metaselect.preprocessing.text.ngrams import spelt_columns


def futures_of(dataset: Dataset, choice: SplitChoice) -> list[Dataset]:
    """Return the dataset as it is raced for the expected rows, and for any alternative.

    The race for new entities leaves out the column that names them, which says nothing there,
    unless the names are read as text.
    """
    if (alternative := choice.alternative) is None:
        return [dataset]
    return [
        replace(each, X=each.X.drop(columns=each.group_column))
        if alternative.key == (each.group_column,) and _can_spare_names(each)
        else each
        for each in (dataset, alternative.dataset)
    ]


def _can_spare_names(dataset: Dataset) -> bool:
    X = dataset.X
    return X.shape[1] > 1 and dataset.group_column not in X.columns[spelt_columns(X)]


def switch_to(blend: Blend, alternative: Alternative, expected: Dataset) -> Switch:
    """Return the switch that gives `blend` the rows of the alternative kind."""
    own, other = vars(expected.dependence), vars(alternative.dataset.dependence)
    # The split that keeps fewer related rows apart is the one that tests on familiar rows.
    takes_familiar = any(other[part] is None and own[part] is not None for part in own)
    return Switch(_familiarity(alternative, expected), blend, takes_familiar)


def _familiarity(alternative: Alternative, expected: Dataset) -> Familiarity:
    X, groups = alternative.dataset.X, expected.groups
    if alternative.key:
        return KnownKeys.fit(X, list(alternative.key))
    if groups is not None and alternative.dataset.groups is None:
        rows = np.argsort(groups, kind="stable")
        are_related = groups[rows[:-1]] == groups[rows[1:]]
        return KnownRegion.fit(X, rows[:-1][are_related], rows[1:][are_related])
    if expected.order_column:
        return KnownPeriod(expected.order_column, float(X[expected.order_column].max()))
    rows = np.arange(len(X))
    return KnownRegion.fit(X, rows[:-1], rows[1:])
