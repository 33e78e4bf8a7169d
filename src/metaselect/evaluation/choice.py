"""Choosing the split under which a dataset's score is what its next rows will get.

Benchmarks keep plain folds. Other data is examined for related rows and for drift with a date, and
the order of its rows never changes the choice. Where the data cannot tell what the next rows will
be, the choice carries an `Alternative`.
"""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from metaselect.data.dataset import Dataset
from metaselect.data.series.attributes import as_attributes, constant_channels, levels_and_spreads
from metaselect.evaluation.protocol import SplitMode
from metaselect.evaluation.structure import clumps, copies, drift, entities
from metaselect.evaluation.structure.cells import Cells, Related, one_of_each, repeated_share

FEWEST_ROWS = 30  # With fewer, chance could explain any pattern.
MANY_RELATED = 0.1  # Below this share of every class, related rows hardly change a model.

SplitKind = Literal["random", "copies", "group", "order", "test"]


class Alternative(NamedTuple):
    """The other kind of rows that may come next, and the split that would test on such rows."""

    when: str  # A sentence for the user.
    kind: SplitKind
    column: str | None
    dataset: Dataset  # With the groups and order of that split.
    key: tuple[str, ...] = ()  # The columns by which a row of a known entity is recognised.


class SplitChoice(NamedTuple):
    """The kind of split that was chosen for a dataset, and the reason."""

    kind: SplitKind
    column: str | None
    reason: str  # A sentence for the user.
    caveat: str = ""  # A sentence, where the folds are random and may flatter.
    alternative: Alternative | None = None


class _Groups(NamedTuple):
    codes: np.ndarray  # For each row of the `Cells`.
    key: tuple[str, ...]
    kind: SplitKind
    column: str | None
    members: str  # What the rows of a group are called.
    evidence: str


def choose_split(dataset: Dataset, mode: SplitMode = "auto") -> tuple[Dataset, SplitChoice]:
    """Return the dataset with the `groups` and `order` that it calls for, and the choice made.

    A split that the user gave wins. No seed is taken: the choice depends on the data alone.
    """
    if mode == "order" and dataset.order is None and dataset.splits is None:
        dataset = _in_file_order(dataset)
    if given := _given(dataset):
        return dataset, given
    if mode == "random":
        return dataset, SplitChoice("random", None, "Folds are random, as asked.")
    if not (constant_channels(dataset.X) if dataset.is_temporal else len(dataset.y) >= FEWEST_ROWS):
        return dataset, SplitChoice("random", None, "Folds are random.")
    examined, choice, evidence = _examine(dataset)
    if mode == "auto" and dataset.is_benchmark:
        reason = "Folds are random, as in the literature on this dataset."
        return dataset, SplitChoice("random", None, reason, _caveat(evidence))
    return examined, choice


def _given(dataset: Dataset) -> SplitChoice | None:
    if dataset.splits is not None:
        return SplitChoice("test", None, "The test rows are those that came with the data.")
    if dataset.order is not None:
        by = f" by {dataset.order_column!r}" if dataset.order_column else ""
        also = "" if dataset.groups is None else " of other groups"
        reason = f"Later rows{by} are tested on earlier ones{also}, as asked."
        return SplitChoice("order", dataset.order_column, reason)
    if dataset.groups is not None:
        shared = repr(dataset.group_column) if dataset.group_column else "a group"
        reason = f"Rows that share {shared} share a fold, as asked."
        return SplitChoice("group", dataset.group_column, reason)
    return None


