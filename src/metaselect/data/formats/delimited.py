"""Read CSV, TSV and UCI `.data` files, and the rows of a worksheet."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import TextIO

from metaselect.data import limits
from metaselect.data.cells.numbers import decimal_mark
from metaselect.data.formats.bare_na import quotes_all_text
from metaselect.data.formats.blocks import Block, BlockReader, joined
from metaselect.data.formats.grid import FEW_TEXTS, GAPS, NUMBERS, Hints
from metaselect.data.formats.layout import TableLayout, find_layout
from metaselect.data.formats.margins import TAIL, TableTrimmer
from metaselect.data.formats.records import Record, find_delimiter, split_records
from metaselect.data.schema import Schema
from metaselect.data.spec import DatasetSpec
from metaselect.data.table import RawTable, name_key, unique_names
from metaselect.errors import InputError

SAMPLE_LINES = 300
MIN_SAMPLE_LINES = 10
SAMPLE_SIZE = 50_000  # Characters.
SAMPLE_CELLS = 5_000

_POINT_GROUPED = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


class StoredNumber(str):
    """This marks a cell that a worksheet holds as a number, so its point is a decimal point."""


def read_delimited(
    stream: TextIO, source: str, spec: DatasetSpec, uci: bool, schema: Schema | None, whole: bool
) -> Iterator[RawTable]:
    sample = _head(stream, spec.skip_rows or 0)
    delimiter = spec.delimiter or _delimiter(sample, schema)
    if delimiter != " ":
        limits.check_shape(source, 1, sample.count(delimiter) // (sample.count("\n") + 1))
    records = list(split_records(io.StringIO(sample), delimiter))
    layout = find_layout(records, spec, source, uci, schema)
    decimal = spec.decimal or _decimal_mark(layout)
    if delimiter == ";" and decimal is None and not schema:
        _refuse_unclear_points(layout, source)
    # New rows stay text, since the schema decides what they mean.
    hints = {} if schema else _type_hints(layout, spec, decimal or ".")
    blank_is_row = schema is not None and layout.width == 1
    # In new rows NA is missing already, unless it is also a class.
    may_be_class = spec.missing is None and (schema is None or "NA" in schema.target.classes)
    from_header = "\n".join(sample.split("\n")[max(layout.first_line - 2, 0) :])
    bare_na_is_gap = may_be_class and quotes_all_text(from_header)
    reader = BlockReader(
        layout, hints, decimal or ".", source, "line", blank_is_row, bare_na_is_gap
    )
    trimmer = TableTrimmer(layout, spec, schema, source, "line", delimiter, decimal)
    if whole:
        yield trimmer.trim(
            _read_all_blocks(reader, lambda reader: reader.from_text(stream, delimiter))
        )
    else:
        yield from _in_parts(reader.from_text(stream, delimiter), trimmer)


def read_records(
    records: list[Record], spec: DatasetSpec, source: str, schema: Schema | None
) -> RawTable:
    """Return a table from rows that are already split into cells."""
    sample = records[: SAMPLE_LINES + (spec.skip_rows or 0)]
    layout = find_layout(sample, spec, source, False, schema)
    hints = _stored_numbers(records, layout) if schema else _type_hints(layout, spec, ".")
    reader = BlockReader(layout, hints, ".", source, "row")
    trimmer = TableTrimmer(
        layout, spec, schema, source, "row", None, spec.decimal or _decimal_mark(layout)
    )
    return trimmer.trim(_read_all_blocks(reader, lambda reader: reader.from_records(records)))


def _head(stream: TextIO, skipped: int) -> str:
    lines, size = [], 0
    for count, line in enumerate(islice(stream, skipped + SAMPLE_LINES), -skipped):
        lines.append(line)
        size += len(line)
        if size > SAMPLE_SIZE and count >= MIN_SAMPLE_LINES:
            break
    return "".join(lines)


def _delimiter(sample: str, schema: Schema | None) -> str:
    if schema and len(schema.columns) == 1:
        # A single column's cells must stay whole, though they hold commas or spaces.
        first, name = name_key(sample.partition("\n")[0].strip(' "')), name_key(schema.names[0])
        marks = {"\t", ";", "|", schema.source.delimiter or ","}
        if first == name or not (name in first or marks.intersection(sample)):
            return "\t"
    return find_delimiter(sample)


def _read_all_blocks(reader: BlockReader, read: Callable[[BlockReader], Iterable[Block]]) -> Block:
    """Read all the rows, and refuse them as soon as they pass a size limit."""
    blocks: list[Block] = []
    rows = 0
    for block in read(reader):
        if blocks and any(
            a.type != b.type for a, b in zip(block.columns, blocks[0].columns, strict=False)
        ):
            # A column of numbers has a word, so their spelling may matter after all.
            cautious = {j: hint for j, hint in reader.hints.items() if hint != NUMBERS}
            return _read_all_blocks(replace(reader, hints=cautious), read)
        blocks.append(block)
        limits.check_shape(reader.source, rows := rows + len(block.lines), reader.layout.width)
    return joined(blocks)


def _in_parts(blocks: Iterable[Block], trimmer: TableTrimmer) -> Iterator[RawTable]:
    """Yield a table per block. The last one is long enough to include any footnotes and totals."""
    held: list[Block] = []
    for block in blocks:
        if held and (len(block.lines) > TAIL or len(held) > TAIL):
            yield trimmer.trim(joined(held), is_last=False)
            held = []
        held.append(block)
    yield trimmer.trim(joined(held))


def _stored_numbers(records: list[Record], layout: TableLayout) -> Hints:
    rows = (cells for line, cells in records if line >= layout.first_line)
    return {
        j: NUMBERS
        for j, cells in enumerate(islice(zip(*rows, strict=True), layout.width))
        if any(cells) and all(isinstance(cell, StoredNumber) or not cell for cell in cells)
    }


def _decimal_mark(layout: TableLayout) -> str | None:
    cells = islice((cell for _, row in layout.body for cell in row), SAMPLE_CELLS)
    return decimal_mark({cell.strip() for cell in cells if "." in cell or "," in cell})


def _refuse_unclear_points(layout: TableLayout, source: str) -> None:
    """Refuse a number such as 1.234, since with semicolons a point often separates thousands."""
    for line, cells in layout.body:
        for cell in filter(_POINT_GROUPED.fullmatch, cells):
            raise InputError(
                f"{source}, line {line}: {cell!r} could have a decimal point or a thousands "
                "separator. Give `decimal` as '.' or ','."
            )


def _type_hints(layout: TableLayout, spec: DatasetSpec, decimal: str) -> Hints:
    """Return type hints for the columns that start with bare numbers or with repeated texts."""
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
