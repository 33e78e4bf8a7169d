"""CSV, TSV and UCI `.data` files, and the rows of a worksheet."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from types import SimpleNamespace

import numpy as np

from metaselect.data import limits
from metaselect.data.cells.numbers import decimal_mark
from metaselect.data.formats.grid import (
    FEW_TEXTS,
    GAPS,
    NUMBERS,
    Hints,
    can_read,
    count_lines,
    filled_lines,
    read_grid,
    read_rows,
)
from metaselect.data.formats.layout import (
    Layout,
    Record,
    find_delimiter,
    find_layout,
    is_comment,
    looks_numeric,
    split_records,
)
from metaselect.data.formats.margins import Body, to_table
from metaselect.data.formats.text import Bytes, decode, with_line_feeds
from metaselect.data.spec import DatasetSpec
from metaselect.data.table import Table, counted, unique_names
from metaselect.errors import InputError

SAMPLE_LINES = 300
MIN_SAMPLE_LINES = 10
SAMPLE_BYTES = 50_000
SAMPLE_CELLS = 5_000

_POINT_GROUPED = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


def read_delimited(data: Bytes, source: str, spec: DatasetSpec, uci: bool) -> Table:
    if spec.encoding or not can_read(data):
        data = decode(data, source, spec.encoding).encode()
    sample = _head(data, spec.skip_rows or 0)
    delimiter = spec.delimiter or find_delimiter(sample, spec)
    if delimiter != " ":
        limits.check_shape(source, 1, sample.count(delimiter) // (sample.count("\n") + 1))
    layout = find_layout(list(split_records(sample, delimiter, source, False)), spec, source, uci)
    decimal = spec.decimal or _decimal_mark(layout)
    if delimiter == ";" and decimal is None:
        _refuse_unclear_points(layout, source)
    mark = decimal or "."
    hints = _hints(layout, spec, mark)
    body = _read_regular(data, delimiter, layout, hints, mark, source)
    if body is None:
        records = split_records(with_line_feeds(str(data, "utf-8")), delimiter, source)
        body = _read_irregular(records, layout, hints, mark, source, "line")
    return to_table(body, layout, spec, source, decimal)


def read_records(records: list[Record], spec: DatasetSpec, source: str) -> Table:
    """The same for rows that are already split into cells."""
    layout = find_layout(records[: SAMPLE_LINES + (spec.skip_rows or 0)], spec, source, uci=False)
    # A spreadsheet's own numbers come with a point, whatever it shows.
    body = _read_irregular(records, layout, _hints(layout, spec, "."), ".", source, "row")
    return to_table(body, layout, spec, source, spec.decimal or _decimal_mark(layout))


def _head(data: Bytes, skipped: int) -> str:
    end = 0
    for count in range(-skipped, SAMPLE_LINES):
        end = data.find(b"\n", end) + 1 or len(data)
        if end == len(data) or (end > SAMPLE_BYTES and count >= MIN_SAMPLE_LINES):
            break
    return with_line_feeds(data[:end].decode())


def _decimal_mark(layout: Layout) -> str | None:
    cells = islice((cell for _, row in layout.body for cell in row), SAMPLE_CELLS)
    return decimal_mark({cell.strip() for cell in cells if "." in cell or "," in cell})


def _refuse_unclear_points(layout: Layout, source: str) -> None:
    """Where semicolons part cells, a point usually parts thousands."""
    for line, cells in layout.body:
        for cell in filter(_POINT_GROUPED.fullmatch, cells):
            raise InputError(
                f"{source}, line {line}: {cell!r} could have a decimal point or a thousands "
                "separator. Give `decimal` as '.' or ','."
            )


def _hints(layout: Layout, spec: DatasetSpec, decimal: str) -> Hints:
    """Which columns start with bare numbers, and which with texts that repeat."""
    names, _ = unique_names(layout.header or [f"x{j}" for j in range(layout.width)])
    first = layout.body[: SAMPLE_CELLS // layout.width + 2]
    rows = [cells for _, cells in first if len(cells) == layout.width]
    columns = [set(cells) - GAPS for cells in zip(*rows, strict=True)]
    # Spelling matters in a class, which may be the last column, and in any other name.
    spelt = {spec.target, spec.group, spec.series or "series"}
    spelt |= {name for name, kind in spec.types.items() if kind == "nominal"}
    spelt |= set(
        [names[j] for j, c in enumerate(columns) if c and names[j] not in spec.ignore][-1:]
    )
    number = rf"[ \t]*[-+]?(\d*[{decimal}]\d+|\d+)([eE][-+]?\d+)? *"
    all_numbers = re.compile(rf"{number}(\n{number})*+", re.ASCII).fullmatch
    hints = {}
    for j, cells in enumerate(columns):
        if names[j] not in spelt and all_numbers("\n".join(cells)):
            hints[j] = NUMBERS
        elif 0 < len(cells) < len(rows) / 2:
            hints[j] = FEW_TEXTS
    return hints


def _read_regular(
    data: Bytes, delimiter: str, layout: Layout, hints: Hints, decimal: str, source: str
) -> Body | None:
    """The quick way, for text in which every line of the body is empty or a full row."""
    start = 0
    for _ in range(layout.first_line - 1):
        start = data.find(b"\n", start) + 1
    body = memoryview(data)[start:]
    limits.check_shape(source, count := count_lines(body), layout.width)
    if delimiter == " " or not layout.body:
        return None
    if b"\r" in data[:start].replace(b"\r\n", b"") or (layout.first_line > 1 and not start):
        return None
    # Arrow takes a quote for one only at the very start of a cell.
    padded_quote = re.compile(rb' "(?<=[ \n%b] ")' % re.escape(delimiter).encode())
    if data.find(b'"', start) >= 0 and padded_quote.search(data):
        return None
    columns = read_grid(body, layout.width, hints, delimiter=delimiter, decimal=decimal)
    if columns is None:
        return None
    lines = np.arange(count) if len(columns[0]) == count else filled_lines(body)
    # Fewer rows than lines mean that a cell holds a line break, or a stray quote.
    return (
        Body(columns, lines + layout.first_line, "line", [])
        if len(columns[0]) == len(lines)
        else None
    )


def _read_irregular(
    records: Iterable[Record],
    layout: Layout,
    hints: Hints,
    decimal: str,
    source: str,
    unit: str,
) -> Body:
    """Rewrite the body as nothing but full rows, and read that."""
    lines: list[int] = []
    notes: list[str] = []

    def rows() -> Iterator[str]:
        as_text = csv.writer(SimpleNamespace(write=str)).writerow
        for line, cells in _full_rows(records, layout, source, unit, notes):
            lines.append(line)
            yield as_text(cells)
        if not lines:
            raise InputError(f"{source} has a header but no rows.")

    columns = read_rows(rows(), layout.width, hints, decimal)
    return Body(columns, np.array(lines), unit, notes)


def _full_rows(
    records: Iterable[Record], layout: Layout, source: str, unit: str, notes: list[str]
) -> Iterator[Record]:
    width = layout.width
    footnote: Record | None = None  # It is a mistake after all if a full row follows.
    previous = layout.first_line
    for line, cells in records:
        if line < layout.first_line:
            continue
        if len(cells) > width and not "".join(cells[width:]).strip():
            cells = cells[:width]
        if len(cells) == width and not footnote:
            previous = line
            yield line, cells
        elif is_comment(cells) or not "".join(cells).strip():
            continue
        elif _could_be_footnote(cells, width, set_apart=line > previous + 1):
            footnote = footnote or (line, cells)
        else:
            line, cells = footnote or (line, cells)
            raise InputError(
                f"{source}, {unit} {line} has {counted(len(cells), 'cell')} where the table has "
                f"{width}. Complete the row, or quote the cell that holds a delimiter."
            )
    if footnote:
        notes.append(f"Skipped the text from {unit} {footnote[0]} on as a footnote.")


def _could_be_footnote(cells: list[str], width: int, set_apart: bool) -> bool:
    if len(cells) >= width or looks_numeric(cells[0]):
        return False
    return " " in cells[0].strip() if len(cells) == 1 and not set_apart else set_apart