def _examine(plain: Dataset) -> tuple[Dataset, SplitChoice, str]:
    """Return the dataset and the choice, with a clause that says what was found, if anything."""
    attributes = constant_channels(plain.X) if plain.is_temporal else None
    table = plain.X if attributes is None else _describe_series(plain.X, attributes)
    cells, random = Cells.of(table, plain.strata), np.random.default_rng(0)
    dataset, rows, evidence = plain, np.arange(len(plain.y)), ""
    absent = "copies, entities or drift" if attributes is None else "entities"
    choice = SplitChoice("random", None, f"Folds are random, as no {absent} show.")
    patterns = cells.patterns(np.arange(len(cells.values)))
    # Entities are looked for among distinct rows, or any column of a copied table would name one.
    distinct = one_of_each(patterns, rows)
    if groups := _find_groups(cells, patterns, distinct, random, attributes):
        dataset = replace(plain, groups=groups.codes[cells.positions], group_column=groups.column)
        evidence = groups.evidence
        reason = f"{groups.members.capitalize()} share a fold, as {evidence}."
        if groups.column:
            reason = f"Rows that share {groups.column!r} share a fold, as {evidence}."
        choice = SplitChoice(groups.kind, groups.column, reason)
        # A group's rows share a class and often a time, which is no drift.
        rows = one_of_each(groups.codes, rows)

    if date := drift.by_date(cells, rows, random):
        times = plain.X[date].fillna(plain.X[date].min()).to_numpy()
        dataset = replace(dataset, order=times, order_column=date)
        evidence = f"the {plain.target.noun} drifts with {date!r}"
        others = f", but not on {groups.members}" if groups else ""
        reason = f"Later rows are tested on earlier ones{others}, as {evidence}."
        when = f"The next rows come from the same period of {date!r}, and not from a later one."
        unordered = replace(dataset, order=None, order_column=None)
        alternative = Alternative(when, choice.kind, choice.column, unordered)
        choice = SplitChoice("order", date, reason, alternative=alternative)
    elif not plain.is_temporal and drift.runs_in_file(cells, rows, random):
        runs = f"the {plain.target.noun} runs in the order of the rows"
        when = "The rows are in time order as they stand, and the next rows come after them."
        alternative = Alternative(when, "order", None, _in_file_order(dataset))
        choice = choice._replace(caveat=_caveat(runs), alternative=alternative)
        evidence = evidence or runs

    if groups and _are_many(groups.codes, cells.y):
        when = f"The next rows are {groups.members} of these, as often as these are of each other."
        if groups.column:
            when = f"The next rows have values of {groups.column!r} that have been seen before."
        ungrouped = replace(dataset, groups=None, group_column=None)
        alternative = Alternative(when, "order" if date else "random", date, ungrouped, groups.key)
        choice = choice._replace(alternative=alternative)
    elif not (groups or date) and (
        code := entities.by_column(cells, distinct, random, any_code=True)
    ):
        # A code that only predicts, as a shop's does, usually comes again. It need not.
        [column] = code.key
        grouped = replace(plain, groups=code.groups[cells.positions], group_column=column)
        when = f"The next rows have values of {column!r} that have not been seen before."
        choice = choice._replace(alternative=Alternative(when, "group", column, grouped, code.key))
    return dataset, choice, evidence


def _describe_series(X: pd.DataFrame, attributes: list[str]) -> pd.DataFrame:
    """Return the series' attributes, beside numbers that show how alike their other channels are.

    The numbers are ranks, offset by a third so that none is taken for a code.
    """
    summaries = pd.DataFrame(levels_and_spreads(X.drop(columns=attributes)), X.index)
    summaries = (summaries.rank() + 1 / 3).add_prefix("summary of series ")
    return pd.concat([as_attributes(X[attributes]), summaries], axis=1)


def _named(entity: Related) -> _Groups:
    [column] = entity.key
    members = f"rows with the same {column!r}"
    return _Groups(*entity, "group", column, members, f"{column!r} seems to name an entity")


def _find_groups(
    cells: Cells,
    patterns: np.ndarray,
    distinct: np.ndarray,
    random: np.random.Generator,
    attributes: list[str] | None,
) -> _Groups | None:
    """Return the groups of related rows. Time series are related through `attributes` alone."""
    if attributes is not None:
        named = entities.by_column(cells, distinct, random) or entities.by_class(cells, attributes)
        return _named(named) if named else None
    if len(distinct) >= FEWEST_ROWS:
        if named := entities.by_column(cells, distinct, random):
            return _named(named)
        near = entities.by_fixed_attributes(cells, distinct, random)
        if near := near or clumps.find(cells, distinct, random):
            evidence = f"{repeated_share(near.groups):.0%} of the rows have a near-copy"
            return _Groups(*near, "group", None, "near-copies", evidence)
    if equal := copies.find(cells, patterns, random):
        evidence = f"{repeated_share(equal.groups):.0%} of the rows have a copy"
        return _Groups(*equal, "copies", None, "copies", evidence)
    return None


def _are_many(groups: np.ndarray, y: np.ndarray) -> bool:
    """Return whether many rows of some class share a group. A handful of rows is never many."""
    related = np.bincount(y, np.bincount(groups)[groups] > 1)
    return bool((related >= np.maximum(MANY_RELATED * np.bincount(y), FEWEST_ROWS / 2)).any())


def _in_file_order(dataset: Dataset) -> Dataset:
    return replace(dataset, order=np.arange(len(dataset.y), dtype=np.float64))


def _caveat(evidence: str) -> str:
    return evidence and f"Random folds may flatter, as {evidence}."
