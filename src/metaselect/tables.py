"""The CSV tables that metaselect writes, in which users' names stay text in a spreadsheet."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from metaselect.base.files import write_text

# A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")
_NAME_COLUMNS = ("dataset", "algorithm", "family", "meta_learner")


def to_csv(table: pd.DataFrame, header: bool = True) -> str:
    """The table as CSV text, without its index."""
    return _map_text(table, _escape).to_csv(header=header, index=False, lineterminator="\n")


def write_csv(table: pd.DataFrame, path: Path) -> Path:
    """Write the table atomically, without its index."""
    return write_text(path, to_csv(table))


def read_csv(path: Path) -> pd.DataFrame:
    """A table as `write_csv` was given it. A dataset called `NA` or `007` keeps its name."""
    table = pd.read_csv(
        path,
        dtype=dict.fromkeys(_NAME_COLUMNS, str),
        keep_default_na=False,
        na_values=[""],
    )
    return _map_text(table, _unescape).copy()


def _escape(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def _unescape(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _map_text(table: pd.DataFrame, change: Callable[[str], str]) -> pd.DataFrame:
    def on_text(cell: Any) -> Any:
        return change(cell) if isinstance(cell, str) else cell

    changed = table.copy()
    for column in table.select_dtypes(exclude=["number", "bool"]):
        changed[column] = table[column].map(on_text)
    return changed.rename(columns=on_text)
