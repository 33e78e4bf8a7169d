"""Read and check the weights of rows, which come from a column or from an ARFF file's braces."""

import numpy as np
import pandas as pd

from metaselect.data.columns.attributes import AttributeReader
from metaselect.data.table import RawTable, counted
from metaselect.errors import InputError


def given_weights(reader: AttributeReader) -> np.ndarray | None:
    """Return the numbers in the weight column, or else the source's own weights, unchecked."""
    table, name = reader.table, reader.spec.weight
    if name is None:
        return table.weights
    column = reader.read([name], {name: "numeric"})
    if name in column.attrs.get("dates", ()):
        raise InputError(f"{table.source}: the weight {name!r} holds dates. It needs numbers.")
    return column[name].to_numpy()


def checked_weights(
    weights: np.ndarray, table: RawTable, name: str | None, needed: np.ndarray | bool = True
) -> np.ndarray:
    """Refuse a negative or missing weight in a `needed` row. Any other row gets the weight 1."""
    weights = np.where(needed, weights, 1.0)
    if (wrong := ~np.isfinite(weights) | (weights < 0)).any():
        row = int(wrong.argmax())
        fault = f"{weights[row]:g}" if weights[row] < 0 else "missing, or not a finite number"
        raise InputError(
            f"{table.source}, {table.place(row)}: {_subject(name)} is {fault}. Give a positive "
            "number, or 0 to leave the row out."
        )
    return weights


def series_weights(
    weights: np.ndarray, table: RawTable, name: str | None, series: pd.Categorical
) -> np.ndarray:
    """Return for each frame the weight of its series, which any one of its rows may give."""
    first = pd.Series(weights).groupby(series.codes).transform("first").to_numpy()
    if (changed := (weights != first) & ~np.isnan(weights) & (series.codes >= 0)).any():
        row = int(changed.argmax())
        raise InputError(
            f"{table.source}, {table.place(row)}: {_subject(name)} is {weights[row]:g}, but an "
            f"earlier row of the same series has {first[row]:g}. Give each series one weight."
        )
    return first


def require_weight(weights: np.ndarray, source: str) -> None:
    """Refuse rows of which none would be left."""
    if not weights.any():
        raise InputError(f"{source}: every weight is zero, so no row is left. Check the weights.")


def weightless_notes(count: int) -> list[str]:
    """Return the note on the rows that were left out for their weight, if there were any."""
    return [f"Left out {counted(count, 'row')} of weight 0."] if count else []


def weighting_notes(weights: np.ndarray | None, table: RawTable, name: str | None) -> list[str]:
    """Return a note if the source's own weights are used, or are overruled by a column."""
    if table.weights is None or unequal(weights if name is None else table.weights) is None:
        return []
    if name is None:
        return ["Rows are weighted by the numbers in braces that follow them."]
    return [f"Rows are weighted by {name!r}, and not by the numbers in braces that follow them."]


def unequal(weights: np.ndarray | None) -> np.ndarray | None:
    """Return the weights, or None if they are all the same and so have no effect."""
    return weights if weights is not None and np.ptp(weights) else None


def joined_weights(parts: list[np.ndarray | None], sizes: list[int]) -> np.ndarray | None:
    """Join the weights of training and test rows. A part that has none gets the other's mean."""
    if not (given := [part for part in parts if part is not None]):
        return None
    filled = [
        np.full(size, given[0].mean()) if part is None else part
        for part, size in zip(parts, sizes, strict=True)
    ]
    return unequal(np.concatenate(filled))


def _subject(name: str | None) -> str:
    return "the weight" if name is None else f"the weight {name!r}"
