"""This module reads and writes CSV tables in which users' names stay text in a spreadsheet."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from metaselect.base.files import write_text

# A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
_FORMULA = re.compile(r"[\t\r\n]*[=+\-@]")
# There is nothing to run in bare signs, or in a number such as -1e-3, -1.234,5, -$5 or +5%.
_INERT = re.compile(r"[=+\-@/<>?\s]+|[+-][$€£¥]?[.,]?\d[\d.,' \xa0]*([eE][+-]?\d+)? ?[%$€£¥]?")
# Stored tables are read back, so there an apostrophe of the name's own is escaped too.
_ESCAPED = re.compile(r"'*[=+\-@\t\r]")
_PLAIN_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")
_NAME_COLUMNS = ("dataset", "algorithm", "family", "meta_learner")


def to_csv(table: pd.DataFrame, header: bool = True) -> str:
    """Return CSV text without the index, altering only cells that a spreadsheet would run."""
    return _as_csv(_map_text(table, _guard), header)


def write_csv(table: pd.DataFrame, path: Path) -> Path:
    """Write the table atomically, without its index, so that `read_csv` can restore it."""
    return write_text(path, _as_csv(_map_text(table, _escape)))


def read_csv(path: Path) -> pd.DataFrame:
    """Return a table as `write_csv` was given it. A dataset called `NA` or `007` keeps its name."""
    table = pd.read_csv(
        path,
        dtype=dict.fromkeys(_NAME_COLUMNS, str),
        keep_default_na=False,
        na_values=[""],
    )
    return _map_text(table, _unescape).copy()


def _as_csv(table: pd.DataFrame, header: bool = True) -> str:
    names = [_cells(pd.Series([name])) for name in table]
    return (_lines(names) if header else "") + _lines([_cells(each) for _, each in table.items()])


def _cells(column: pd.Series) -> pa.Array:
    """Return the cells that pandas would write, which takes it several times as long."""
    if column.dtype != np.float64:
        texts = pa.array(column.astype("str").fillna("")).cast(pa.string())
        quoted = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
        return pc.if_else(pc.match_substring_regex(texts, r'[",\r\n]'), quoted, texts)
    numbers = column.to_numpy()
    # Arrow has other habits than Python for whole numbers and for exponents.
    is_odd = (np.abs(numbers) < 1e-4) | (np.abs(numbers) > 1e9) | (np.floor(numbers) == numbers)
    odd = pa.array(map(repr, numbers[is_odd].tolist()), pa.string())
    texts = pa.array(numbers, mask=is_odd | np.isnan(numbers)).cast(pa.string())
    return pc.replace_with_mask(texts, is_odd, odd).fill_null("")


def _lines(columns: list[pa.Array]) -> str:
    lines = pc.binary_join_element_wise(*columns, ",").to_pylist() if columns else []
    return "".join((line or '""') + "\n" for line in lines)  # A reader skips an empty line.


def _guard(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) and not _INERT.fullmatch(cell) else cell


def _escape(cell: str) -> str:
    return f"'{cell}" if _ESCAPED.match(cell) and not _PLAIN_NUMBER.fullmatch(cell) else cell


def _unescape(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _ESCAPED.match(cell) else cell


def _map_text(table: pd.DataFrame, change: Callable[[str], str]) -> pd.DataFrame:
    def on_text(cell: Any) -> Any:
        return change(cell) if isinstance(cell, str) else cell

    changed = table.copy()
    for column, cells in table.select_dtypes(exclude=["number", "bool"]).items():
        # Few texts change and many repeat, so a look at each distinct one mostly saves the work.
        is_text = isinstance(cells.dtype, pd.StringDtype)
        if not is_text or any(change(cell) != cell for cell in cells.dropna().unique().tolist()):
            changed[column] = cells.map(on_text)
    return changed.rename(columns=on_text)
