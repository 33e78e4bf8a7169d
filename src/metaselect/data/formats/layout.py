"""Find the titles, the header and the first row of a table among a file's records."""

import re
from collections import Counter
from typing import NamedTuple

from metaselect.data.cells import missing
from metaselect.data.formats.records import Record, is_comment, is_remark, looks_numeric
from metaselect.data.schema import Schema
from metaselect.data.spec import DatasetSpec
from metaselect.data.table import name_key
from metaselect.errors import InputError

MAX_VOTERS = 40  # Columns that decide whether a row is a header.
MAX_HEADER_ROWS = 3

_PLACEHOLDER = re.compile(r"[A-Za-z]{0,6}[ _]?\d+|Unnamed: \d+|")


class TableLayout(NamedTuple):
    header: list[str] | None
    first_line: int  # Below the header.
    body: list[Record]  # The first data rows.
    width: int
    notes: tuple[str, ...]
    subheader: tuple[str, ...] = ()


def find_layout(
    sample: list[Record], spec: DatasetSpec, source: str, uci: bool, schema: Schema | None
) -> TableLayout:
    """Return the layout of a file's first records. A `uci` file is expected to have no header.

    With a `schema`, the header is known by the training columns' names.
    """
    records = [(line, cells) for line, cells in sample if line > (spec.skip_rows or 0)]
    filled = [(line, cells) for line, cells in records if any(map(str.strip, cells))]
    if not filled:
        raise InputError(f"{source} is empty. It needs a row per example.")
    # Of equally common widths, the widest: title rows are narrow.
    widths = Counter(len(cells) for _, cells in filled if not is_comment(cells))
    width = max(widths, key=lambda width: (widths[width], width), default=len(filled[0][1]))
    start = 0 if spec.skip_rows is not None else _count_titles(filled, width)
    named = spec.header
    if schema and named is not False:
        position = _find_names(filled[: start + 2], schema)
        start = start if position is None else position
        named = named or position is not None or not _could_be_row(filled[start][1], schema)
    first = filled[start][1]
    rows = [cells for _, cells in filled[start + 1 :] if len(cells) == width]
    if _has_row_names(first, rows):
        first = ["", *first]
    if not (_is_header(first, rows, spec, uci) if named is None else named):
        return _without_header(records, filled[start][0], width, guessed=named is None)

    notes = [f"Skipped the text above line {filled[start][0]} as a title."] if start else []
    subheader: list[str] = []
    last, *below = filled[start:]
    for row in range(MAX_HEADER_ROWS - 1):
        if not _continues_header(below, width, schema):
            break
        last, *below = below
        if not row and not schema and _second_has_names(first, last[1], spec):
            first = last[1]
            notes.append(f"The header has two rows; the second, line {last[0]}, names the columns.")
        else:
            subheader += last[1]
            notes.append(f"Skipped line {last[0]} as a further row of the header.")
    if not _filled(first[width:]):
        first = first[:width]
    first[0] = first[0].removeprefix("# ")  # As NumPy writes a header.
    first_line = last[0] + 1 + sum(cell.count("\n") for cell in last[1])
    body = [record for record in records if record[0] >= first_line]
    return TableLayout(first, first_line, body, len(first), tuple(notes), tuple(subheader))


def _without_header(
    records: list[Record], first_full: int, width: int, guessed: bool
) -> TableLayout:
    """Return the layout of a table without a header.

    Sparse rows above the first full one count as data, unless they are titles.
    """

    def is_title(cells: list[str]) -> bool:
        if len(cells) == width:
            return _filled(cells) == 1 and is_remark(cells[0], records, fills_row=True)
        return _filled(cells) == 1 or is_comment(cells) or is_remark(cells[0], records)

    titles = [line for line, cells in records if line < first_full and is_title(cells)]
    below = [line for line, cells in records if line > max(titles, default=0) and _filled(cells)]
    first_line = below[0] if titles else records[0][0]
    notes = [f"Skipped the text above line {first_line} as a title."] if titles else []
    if guessed:
        notes.append("The first row is data, so the columns are called x0, x1 and so on.")
    body = [record for record in records if record[0] >= first_line]
    return TableLayout(None, first_line, body, width, tuple(notes))


def _find_names(records: list[Record], schema: Schema) -> int | None:
    """Return the position of the record that names the most training columns, if any does."""
    names = {name_key(name) for name in schema.names}

    def count(cells: list[str]) -> int:
        found = names.intersection(name_key(cell.removeprefix("# ")) for cell in cells)
        return len(found) if found == names else sum(not looks_numeric(name) for name in found)

    counts = [count(cells) for _, cells in records]
    best = counts.index(max(counts))
    # A header that was sorted in among the rows must not make titles of those above it.
    above = records[best - 1][1] if best else []
    is_below_row = _filled(above) > len(names) / 2 and sum(map(looks_numeric, above)) > 1
    return best if counts[best] and not is_below_row else None


