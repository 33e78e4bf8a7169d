"""CSV, TSV and UCI `.data` files."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metaselect.data import limits
from metaselect.data.cells.numbers import decimal_mark
from metaselect.data.formats.grid import read_grid
from metaselect.data.formats.layout import (
    Layout,
    Record,
    find_delimiter,
    find_layout,
    is_comment,
    split_records,
)
from metaselect.data.spec import DatasetSpec
from metaselect.data.table import Table, counted, unique_names
from metaselect.errors import InputError

SAMPLE_LINES = 500
SAMPLE_CHARACTERS = 100_000
MIN_SAMPLE_LINES = 20

_TOTAL = re.compile(r"(grand )?totals?:?|sum|average|mean", re.IGNORECASE)


def read_delimited(text: str, source: str, spec: DatasetSpec, uci: bool) -> Table:
    sample = _head(text)
    delimiter = spec.delimiter or find_delimiter(sample)
    limits.check_shape(source, 1, sample.count(delimiter) // (sample.count("\n") + 1))
    layout = find_layout(list(split_records(sample, delimiter, source, False)), spec, source, uci)
    decimal = spec.decimal or _decimal_mark(layout)
    numeric = _plainly_numeric(layout, spec, decimal or ".")
    grid = _read_regular(text, delimiter, layout, numeric, decimal or ".", source)
    if grid is None:
        records = split_records(text, delimiter, source, strict=delimiter != "\t")
        grid = _read_irregular(records, layout, numeric, decimal or ".", source, "line")
    return _table(*grid, layout, decimal, source, "line")


def read_records(records: list[Record], spec: DatasetSpec, source: str, notes: list[str]) -> Table:
    """The same for rows that are already split into cells, as a spreadsheet's are."""
    layout = find_layout(records[:SAMPLE_LINES], spec, source, uci=False)
    layout = layout._replace(notes=(*notes, *layout.notes))
    # A spreadsheet's own numbers come with a point, whatever it shows.
    grid = _read_irregular(records, layout, _plainly_numeric(layout, spec, "."), ".", source, "row")
    return _table(*grid, layout, spec.decimal or _decimal_mark(layout), source, "row")


Grid = tuple[list[pa.ChunkedArray], np.ndarray, list[str]]  # Columns, line numbers and notes.


def _head(text: str) -> str:
    end = 0
    for count, match in enumerate(islice(re.finditer(r"\n+|\Z", text), SAMPLE_LINES)):
        end = match.end()
        if end > SAMPLE_CHARACTERS and count >= MIN_SAMPLE_LINES:
            break
    return text[:end]


def _decimal_mark(layout: Layout) -> str | None:
    cells = (cell.strip() for _, row in layout.body for cell in row)
    return decimal_mark(pa.array(islice(cells, 20_000), pa.string()))


def _plainly_numeric(layout: Layout, spec: DatasetSpec, decimal: str) -> set[int]:
    """Attributes that start with bare numbers. Converting them while parsing saves a pass."""
    names, _ = unique_names(layout.header or [f"x{j}" for j in range(layout.width)])
    as_text = {spec.target, spec.group, spec.series or "series"}
    as_text |= {name for name, kind in spec.types.items() if kind != "numeric"}
    rows = [cells for _, cells in layout.body[:MIN_SAMPLE_LINES] if len(cells) == layout.width]
    plain = re.compile(rf"[-+\d{decimal}e ?NA]*\d[-+\d{decimal}e ?NA]*").fullmatch
    used = [j for j, cells in enumerate(zip(*rows, strict=True)) if any(cells)]
    columns = list(zip(*rows, strict=True))
    # The last column may be the class, whose spelling matters.
    return {
        j
        for j in used[:-1]
        if names[j] not in as_text and plain("".join(columns[j])) and _is_float(columns[j], decimal)
    }


def _is_float(cells: tuple[str, ...], decimal: str) -> bool:
    try:
        [float(cell.replace(decimal, ".")) for cell in cells if cell not in ("", "?", "NA")]
    except ValueError:
        return False
    return True


def _read_regular(
    text: str, delimiter: str, layout: Layout, numeric: set[int], decimal: str, source: str
) -> Grid | None:
    """The quick way, for text in which every line of the body is a full row."""
    if delimiter == " " or not layout.body:
        return None
    if '"' in text and (f'{delimiter} "' in text or '\n "' in text or '  "' in text):
        return None
    first_line, start, end = layout.body[0][0], 0, len(text)
    data = text.encode()
    for _ in range(first_line - 1):
        start = data.index(b"\n", start) + 1
    end = len(data)
    while data[end - 1] == ord("\n"):
        end -= 1
    rows = data.count(b"\n", start, end) + 1
    limits.check_shape(source, rows, layout.width)
    body = memoryview(data)[start : end + 1]
    columns = read_grid(body, layout.width, numeric, delimiter=delimiter, decimal=decimal)
    if columns is None or len(columns[0]) != rows:
        return None
    return columns, np.arange(first_line, first_line + rows), []


