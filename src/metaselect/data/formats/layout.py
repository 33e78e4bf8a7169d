"""Where a table sits among a file's records: its delimiter, title rows and header."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from metaselect.data.cells import missing
from metaselect.data.spec import DatasetSpec
from metaselect.errors import InputError

Record = tuple[int, list[str]]  # The line that it starts on, and its cells.

DELIMITERS = "\t;|,"  # In order of preference: a comma may be a decimal mark.
MAX_VOTERS = 40  # Columns that decide whether the first row is a header.

_NUMBER = re.compile(r"\s*[-+−(]?[$€£]?[-.,]?\d[\d.,'/: -]*([eE][-+]?\d+)?[%$€£)]?\s*")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


class Layout(NamedTuple):
    header: list[str] | None
    first_line: int  # Below the header.
    body: list[Record]  # The first data rows.
    width: int
    notes: tuple[str, ...]


def split_records(text: str, delimiter: str, source: str, strict: bool = True) -> Iterator[Record]:
    """The records of delimited text, without blank lines. A space stands for any run of blanks."""
    lines: Iterable[str] = (match[0] for match in _LINE.finditer(text))
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    elif '" ' in text:
        padding = re.compile(rf'("(?:[^"]|"")*+")( +(?={re.escape(delimiter)}|$))?')
        lines = (padding.sub(r"\1", line) for line in lines)
    csv.field_size_limit(2**31 - 1)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            if len(cells) > 1 or "".join(cells).strip(" \t\x1a"):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"{source}, line {line}: a cell opens a quote that does not close at the cell's end. "
            'Close it, and write a quote inside a cell as "".'
        ) from None


def find_delimiter(sample: str, spec: DatasetSpec) -> str:
    """The delimiter that splits most lines into the same number of cells."""

    def regularity(delimiter: str) -> float:
        records = split_records(sample, delimiter, "", strict=False)
        widths = Counter(len(cells) for _, cells in records if not is_comment(cells))
        total = widths.total() or 1
        del widths[1]
        return max(widths.values(), default=0) / total

    if sample.partition("\n")[0].strip(' "') in spec.types:
        return "\t"  # A single column, whose cells must stay whole.
    present = [mark for mark in DELIMITERS if mark in sample] or [","]
    if len(present) == 1 and (" " not in sample or sample.count(present[0]) > sample.count("\n")):
        return present[0]
    scores = {mark: regularity(mark) for mark in present}
    best = max(scores, key=scores.__getitem__)
    return " " if scores[best] < 0.3 and regularity(" ") > 0.5 else best


def find_layout(sample: list[Record], spec: DatasetSpec, source: str, uci: bool) -> Layout:
    """The layout that a file's first records show. A `uci` file is expected to have no header."""
    records = [(line, cells) for line, cells in sample if line > (spec.skip_rows or 0)]
    filled = [(line, cells) for line, cells in records if any(map(str.strip, cells))]
    if not filled:
        raise InputError(f"{source} is empty. It needs a row per example.")
    # Of equally common widths, the widest: title rows are narrow.
    widths = Counter(len(cells) for _, cells in filled if not is_comment(cells))
    width = max(widths, key=lambda width: (widths[width], width), default=len(filled[0][1]))
    start = 0 if spec.skip_rows is not None else _count_titles(filled, width)
    line, first = filled[start]
    notes = [f"Skipped the text above line {line} as a title."] if start else []
    body = [record for record in records if record[0] > line]
    rows = [cells for _, cells in body if len(cells) == width]
    if _has_row_names(first, rows):
        first = ["", *first]
    if not (_is_header(first, rows, spec, uci) if spec.header is None else spec.header):
        if spec.header is None:
            notes.append("The first row is data, so the columns are called x0, x1 and so on.")
        return Layout(None, line, [filled[start], *body], width, tuple(notes))
    if not _filled(first[width:]):
        first = first[:width]
    first[0] = first[0].removeprefix("# ")  # As NumPy writes a header.
    return Layout(first, line + 1, body, len(first), tuple(notes))


def is_comment(cells: list[str]) -> bool:
    marks = ("#", "%", "|", "```") if len(cells) == 1 else ("# ", "##")
    return cells[0].startswith(marks)


def looks_numeric(cell: str) -> bool:
    """Loosely: a number, a date or a time."""
    return bool(_NUMBER.fullmatch(cell))


def _filled(cells: list[str]) -> int:
    return sum(map(bool, map(str.strip, cells)))


def _count_titles(records: list[Record], width: int) -> int:
    """Leading rows that fill at most half as many cells as the fullest of the table's rows."""
    fullest = max((_filled(cells) for _, cells in records[:50] if len(cells) == width), default=0)
    for position, (_, cells) in enumerate(records):
        if is_comment(cells) and len(cells) != width:
            continue
        if _filled(cells) > fullest / 2 or (len(cells) == width and looks_numeric(cells[0])):
            return position
    return 0


def _has_row_names(first: list[str], rows: list[list[str]]) -> bool:
    """R writes no heading for its row names, so its header is one cell short."""
    return (
        len({row[0] for row in rows}) == len(rows) > 1
        and len(first) == len(rows[0]) - 1
        and any(row[-1].strip() for row in rows)
        and not any(map(looks_numeric, first))
    )


def _is_header(first: list[str], rows: list[list[str]], spec: DatasetSpec, uci: bool) -> bool:
    """Whether the first row is unlike the others."""
    others = [row for row in rows if row != first]
    first = [cell.strip() for cell in first]
    if len(first) > 2 and all(cell == str(j) for j, cell in enumerate(first)):
        return True  # pandas' default names.
    # Files that were joined repeat their header, which must not vouch for itself.
    if len(others) > 0.8 * len(rows) and not any(map(looks_numeric, first)):
        rows = others
    votes = Counter(
        _vote(first[j], [row[j].strip() for row in rows if j < len(row)])
        for j in {*range(len(first))[:MAX_VOTERS], len(first) - 1}
    )
    unlike, alike = votes["word"] + votes["unseen"], votes["number"] + votes["recurs"]
    if {*spec.types, spec.target} & set(first) and not votes["recurs"]:
        return True
    if not unlike + alike:
        return not uci and not any(map(looks_numeric, first))
    if uci or (votes["recurs"] > votes["unseen"] and votes["number"] > votes["word"]):
        return unlike > alike
    # Years or wavelengths make a header of numbers, so one word or one new name is enough.
    return bool(votes["word"]) or votes["unseen"] > votes["recurs"]


def _vote(cell: str, column: list[str]) -> str | None:
    """How a column's first cell stands to the rest, where that tells anything."""
    values = [value for value in dict.fromkeys(column) if value.lower() not in missing.IN_NUMBERS]
    if not values or cell.lower() in missing.IN_NUMBERS:
        return None
    if sum(map(looks_numeric, values[:20])) > 0.75 * len(values[:20]):
        return "number" if looks_numeric(cell) or cell in values else "word"
    if len(values) <= len(column) / 2:
        return "recurs" if cell in values else "unseen"
    return None
