"""Read the rows below a header, one block at a time."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from types import SimpleNamespace
from typing import NamedTuple, TextIO

import numpy as np
import pyarrow as pa

from metaselect.data.formats.bare_na import mark_bare_na
from metaselect.data.formats.grid import Hints, count_lines, filled_lines, read_grid, read_rows
from metaselect.data.formats.layout import TableLayout
from metaselect.data.formats.records import (
    Record,
    is_comment,
    is_remark,
    looks_numeric,
    split_records,
)
from metaselect.data.table import counted
from metaselect.errors import InputError

BLOCK = 1 << 22  # Characters.


class Block(NamedTuple):
    """A block holds consecutive rows, as columns of equal length."""

    columns: list[pa.ChunkedArray]
    lines: np.ndarray
    notes: list[str]


def joined(blocks: Sequence[Block]) -> Block:
    if len(blocks) == 1:
        return blocks[0]
    columns = [
        pa.chunked_array([chunk for part in parts for chunk in part.chunks], parts[0].type)
        for parts in zip(*(block.columns for block in blocks if block.columns), strict=True)
    ]
    lines = np.concatenate([np.empty(0, int), *(block.lines for block in blocks)])
    notes = [note for block in blocks for note in block.notes]
    return Block(columns, lines, notes)


@dataclass(frozen=True)
class BlockReader:
    layout: TableLayout
    hints: Hints
    decimal: str
    source: str
    unit: str = "line"
    blank_is_row: bool = False  # In a single column, an empty line is a missing value.
    bare_na_is_gap: bool = False  # Even in the class column, where NA is otherwise a name.

    @property
    def size(self) -> int:
        return max(BLOCK, self.layout.width << 12)

    def from_text(self, stream: TextIO, delimiter: str) -> Iterator[Block]:
        stream.seek(0)
        line = self.layout.first_line
        for _ in range(line - 1):
            stream.readline()
        texts = iter(lambda: stream.read(self.size) + stream.readline(), "")
        if self.bare_na_is_gap:
            texts = mark_bare_na(texts, delimiter)
        for text in texts:
            count = count_lines(data := text.encode())
            if (block := self._parse_regular(data, delimiter, line, count)) is None:
                rest = chain.from_iterable(map(io.StringIO, chain([text], texts)))
                records = split_records(rest, delimiter, self.source, line, self.blank_is_row)
                yield from self.from_records(records)
                return
            yield block
            line += count

    def from_records(self, records: Iterable[Record]) -> Iterator[Block]:
        """Yield blocks by rewriting the records as plain full rows. This is the slow path."""
        as_text = csv.writer(SimpleNamespace(write=str)).writerow
        rows: list[str] = []
        lines: list[int] = []
        notes: list[str] = []
        size = 0

        def block() -> Block:
            columns = read_rows(rows, self.layout.width, self.hints, self.decimal)
            return Block(columns, np.array(lines), notes.copy())

        for line, cells in self._full_rows(records, notes):
            if size > self.size:
                yield block()
                rows, lines, size = [], [], 0
            rows.append(as_text(cells))
            lines.append(line)
            size += len(rows[-1])
        yield block() if rows else Block([], np.empty(0, int), notes)

    def _parse_regular(self, data: bytes, delimiter: str, line: int, count: int) -> Block | None:
        """Parse text in which every line is empty or a full row. Return None for other text."""
        if delimiter == " ":
            return None
        if b'"' in data:
            # Arrow takes a quote for one only at the very start of a cell.
            padded = re.search(rb' "(?<=[ \n%b] ")' % re.escape(delimiter).encode(), data)
            is_open = data.count(b'"', data.rstrip().rfind(b"\n") + 1) % 2
            if padded or is_open or data.startswith(b' "'):
                return None
        width, hints = self.layout.width, self.hints
        columns = read_grid(data, width, hints, delimiter=delimiter, decimal=self.decimal)
        if columns is None:
            return None
        rows = len(columns[0])
        lines = np.arange(count) if rows == count or self.blank_is_row else filled_lines(data)
        # Fewer rows than lines mean that a cell holds a line break, or a stray quote.
        return Block(columns, lines + line, []) if rows == len(lines) else None

    def _full_rows(self, records: Iterable[Record], notes: list[str]) -> Iterator[Record]:
        width, unit = self.layout.width, self.unit
        footnote: Record | None = None  # It is a mistake after all if a full row follows.
        previous, commented = self.layout.first_line, False
        for line, cells in records:
            if line < self.layout.first_line:
                continue
            if len(cells) > width and not "".join(cells[width:]).strip():
                cells = cells[:width]
            if len(cells) == width and not footnote:
                previous = line
                yield line, cells
            elif not "".join(cells).strip():
                continue
            elif is_comment(cells):
                if not commented:
                    notes.append(f"Skipped comments, the first on {unit} {line}.")
                commented = True
            elif len(cells) < width and self._is_footnote(cells, line > previous + 1):
                footnote = footnote or (line, cells)
            else:
                line, cells = footnote or (line, cells)
                raise InputError(
                    f"{self.source}, {unit} {line} has {counted(len(cells), 'cell')} where the "
                    f"table has {width}. Complete the row, or quote the cell that holds a "
                    "delimiter."
                )
        if footnote:
            notes.append(f"Skipped the text from {unit} {footnote[0]} on as a footnote.")

    def _is_footnote(self, cells: list[str], set_apart: bool) -> bool:
        """Return whether a short record is a remark, and not a row that was cut short."""
        if set_apart and len(cells) == 1 and len(cells[0].split()) > 1:
            return not looks_numeric(cells[0])
        return (set_apart or len(cells) == 1) and is_remark(cells[0], self.layout.body)
