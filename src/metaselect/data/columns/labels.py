"""Read and check the class column, and the costs of misclassification."""

import numpy as np
import pandas as pd
import pyarrow as pa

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

MAX_PLAIN_CLASSES = 10  # Distinct numbers that are plainly classes.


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


def check_classes(labels: pd.Categorical, subject: str, declared: bool) -> list[str]:
    """Refuse labels that cannot be classes, and return notes on unusual ones.

    `subject` names the column in messages.
    """
    classes, rows = labels.categories.tolist(), len(labels)
    fix = "Name the class column with `target`"
    if not classes:
        raise InputError(f"{subject} is empty. {fix}.")
    if len(classes) == 1:
        raise InputError(
            f"{subject} has the single value {listed(classes)}. {fix}, or add other classes."
        )
    numbers = np.empty(0) if declared or len(classes) < 4 else _as_numbers(classes)
    if _is_continuous(numbers, rows):
        raise InputError(
            f"{subject} looks continuous, with {len(classes):,} different numbers in {rows:,} "
            f"rows. {fix}, or cut it into ranges. If they are classes, say nominal under `types`."
        )
    if len(classes) > max(10, 0.9 * rows):
        raise InputError(f"{subject} differs in nearly every row, like an identifier. {fix}.")
    if len(classes) > limits.MAX_CLASSES:
        raise InputError(
            f"{subject} has {len(classes):,} classes; the limit is {limits.MAX_CLASSES:,}. "
            f"{fix}, or merge the rare ones."
        )
    notes = _class_notes(classes, np.bincount(labels.codes))
    if len(numbers) > MAX_PLAIN_CLASSES:
        notes.append(f"Each of {len(numbers)} numbers is taken as a class, not as a quantity.")
    return notes


def cost_matrix(costs: dict[str, dict[str, float]], classes: tuple[str, ...]) -> np.ndarray:
    """Return the cost matrix. A mistake that is not listed costs 1, and a correct answer 0."""
    matrix = 1 - np.eye(len(classes))
    for true, row in costs.items():
        for predicted, cost in row.items():
            matrix[tuple(class_position(name, classes, "costs") for name in (true, predicted))] = (
                cost
            )
    return matrix


def _as_numbers(classes: list[str]) -> np.ndarray:
    """Return the classes as numbers if nearly all are numbers, and otherwise an empty array."""
    texts = pa.array(classes)
    numbers = np.fmin(parse_numbers(texts, "."), parse_numbers(texts, ","))
    return numbers[np.isfinite(numbers) & (np.isnan(numbers).mean() <= 0.1)]


def _is_continuous(numbers: np.ndarray, rows: int) -> bool:
    count = len(numbers)
    if (numbers % 1).any():
        return count > min(MAX_PLAIN_CLASSES, max(3, rows / 2))
    if count <= 3 * MAX_PLAIN_CLASSES:
        return count > max(MAX_PLAIN_CLASSES, rows / 2)
    # So many whole numbers are codes only if they count up from 0 or 1, with several rows each.
    return not (numbers.min() in (0, 1) and numbers.max() < 1.1 * count and rows >= 5 * count)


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