def _read_irregular(
    records: Iterable[Record],
    layout: Layout,
    numeric: set[int],
    decimal: str,
    source: str,
    unit: str,
) -> Grid:
    """Rewrite the body with a full row on every line, and read that."""
    tidy, lines, notes = io.StringIO(), [], []
    writer = csv.writer(tidy, lineterminator="\n")
    for line, cells in _full_rows(records, layout, source, unit, notes):
        writer.writerow(cells)
        lines.append(line)
    limits.check_shape(source, len(lines), layout.width)
    if not lines:
        raise InputError(f"{source} has a header but no rows.")
    columns = read_grid(
        tidy.getvalue().encode(), layout.width, numeric, decimal=decimal, breaks=True
    )
    assert columns is not None
    return columns, np.array(lines), notes


def _full_rows(
    records: Iterable[Record], layout: Layout, source: str, unit: str, notes: list[str]
) -> Iterator[Record]:
    width, start = layout.width, layout.body[0][0] if layout.body else float("inf")
    short: list[Record] = []  # A footnote if no full row follows, and a mistake if one does.
    previous = start
    for line, cells in records:
        if line < start:
            continue
        if len(cells) > width and not "".join(cells[width:]).strip():
            cells = cells[:width]
        if len(cells) == width and not short:
            previous = line
            yield line, cells
        elif is_comment(cells) or not "".join(cells).strip():
            continue
        elif len(cells) < width and (short or line > previous + 1 or _is_prose(cells)):
            short.append((line, cells))
        else:
            line, cells = short[0] if short else (line, cells)
            raise InputError(
                f"{source}, {unit} {line} has {counted(len(cells), 'cell')} where the table has "
                f"{width}. Complete the row, or quote the cell that holds a delimiter."
            )
    if short:
        notes.append(f"Skipped the text from {unit} {short[0][0]} on as a footnote.")


def _is_prose(cells: list[str]) -> bool:
    return len(cells) == 1 and (" " in cells[0].strip() or cells[0] == "\x1a")


def _table(
    columns: list[pa.ChunkedArray],
    lines: np.ndarray,
    notes: list[str],
    layout: Layout,
    decimal: str | None,
    source: str,
    unit: str,
) -> Table:
    """Name the columns, and leave out the margins and the rows that are not examples."""
    header = [cell.strip() for cell in layout.header or [""] * layout.width]
    used = [j for j, column in enumerate(columns) if header[j] or not _is_blank(column)]
    if layout.header is None:
        names, repeated = unique_names(f"x{j}" for j in range(used[-1] - used[0] + 1))
        used = list(range(used[0], used[-1] + 1))
    else:
        names, repeated = unique_names(header[j] for j in used)
    columns = [columns[j] for j in used]
    keep = np.ones(len(lines), bool)
    keep[_end_of_rows(columns) :] = False
    if layout.header and (repeats := _repeats(columns, [header[j] for j in used])).any():
        keep &= ~repeats
        notes.append(
            f"Skipped the header where it is repeated, first on {unit} {lines[repeats][0]}."
        )
    if not keep.any():
        raise InputError(f"{source} has a header but no rows.")
    last = int(np.flatnonzero(keep)[-1])
    if _is_total(columns[0], last):
        keep[last] = False
        notes.append(f"Skipped {unit} {lines[last]} as a row of totals.")
    return Table(
        source,
        dict(zip(names, columns, strict=True)),
        lines,
        unit,
        decimal=decimal,
        has_header=layout.header is not None,
        repeated=repeated,
        notes=(*layout.notes, *notes),
    ).keep(keep)


def _blanks(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_floating(column.type):
        return column.is_null()
    return pc.equal(pc.utf8_trim_whitespace(column), "")


def _is_blank(column: pa.ChunkedArray) -> bool:
    return pa.types.is_string(column.type) and pc.all(_blanks(column)).as_py()


def _end_of_rows(columns: list[pa.ChunkedArray]) -> int:
    """Where the rows of bare delimiters start that a spreadsheet leaves below a table."""
    end = 0
    for column in reversed(columns):
        if end == len(column) or not _blanks(column[-1:])[0].as_py():
            return len(column)
        end = max(end, np.flatnonzero(~_blanks(column).to_numpy()).max(initial=-1) + 1)
    return end


def _repeats(columns: list[pa.ChunkedArray], header: list[str]) -> np.ndarray:
    same = np.full(len(columns[0]), len(columns) > 1)
    for column, name in zip(columns, header, strict=True):
        if pa.types.is_floating(column.type) or not same.any():
            return np.zeros_like(same)
        same &= pc.equal(pc.utf8_trim_whitespace(column), name).to_numpy()
    return same


def _is_total(column: pa.ChunkedArray, row: int) -> bool:
    cell = column[row].as_py()
    return (
        isinstance(cell, str)
        and bool(_TOTAL.fullmatch(cell.strip()))
        and pc.index(column, cell).as_py() == row
    )
