"""Count and describe the values in new rows that the training data did not have."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from metaselect.data.schema import Column, Schema
from metaselect.data.table import counted, quoted


@dataclass(frozen=True)
class Anomalies:
    """This counts one column's values that are unseen, newly missing or far out of range."""

    unseen: int = 0
    newly_missing: int = 0  # In a column that had no gaps in training.
    far: int = 0  # Far outside the training range.
    example: str = ""  # The first of the unseen.

    def __add__(self, other: "Anomalies") -> "Anomalies":
        return Anomalies(
            self.unseen + other.unseen,
            self.newly_missing + other.newly_missing,
            self.far + other.far,
            self.example or other.example,
        )


def count_anomalies(
    schema: Schema, numbers: np.ndarray, others: Mapping[int, pd.api.extensions.ExtensionArray]
) -> dict[str, Anomalies]:
    """Return the counts for each column that has unexpected values.

    `numbers` has a row for each column that is not among `others`.
    """
    numeric = [column for j, column in enumerate(schema.columns) if j not in others]
    low, high = np.array([column.plausible for column in numeric]).reshape(-1, 2).T[:, :, None]
    far = ((numbers < low) | (numbers > high)).sum(axis=1).tolist()
    gaps = np.isnan(numbers).sum(axis=1).tolist()
    found = {
        column.name: Anomalies(newly_missing=absent * (column.has_gaps is False), far=beyond)
        for column, absent, beyond in zip(numeric, gaps, far, strict=True)
        if absent or beyond
    }
    for j, values in others.items():
        column = schema.columns[j]
        gap_count = np.count_nonzero(values.isna()) if column.has_gaps is False else 0
        found[column.name] = Anomalies(newly_missing=int(gap_count))
        if column.levels is not None and len(values.categories) > (known := len(column.levels)):
            unseen = values.codes[values.codes >= known]
            example = values.categories[unseen[0]]
            found[column.name] = replace(found[column.name], unseen=len(unseen), example=example)
    return {name: counts for name, counts in found.items() if counts != Anomalies()}


def describe_anomalies(schema: Schema, found: Mapping[str, Anomalies], rows: int) -> list[str]:
    """Return a sentence about each affected column."""
    return [_sentence(c, found[c.name], rows) for c in schema.columns if c.name in found]


def _sentence(column: Column, found: Anomalies, rows: int) -> str:
    parts = []
    if found.unseen:
        parts.append(f"{found.unseen:,} unseen in training (such as {quoted(found.example)})")
    if found.newly_missing:
        taken = f", and read as {column.gap_level!r}" if column.gap_level else ""
        parts.append(f"{found.newly_missing:,} missing, where training had no gaps{taken}")
    if found.far:
        low, high = (_shown(column, bound or 0) for bound in (column.low, column.high))
        parts.append(f"{found.far:,} far outside the training range of {low} to {high}")
    return f"Column {column.name!r}, of {counted(rows, 'value')}: {'; '.join(parts)}."


def _shown(column: Column, value: float) -> str:
    return str(np.datetime64(int(value // 1), "D")) if column.kind == "date" else f"{value:.6g}"
