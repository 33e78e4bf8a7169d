"""Remove what surrounds a table in a file or worksheet, such as footnotes and totals."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metaselect.data.cells.names import distinct
from metaselect.data.cells.numbers import parse_numbers
from metaselect.data.formats.blocks import Block
from metaselect.data.formats.layout import TableLayout
from metaselect.data.formats.records import is_remark, looks_numeric
from metaselect.data.schema import Schema
from metaselect.data.spec import DatasetSpec
from metaselect.data.table import RawTable, counted, unique_names
from metaselect.errors import InputError

TAIL = 10  # Rows of footnotes and totals that are looked for below a table.

_TOTAL = re.compile(r"((grand )?totals?|sum):?", re.IGNORECASE)


@dataclass(frozen=True)
class TableTrimmer:
    layout: TableLayout
    spec: DatasetSpec
    schema: Schema | None
    source: str
    unit: str
    delimiter: str | None
    decimal: str | None

    def trim(self, block: Block, is_last: bool = True) -> RawTable:
        """Return a block as a table, without its unnamed blank columns and its non-data rows."""
        lines, notes = block.lines, [*self.layout.notes, *block.notes]
        if not len(lines):
            raise self._no_rows()
        header, columns = self._named(block.columns)
        names, repeated = unique_names(header)
        keep = np.ones(len(lines), bool)
        if is_last:
            keep[self._end(columns, names[0], lines, notes) :] = False
        if (
            self.layout.header
            and (again := _repeats_header(columns, header)).any()
            and not again.all()
        ):
            keep &= ~again
            first = f"{self.unit} {lines[again][0]}"
            notes.append(f"Skipped the header where it recurs, first on {first}.")
        if not keep.any():
            raise self._no_rows()
        return RawTable(
            self.source,
            dict(zip(names, columns, strict=True)),
            lines,
            self.unit,
            typed=False,
            decimal=self.decimal,
            delimiter=self.delimiter,
            has_header=self.layout.header is not None,
            subheader=self.layout.subheader,
            repeated=repeated,
            notes=tuple(notes),
        ).keep(keep)

    def _no_rows(self) -> InputError:
        return InputError(f"{self.source} has a header but no rows.")

    def _named(self, columns: list[pa.ChunkedArray]) -> tuple[list[str], list[pa.ChunkedArray]]:
        header = [cell.strip() for cell in self.layout.header or [""] * self.layout.width]
        # In new rows, a column may be blank by chance.
        used = [j for j, c in enumerate(columns) if self.schema or header[j] or not is_blank(c)]
        if self.layout.header is None:
            return [f"x{j}" for j in range(used[-1] + 1)], columns[: used[-1] + 1]
        return [header[j] for j in used], [columns[j] for j in used]

    def _end(
        self, columns: list[pa.ChunkedArray], first: str, lines: np.ndarray, notes: list[str]
    ) -> int:
        """Return where the data ends, and note the empty rows, footnotes and totals below it."""
        # Training shows that a row with nothing in it can be a real one.
        keep_empty = self.schema and all(column.has_gaps for column in self.schema.columns)
        kinds = self.schema.kinds if self.schema else self.spec.types
        end = len(lines)
        for _ in range(TAIL):
            if not keep_empty and (filled := _end_of_filled(columns, end)) < end:
                if not filled and self.schema:
                    break
                empty, start = counted(end - filled, "empty row"), lines[filled]
                notes.append(f"Skipped {empty} below the table, from {self.unit} {start} on.")
                end = filled
            if end < 2:
                break
            label = _text(columns[0], end - 1)
            if _TOTAL.fullmatch(label) and self._is_total_row(columns, end - 1, kinds.get(first)):
                notes.append(f"Skipped {self.unit} {lines[end - 1]} as a row of totals.")
            elif self._is_footnote(columns, end - 1) and kinds.get(first) != "text":
                notes.append(f"Skipped {self.unit} {lines[end - 1]} as a footnote.")
            else:
                break
            end -= 1
        return end

    def _is_footnote(self, columns: list[pa.ChunkedArray], row: int) -> bool:
        alone = len(columns) > 1 and not any(_text(column, row) for column in columns[1:])
        return alone and is_remark(_text(columns[0], row), self.layout.body, fills_row=True)

    def _is_total_row(
        self, columns: list[pa.ChunkedArray], row: int, first_kind: str | None
    ) -> bool:
        """Return whether a row called Total really holds totals, and is not a company's name."""
        above = [cell for line in range(row)[-100:] if (cell := _text(columns[0], line))]
        if above and all(map(looks_numeric, above)) and first_kind != "nominal":
            return True
        filled = [column for column in columns[1:] if _text(column, row)]
        if not all(looks_numeric(_text(column, row)) for column in filled):
            return False
        for column in filled[:TAIL]:
            cells = distinct(column[: row + 1])
            mark = "." if pa.types.is_floating(column.type) else self.decimal or "."
            values = np.nan_to_num(cells.spread(parse_numbers(cells.texts, mark), np.nan))
            if np.count_nonzero(values[:-1]) > 1 and np.isclose(
                values[:-1].sum(), values[-1], 1e-3
            ):
                return True
        return False


def is_blank(column: pa.ChunkedArray) -> bool:
    return pa.types.is_string(column.type) and bool(_equals_text(column, "").all())


def _text(column: pa.ChunkedArray, row: int) -> str:
    cell = column[row].as_py()
    return "" if cell is None else str(cell).strip()


def _equals_text(column: pa.ChunkedArray, text: str) -> np.ndarray:
    """Return a mask of the cells that equal the text, ignoring padding."""
    if pa.types.is_floating(column.type):
        return column.is_null().to_numpy() & (not text)
    return pc.equal(pc.utf8_trim_whitespace(column.cast(pa.string())), text).to_numpy()


def _end_of_filled(columns: list[pa.ChunkedArray], end: int) -> int:
    """Return where the rows of bare delimiters start that a spreadsheet leaves below a table."""
    if not end or any(_text(column, end - 1) for column in columns):
        return end
    return 1 + max(np.flatnonzero(~_equals_text(c[:end], "")).max(initial=-1) for c in columns)


def _repeats_header(columns: list[pa.ChunkedArray], header: list[str]) -> np.ndarray:
    same = np.full(len(columns[0]), not any(pa.types.is_floating(c.type) for c in columns))
    for column, name in zip(columns, header, strict=True):
        if not same.any():
            break
        same &= _equals_text(column, name)
    return same