def _could_be_row(cells: list[str], schema: Schema) -> bool:
    """Return whether a record holds a number, a known value, or nothing at all."""
    values = [cell.strip() for cell in cells if cell.strip().lower() not in missing.IN_NAMES]
    if not values or any(value[0].isdigit() or looks_numeric(value) for value in values):
        return True
    if not schema.source.has_header and "text" in schema.kinds.values():
        return True
    return any((c.vocabulary.find(values) >= 0).any() for c in schema.columns if c.levels)


def _continues_header(records: list[Record], width: int, schema: Schema | None) -> bool:
    """Return whether the record below a header has words where all later ones have numbers."""
    if len(records) < 2 or len(records[0][1]) != width:
        return False
    second = [cell.strip() for cell in records[0][1]]
    if all(cell.startswith("--") for cell in second):
        return True  # A database's shell underlines the names.
    if schema:
        return set(second) <= {"", *map(str.strip, schema.source.subheader)}
    if any(
        looks_numeric(a) and looks_numeric(b) for a, b in zip(second, records[1][1], strict=False)
    ):
        return False
    votes = _votes(second, [cells for _, cells in records[1:] if len(cells) == width])
    # One word may be a mistake in a row, which is refused later.
    enough = votes["word"] > 1 or (votes["word"] and votes["unseen"] and len(records) > 20)
    return bool(enough) and not votes["number"] + votes["recurs"]


def _second_has_names(first: list[str], second: list[str], spec: DatasetSpec) -> bool:
    """Return whether the second header row has the names, below placeholders or group titles."""
    given = {spec.target, spec.group, spec.order, *spec.ignore, *spec.types}
    upper, lower = ([cell.strip() for cell in row] for row in (first, second))
    if in_either := given.intersection(upper + lower):
        return not in_either <= set(upper)
    if len(set(lower)) < len(lower) or _filled(lower) < len(lower) - 1:
        return False
    placeholders = sum(bool(_PLACEHOLDER.fullmatch(cell)) for cell in upper)
    return placeholders > len(upper) / 2 or len(set(upper)) < len(upper)


def _filled(cells: list[str]) -> int:
    return sum(map(bool, map(str.strip, cells)))


def _count_titles(records: list[Record], width: int) -> int:
    """Count the leading rows that fill at most half as many cells as the table's fullest row."""
    fullest = max((_filled(cells) for _, cells in records[:50] if len(cells) == width), default=0)
    for position, (_, cells) in enumerate(records):
        if is_comment(cells) and len(cells) != width:
            continue
        if _filled(cells) > fullest / 2 or (len(cells) == width and looks_numeric(cells[0])):
            return position
    return 0


def _has_row_names(first: list[str], rows: list[list[str]]) -> bool:
    """Return whether the header is one cell short because R gives its row names no heading."""
    return (
        len({row[0] for row in rows}) == len(rows) > 1
        and len(first) == len(rows[0]) - 1
        and any(row[-1].strip() for row in rows)
        and not any(map(looks_numeric, first))
    )


def _is_header(first: list[str], rows: list[list[str]], spec: DatasetSpec, uci: bool) -> bool:
    """Return whether the first row is unlike the others."""
    others = [row for row in rows if row != first]
    first = [cell.strip() for cell in first]
    if len(first) > 2 and all(cell == str(j) for j, cell in enumerate(first)):
        return True  # pandas' default names.
    # Files that were joined repeat their header, which must not vouch for itself.
    if len(others) > 0.8 * len(rows) and not any(map(looks_numeric, first)):
        rows = others
    votes = _votes(first, rows)
    unlike, alike = votes["word"] + votes["unseen"], votes["number"] + votes["recurs"]
    if {*spec.types, spec.target} & set(first) and not votes["recurs"]:
        return True
    if not unlike + alike:
        return not uci and not any(map(looks_numeric, first))
    if uci or (votes["recurs"] > votes["unseen"] and votes["number"] > votes["word"]):
        return unlike > alike
    # Years or wavelengths make a header of numbers, so one word or one new name is enough.
    return bool(votes["word"]) or votes["unseen"] > votes["recurs"]


def _votes(cells: list[str], rows: list[list[str]]) -> Counter[str | None]:
    return Counter(
        _vote(cells[j], [row[j].strip() for row in rows if j < len(row)])
        for j in {*range(len(cells))[:MAX_VOTERS], len(cells) - 1}
    )


def _vote(cell: str, column: list[str]) -> str | None:
    """Return how a column's first cell compares with the rest, or None if it shows nothing."""
    values = [value for value in dict.fromkeys(column) if value.lower() not in missing.IN_NUMBERS]
    if not values or cell.lower() in missing.IN_NUMBERS:
        return None
    if sum(map(looks_numeric, values[:20])) > 0.75 * len(values[:20]):
        return "number" if looks_numeric(cell) or cell in values else "word"
    if len(values) <= len(column) / 2:
        return "recurs" if cell in values else "unseen"
    return None
