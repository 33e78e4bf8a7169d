"""What surrounds a table in a file or worksheet without being part of it."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metaselect.data.formats.layout import Layout
from metaselect.data.spec import DatasetSpec
from metaselect.data.table import Table, unique_names
from metaselect.errors import InputError

_TOTAL = re.compile(r"(grand )?totals?:?", re.IGNORECASE)


class Body(NamedTuple):
    """Everything below the header, as columns of equal length."""

    columns: list[pa.ChunkedArray]
    lines: np.ndarray
    unit: str
    notes: list[str]


def to_table(
    body: Body, layout: Layout, spec: DatasetSpec, source: str, decimal: str | None
) -> Table:
    """Name the columns. Leave out unnamed blank ones, and rows that are not examples."""
    columns, lines, unit, notes = body
    keep = np.arange(len(lines)) < _end_of_rows(columns)
    if not keep.any():
        raise InputError(f"{source} has a header but no rows.")
    header = [cell.strip() for cell in layout.header or [""] * layout.width]
    used = [j for j, column in enumerate(columns) if header[j] or not _is_blank(column)]
    if layout.header is None:
        used += [j for j in range(len(columns)) if f"x{j}" in spec.types]
        columns = columns[: max(used) + 1]
        names, repeated = unique_names(f"x{j}" for j in range(len(columns)))
    else:
        columns, header = [columns[j] for j in used], [header[j] for j in used]
        names, repeated = unique_names(header)
        if (again := _repeats_header(columns, header)).any() and not again.all():
            keep &= ~again
            notes.append(f"Skipped the header where it recurs, first on {unit} {lines[again][0]}.")
    last = int(np.flatnonzero(keep)[-1])
    if last and spec.types.get(names[0]) != "nominal" and _is_total(columns[0], last):
        keep[last] = False
        notes.append(f"Skipped {unit} {lines[last]} as a row of totals.")
    return Table(
        source,
        dict(zip(names, columns, strict=True)),
        lines,
        unit,
        typed=False,
        decimal=decimal,
        has_header=layout.header is not None,
        repeated=repeated,
        notes=(*layout.notes, *notes),
    ).keep(keep)


def _holds(column: pa.ChunkedArray, text: str) -> np.ndarray:
    """Which cells are the text, padding aside."""
    if pa.types.is_floating(column.type):
        return column.is_null().to_numpy() & (not text)
    return pc.equal(pc.utf8_trim_whitespace(column.cast(pa.string())), text).to_numpy()


def _is_blank(column: pa.ChunkedArray) -> bool:
    return pa.types.is_string(column.type) and bool(_holds(column, "").all())


def _end_of_rows(columns: list[pa.ChunkedArray]) -> int:
    """Where the rows of bare delimiters start that a spreadsheet leaves below a table."""
    if not all(_holds(column[-1:], "")[0] for column in columns):
        return len(columns[0])
    return 1 + max(np.flatnonzero(~_holds(column, "")).max(initial=-1) for column in columns)


def _repeats_header(columns: list[pa.ChunkedArray], header: list[str]) -> np.ndarray:
    same = np.full(len(columns[0]), not any(pa.types.is_floating(c.type) for c in columns))
    for column, name in zip(columns, header, strict=True):
        if not same.any():
            break
        same &= _holds(column, name)
    return same


def _is_total(column: pa.ChunkedArray, row: int) -> bool:
    cell = str(column[row].as_py()).strip()
    return bool(_TOTAL.fullmatch(cell)) and _holds(column, cell).sum() == 1
