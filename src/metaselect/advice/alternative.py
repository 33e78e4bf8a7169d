"""Preparing for both kinds of next rows, where the data cannot tell which will come."""

from dataclasses import replace

import numpy as np

from metaselect.data.dataset import Dataset
from metaselect.evaluation.choice import Alternative, SplitChoice
from metaselect.models.blend import Blend
from metaselect.models.familiarity import Familiarity, KnownKeys, KnownPeriod, KnownRegion
from metaselect.models.switch import Switch


def for_expected_rows(dataset: Dataset, choice: SplitChoice) -> Dataset:
    """Leave out a column that was found to name entities, since it says nothing of a new one."""
    if not choice.alternative or choice.alternative.key != (dataset.group_column,):
        return dataset
    attributes = dataset.X.drop(columns=dataset.group_column)
    return replace(dataset, X=attributes) if attributes.shape[1] else dataset


def switch_to(blend: Blend, alternative: Alternative, expected: Dataset) -> Switch:
    """Return the switch that gives `blend` the rows of the alternative kind."""
    other = alternative.dataset
    follows_the_file = other.order is not None and expected.order is None
    return Switch(_familiarity(alternative, expected), blend, not follows_the_file)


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
