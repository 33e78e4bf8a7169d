"""The split that a dataset calls for: the one under which its score is what next rows will get."""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from metaselect.data.dataset import Dataset
from metaselect.evaluation.protocol import SplitMode
from metaselect.evaluation.structure import copies, drift, entities
from metaselect.evaluation.structure.cells import Cells, one_of_each, repeated_share
from metaselect.evaluation.structure.clumps import Neighbours

FEWEST_ROWS = 30  # With fewer, chance could explain any pattern.


class SplitChoice(NamedTuple):
    kind: Literal["random", "copies", "group", "order", "test"]
    column: str | None
    reason: str  # A sentence for the user.


def choose_split(dataset: Dataset, mode: SplitMode = "auto") -> tuple[Dataset, SplitChoice]:
    """The dataset with the `groups` and `order` that its rows show, and the choice that they make.

    A split that the user gave wins. No seed is taken: the choice depends on the data alone.
    """
    if given := _given(dataset):
        return dataset, given
    if mode == "random":
        return dataset, SplitChoice("random", None, "Folds are random, as asked.")
    if dataset.is_temporal or len(dataset.y) < FEWEST_ROWS:
        return dataset, SplitChoice("random", None, "Folds are random.")
    cells, random = Cells.of(dataset.X, dataset.y), np.random.default_rng(0)
    patterns = cells.patterns(np.arange(len(cells.values)))
    # Entities are looked for among distinct rows, or any column of a copied table would name one.
    distinct = one_of_each(patterns, np.arange(len(patterns)))
    neighbours = Neighbours.among(cells, distinct, random) if len(distinct) >= FEWEST_ROWS else None
    groups, choice = _find_groups(cells, patterns, distinct, neighbours, random)
    dataset = replace(dataset, groups=groups, group_column=choice.column)

    rows = np.arange(len(patterns))
    if groups is not None:  # A group's rows share a class and often a time, which is no drift.
        rows = one_of_each(groups, random.permutation(rows))
    if ordered := drift.by_date(cells, rows, random) or drift.by_position(cells, rows, random):
        order, column = ordered
        cause = f"drifts with {column!r}" if column else "runs in the order of the rows"
        also = "" if groups is None else " that are not their copies or near-copies"
        reason = f"Later rows are tested on earlier ones{also}, as the class {cause}."
        dataset = replace(dataset, order=order, order_column=column)
        return dataset, SplitChoice("order", column, reason)
    if choice.kind != "group" and neighbours and (runs := neighbours.runs()) is not None:
        reason = "Runs of rows share a fold, as near-copies follow each other in the file."
        if groups is not None:  # Copies go with one of their kind.
            runs = runs[rows[np.argsort(groups[rows])][groups]]
        return replace(dataset, groups=runs), SplitChoice("group", None, reason)
    return dataset, choice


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


def _find_groups(
    cells: Cells,
    patterns: np.ndarray,
    distinct: np.ndarray,
    neighbours: Neighbours | None,
    random: np.random.Generator,
) -> tuple[np.ndarray | None, SplitChoice]:
    if len(distinct) >= FEWEST_ROWS:
        if named := entities.by_column(cells, distinct, random):
            reason = f"Rows that share {named[1]!r} share a fold, as they seem to be one entity."
            return named[0], SplitChoice("group", named[1], reason)
        groups = entities.by_fixed_attributes(cells, distinct, random)
        if groups is None and neighbours:
            groups = neighbours.clumps(random)
        if groups is not None:
            reason = f"Near-copies share a fold, as {repeated_share(groups):.0%} of rows have one."
            return groups, SplitChoice("group", None, reason)
    if (groups := copies.find(cells, patterns, random)) is not None:
        reason = f"Copies share a fold, as {repeated_share(groups):.0%} of rows have one."
        return groups, SplitChoice("copies", None, reason)
    reason = "Folds are random, as no copies, entities or drift were found."
    return None, SplitChoice("random", None, reason)
