"""This module formats tables and numbers, for the page and for LaTeX alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

MISSING = "–"


@dataclass(frozen=True)
class FormattedTable:
    """A formatted table holds the text of each cell, and the values behind it."""

    name: str  # Of its files and its LaTeX label.
    caption: str
    header: list[str]
    numeric: list[bool]
    rows: list[list[tuple[str, bool]]]  # Each cell's text, and whether it is bold.
    values: pd.DataFrame  # Unrounded, for its CSV file, with any columns that are not shown.
    footnotes: Sequence[str] = ()


Format = str | Callable[[Any], str]
Columns = dict[Any, tuple[str, Format]]


def tabulate(
    name: str,
    caption: str,
    frame: pd.DataFrame,
    columns: Columns,
    bold: np.ndarray | None = None,
) -> FormattedTable:
    """Format a table, leaving out its empty columns.

    `columns` gives each column's heading and format, which is "" for text.
    """
    shown = {
        key: spec for key, spec in columns.items() if key in frame and frame[key].notna().any()
    }
    marks = np.zeros(frame.shape, dtype=bool) if bold is None else bold
    cells = [
        zip([show(v, spec) for v in frame[key]], marks[:, frame.columns.get_loc(key)], strict=True)
        for key, (_, spec) in shown.items()
    ]
    return FormattedTable(
        name,
        caption,
        header=[heading for heading, _ in shown.values()],
        numeric=[spec != "" for _, spec in shown.values()],
        rows=[list(row) for row in zip(*cells, strict=True)],
        values=frame,
    )


def show(value: Any, spec: Format = "") -> str:
    """Format a value, with a dash for what is missing and a true minus sign."""
    if pd.isna(value):
        return MISSING
    if callable(spec):
        return spec(value)
    return format(value, "z" + spec).replace("-", "−") if spec else str(value)


def with_error(value: float, error: float, spec: Format = ".4f") -> str | None:
    """Format a value ± its standard error if that is known, or return None without a value."""
    if pd.isna(value):
        return None
    return show(value, spec) + ("" if pd.isna(error) else f" ± {show(error, spec)}")


def intervals(rows: pd.DataFrame, figure: str, spec: str) -> pd.Series:
    """Format the columns `figure_low` and `figure_high` as intervals, where a row has both."""
    bounds = rows.reindex(columns=[f"{figure}_low", f"{figure}_high"]).dropna()
    return pd.Series(
        {i: f"{show(low, spec)} to {show(high, spec)}" for i, low, high in bounds.itertuples()}
    )


def p_value(p: float) -> str:
    """Format a p-value to three decimals."""
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def significant_digits(value: float) -> str:
    """Format a number to three significant digits, never in exponent form."""
    return np.format_float_positional(value, 3, fractional=False, trim="-").replace("-", "−")
