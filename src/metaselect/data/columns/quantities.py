"""Decide whether the target holds classes or quantities, and read it if it holds quantities."""

import numpy as np
import pandas as pd
import pyarrow as pa

from metaselect.data.cells.numbers import parse_numbers
from metaselect.data.columns.attributes import AttributeReader
from metaselect.data.columns.labels import are_too_many
from metaselect.data.table import listed
from metaselect.errors import InputError

MAX_PLAIN_CLASSES = 10  # Distinct numbers that are plainly classes.
MIN_SCALE_POINTS = 4  # Fewer distinct numbers are taken as classes without a note.


def read_quantities(
    reader: AttributeReader, name: str, labels: pd.Categorical, subject: str
) -> tuple[np.ndarray | None, list[str]]:
    """Return the target's numbers, or None if it holds classes, and notes on that choice.

    The numbers are read as an attribute's are, so NaN stands for gaps and infinities. `labels` is
    the same column read as names, and `subject` names it in messages.
    """
    spec = reader.spec
    is_nominal = spec.types.get(name, reader.table.declared.get(name)) == "nominal"
    if spec.task == "classification" or (is_nominal and not spec.task):
        return None, []
    names, rows = labels.categories.tolist(), int(np.sum(~labels.isna()))
    if not spec.task:
        numbers = _as_numbers(names) if len(names) >= MIN_SCALE_POINTS else np.empty(0)
        if not (_is_continuous(numbers, rows) or are_too_many(len(names), rows)):
            note = (
                f"Each of the target's {len(numbers)} numbers is taken as a class. If they are "
                "quantities, such as ratings or counts, give `task` as regression."
            )
            return None, [note] if len(numbers) else []
    table = reader.read([name], {name: "numeric" if _are_numbers(names) else None})
    column = table[name]
    if column.dtype.kind == "f" and not table.attrs.get("dates"):
        note = (
            f"The target has {column.nunique():,} different numbers, so the task is regression. "
            "If they are classes, give `task` as classification."
        )
        return column.to_numpy(), [*([] if spec.task else [note]), *reader.notes()]
    if not (spec.task and names):
        return None, []
    raise InputError(
        f"{subject} holds {'dates' if table.attrs else 'text'}, such as {listed(names, 3)}, but "
        "regression needs numbers. Name another column with `target`, or give `task` as "
        "classification."
    )


def check_quantities(y: np.ndarray, subject: str) -> None:
    """Refuse a numeric target that has nothing to learn."""
    if not len(y):
        raise InputError(f"{subject} has no finite number. Name another column with `target`.")
    if y.min() == y.max():
        raise InputError(
            f"{subject} has the single value {y[0]:g}, so there is nothing to predict. Name "
            "another column with `target`."
        )


def _as_numbers(names: list[str]) -> np.ndarray:
    """Return the names as numbers if nearly all are numbers, and otherwise an empty array."""
    texts = pa.array(names, pa.string())
    numbers = np.fmin(parse_numbers(texts, "."), parse_numbers(texts, ","))
    return numbers[np.isfinite(numbers) & (np.isnan(numbers).sum() <= 0.1 * len(names))]


def _are_numbers(names: list[str]) -> bool:
    """Return whether the names are numbers, so that a word among them is a mistake."""
    return len(_as_numbers(names[:: len(names) // 1000 + 1])) > 0


def _is_continuous(numbers: np.ndarray, rows: int) -> bool:
    count = len(numbers)
    if (numbers % 1).any():
        return count > min(MAX_PLAIN_CLASSES, max(3, rows / 2))
    if count <= 3 * MAX_PLAIN_CLASSES:
        return count > max(MAX_PLAIN_CLASSES, rows / 2)
    # So many whole numbers are codes only if they count up from 0 or 1, with several rows each.
    return not (numbers.min() in (0, 1) and numbers.max() < 1.1 * count and rows >= 5 * count)
