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
MAX_VOTERS = 200  # Columns that decide whether the first row is a header.

_NUMBER = re.compile(r"[-+−(]?[$€£]?[-.,]?\d[\d.,'/: -]*([eE][-+]?\d+)?[%$€£)]?")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


class Layout(NamedTuple):
    header: list[str] | None
    body: list[Record]  # The first data rows.
    width: int
    notes: tuple[str, ...]


def split_records(text: str, delimiter: str, source: str, strict: bool = True) -> Iterator[Record]:
    """The records of delimited text, without blank lines. A space stands for any run of blanks."""
    lines: Iterable[str] = (match[0] for match in _LINE.finditer(text))
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    elif '" ' in text:
        padding = re.compile(rf'" +(?={re.escape(delimiter)}|$)')
        lines = (padding.sub('"', line) for line in lines)
    csv.field_size_limit(2**31 - 1)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            if len(cells) > 1 or "".join(cells).strip():
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"{source}, line {line}: a cell opens a quote that does not close at the cell's end. "
            'Close it, and write a quote inside a cell as "".'
        ) from None


def find_delimiter(sample: str) -> str:
    """The delimiter that splits most lines into the same number of cells."""

    def regularity(delimiter: str) -> float:
        records = split_records(sample, delimiter, "", strict=False)
        widths = Counter(len(cells) for _, cells in records if not is_comment(cells))
        total = widths.total() or 1
        del widths[1]
        return max(widths.values(), default=0) / total

    scores = {mark: regularity(mark) if mark in sample else 0 for mark in DELIMITERS}
    best = max(scores, key=scores.__getitem__)
    return " " if scores[best] < 0.3 and regularity(" ") > max(scores[best], 0.5) else best


def find_layout(sample: list[Record], spec: DatasetSpec, source: str, uci: bool) -> Layout:
    """The layout that a file's first records show. A `uci` file is expected to have no header."""
    records = [(line, cells) for line, cells in sample if line > (spec.skip_rows or 0)]
    filled = [record for record in records if _filled(record[1])]
    if not filled:
        raise InputError(f"{source} is empty. It needs a row per example.")
    # Of equally common widths, the widest: title rows are narrow.
    widths = Counter(len(cells) for _, cells in filled if not is_comment(cells))
    width = max(widths, key=lambda width: (widths[width], width), default=len(filled[0][1]))
    start = 0 if spec.skip_rows is not None else _count_titles(filled, width)
    notes = [f"Skipped the text above line {filled[start][0]} as a title."] * (start > 0)
    line, first = filled[start]
    body = [record for record in records if record[0] > line]
    rows = [cells for _, cells in body if len(cells) == width]
    if len(first) == width - 1 and len({row[0] for row in rows}) == len(rows) > 1:
        if any(row[-1].strip() for row in rows):
            first = ["", *first]  # R leaves its row names without a heading.
    if spec.header if spec.header is not None else _is_header(first, rows, spec, uci):
        if not any(_filled(row[len(first) :]) for row in rows):
            width = len(first)
        elif not _filled(first[width:]) and len(first) >= width:
            first = first[:width]
        return Layout(first, body, len(first), tuple(notes))
    if spec.header is None:
        notes.append("The first row is data, so the columns are called x0, x1 and so on.")
    return Layout(None, [filled[start], *body], width, tuple(notes))


def is_comment(cells: list[str]) -> bool:
    return cells[0].startswith(("# ", "##")) or (len(cells) == 1 and cells[0][:1] in "#%|")


def _filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _count_titles(records: list[Record], width: int) -> int:
    """Leading rows that fill at most half as many cells as the fullest of the table's rows."""
    fullest = max(_filled(cells) for _, cells in records[:50])
    for position, (_, cells) in enumerate(records):
        if is_comment(cells) and len(cells) != width:
            continue
        is_data = len(cells) == width and _NUMBER.fullmatch("".join(cells[:1]).strip())
        if _filled(cells) > fullest / 2 or is_data:
            return position
    return 0


def _is_header(first: list[str], rows: list[list[str]], spec: DatasetSpec, uci: bool) -> bool:
    """Whether the first row is unlike the others."""
    first = [cell.strip() for cell in first]
    if first[-2:] == [str(len(first) - 2), str(len(first) - 1)] and len(first) > 2:
        if first == [str(j) for j in range(len(first))]:
            return True  # pandas' default names.
    voters = sorted({*range(len(first))[:MAX_VOTERS], len(first) - 1})
    words = numbers = recurs = unseen = 0
    for j in voters:
        column = [row[j].strip() for row in rows if j < len(row)]
        column = [cell for cell in column if cell.lower() not in missing.IN_NUMBERS]
        if not column or first[j].lower() in missing.IN_NUMBERS:
            continue
        if sum(1 for cell in column[:20] if _NUMBER.fullmatch(cell)) > len(column[:20]) * 0.75:
            numbers += (is_number := bool(_NUMBER.fullmatch(first[j])))
            words += not is_number and first[j] not in column
        elif len(set(column)) <= len(column) / 2:
            recurs += first[j] in column
            unseen += first[j] not in column
    if {*spec.types, spec.target} & set(first) and not recurs:
        return True
    if uci:
        return words + unseen > numbers + recurs
    if words:
        return True
    return unseen > recurs if numbers or recurs else True
