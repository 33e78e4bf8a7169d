"""Read and check the class column, and the costs of misclassification."""

import numpy as np
import pandas as pd

from metaselect.data import limits
from metaselect.data.cells import missing
from metaselect.data.cells.meanings import Vocabulary
from metaselect.data.cells.names import (
    Distinct,
    spelt_as,
    to_categorical,
    without_zero_fraction,
)
from metaselect.data.cells.numbers import parse_numbers
from metaselect.data.columns.attributes import given_spellings
from metaselect.data.spec import DatasetSpec
from metaselect.data.table import RawTable, listed
from metaselect.errors import InputError, did_you_mean


def read_labels(table: RawTable, name: str, spec: DatasetSpec) -> pd.Categorical:
    """Return a column as names. NA is a name too, unless all the other values are numbers."""
    cells = table.cells(name)
    absent = spelt_as(cells.texts, given_spellings(spec))
    if table.is_verbatim(name):
        return to_categorical(cells, absent & (spec.missing is not None))
    if spec.missing is None:
        absent = spelt_as(cells.texts, missing.IN_NAMES)
        others = parse_numbers(cells.texts.filter(~absent), table.decimal or ".")
        if len(others) < 2 or np.isnan(others).any():
            absent = spelt_as(cells.texts, missing.BLANK)
    return to_categorical(Distinct(without_zero_fraction(cells.texts), cells.codes), absent)


def check_classes(labels: pd.Categorical, subject: str) -> list[str]:
    """Refuse labels that cannot be classes, and return notes on unusual ones.

    `subject` names the column in messages.
    """
    classes, rows = labels.categories.tolist(), len(labels)
    fix = "Name another column with `target`"
    if not classes:
        raise InputError(f"{subject} is empty. {fix}.")
    if len(classes) == 1:
        raise InputError(
            f"{subject} has the single value {listed(classes)}. {fix}, or add other values."
        )
    if len(classes) > _most_classes(rows):
        raise InputError(f"{subject} differs in nearly every row, like an identifier. {fix}.")
    if len(classes) > limits.MAX_CLASSES:
        raise InputError(
            f"{subject} has {len(classes):,} classes; the limit is {limits.MAX_CLASSES:,}. "
            f"{fix}, or merge the rare ones."
        )
    return _class_notes(classes, np.bincount(labels.codes))


def are_too_many(classes: int, rows: int) -> bool:
    """Return whether so many different values are refused as classes."""
    return classes > min(_most_classes(rows), limits.MAX_CLASSES)


def _most_classes(rows: int) -> float:
    return max(10, 0.9 * rows)


def cost_matrix(costs: dict[str, dict[str, float]], classes: tuple[str, ...]) -> np.ndarray:
    """Return the cost matrix. A mistake that is not listed costs 1, and a correct answer 0."""
    matrix = 1 - np.eye(len(classes))
    for true, row in costs.items():
        for predicted, cost in row.items():
            matrix[tuple(class_position(name, classes, "costs") for name in (true, predicted))] = (
                cost
            )
    return matrix


def _class_notes(classes: list[str], sizes: np.ndarray) -> list[str]:
    folded = pd.Index(classes).str.casefold()
    found = {
        "Classes with a single row, which is always misclassified when tested: {}.": sizes == 1,
        "Classes that differ only in case are kept apart: {}.": folded.duplicated(keep=False),
        "{} is kept as a class. List it under `missing` if it is none.": folded.isin(
            missing.IN_NAMES
        ),
    }
    return [
        note.format(listed(name for name, odd in zip(classes, mask, strict=True) if odd))
        for note, mask in found.items()
        if mask.any()
    ]


def class_position(name: str, classes: tuple[str, ...], key: str) -> int:
    """Return the position of the class that the user named under `key`."""
    if (position := int(Vocabulary(classes).find([name])[0])) >= 0:
        return position
    hint = did_you_mean(name, classes) or f" The classes are {listed(classes, 12)}."
    raise InputError(f"`{key}` names {name!r}, which is not a class.{hint}")
