"""Measure a dataset's meta-features from Python."""

from collections.abc import Sequence
from typing import Any

from metaselect.data.dataset import Dataset
from metaselect.errors import InputError
from metaselect.metafeatures.extract import GroupResult, extract
from metaselect.metafeatures.groups import choose_groups


class Description(dict[str, float | None]):
    """This dict maps each measure to its value, or to None where it is undefined.

    Attributes
    ----------
    reasons : dict of str to str
        Why each None is undefined.
    notes : list of str
        What was sampled.
    seconds : dict of str to float
        Each group's time.
    groups : dict of str to GroupResult
        All of these, group by group.
    """

    def __init__(self, groups: dict[str, GroupResult]) -> None:
        results = groups.values()
        super().__init__(item for result in results for item in result.values.items())
        self.reasons = {name: why for result in results for name, why in result.reasons.items()}
        self.notes = list(dict.fromkeys(note for result in results for note in result.notes))
        self.seconds = {group: result.seconds for group, result in groups.items()}
        self.groups = groups


def describe(
    X: Any,
    y: Any,
    groups: str | Sequence[str] | None = None,
    seed: int = 0,
    task: str | None = None,
) -> Description:
    """Return the meta-features of a dataset, as a flat dict of name to number or None.

    Parameters
    ----------
    X : DataFrame or array of shape (n_examples, n_attributes)
        Text and categorical columns are nominal; NaN and None are missing.
    y : array of shape (n_examples,)
        The classes or numbers.
    groups : list of str, optional
        Any of statlog, general, statistical, information, complexity, neighbourhood, landmarking
        and model; all by default. One string may list them, with commas.
    seed : int
        Decides samples, folds and ties.
    task : {"classification", "regression"}, optional
        Overrules what `y` suggests.
    """
    from metaselect.data.load import from_memory

    return describe_dataset(from_memory(X, y, task=task), groups, seed)


def describe_dataset(
    dataset: Dataset, groups: str | Sequence[str] | None = None, seed: int = 0
) -> Description:
    """Return a dataset's meta-features. Time series are described by the table of their events."""
    if seed < 0:
        raise InputError(f"The seed is {seed}. Give a whole number of 0 or more.")
    if dataset.is_temporal:
        from metaselect.temporal.features import as_table

        dataset = as_table(dataset, seed)
    return Description(extract(dataset, choose_groups(groups), seed))
