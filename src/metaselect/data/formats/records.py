"""Split delimited text into records of cells, and recognise comments and remarks."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from metaselect.errors import InputError

Record = tuple[int, list[str]]  # The line that it starts on, and its cells.

DELIMITERS = "\t;|,"  # In order of preference: a comma may be a decimal mark.

_NUMBER = re.compile(r"\s*[<>≤≥]?=?[-+−(]?[$€£]?[-.,]?\d[\d.,'/: -]*([eE][-+]?\d+)?[%$€£)+]?\s*")
_MARKED_REMARK = re.compile(r"\s*([*†©]|\(\d+ rows?\)|[^\W\d][\w ]*:(\s|$))")


def split_records(
    lines: Iterable[str],
    delimiter: str,
    source: str | None = None,
    first_line: int = 1,
    keep_blank: bool = False,
) -> Iterator[Record]:
    """Yield the records in some lines. A space as the delimiter stands for any run of blanks.

    A quote that is left open is refused only if there is a `source` to name, as in a sample it may
    close further on.
    """
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    else:
        padding = re.compile(rf'("(?:[^"]|"")*+")( +(?={re.escape(delimiter)}|$))?')
        lines = (padding.sub(r"\1", line) if '" ' in line else line for line in lines)
    csv.field_size_limit(2**31 - 1)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=bool(source))
    line = first_line
    try:
        for cells in reader:
            if keep_blank or len(cells) > 1 or "".join(cells).strip(" \t\x1a"):
                yield line, cells or [""]
            line = reader.line_num + first_line
    except csv.Error:
        raise InputError(
            f"{source}, line {line}: a cell opens a quote that does not close at the cell's end. "
            'Close it, and write a quote inside a cell as "".'
        ) from None


def find_delimiter(sample: str) -> str:
    """Return the delimiter that splits most lines into the same number of cells."""

    def regularity(delimiter: str) -> float:
        records = split_records(io.StringIO(sample), delimiter)
        widths = Counter(len(cells) for _, cells in records if not is_comment(cells))
        total = widths.total() or 1
        del widths[1]
        return max(widths.values(), default=0) / total

    present = [mark for mark in DELIMITERS if mark in sample] or [","]
    if len(present) == 1 and (" " not in sample or sample.count(present[0]) > sample.count("\n")):
        return present[0]
    scores = {mark: regularity(mark) for mark in present}
    best = max(scores, key=scores.__getitem__)
    return " " if scores[best] < 0.3 and regularity(" ") > 0.5 else best


def is_comment(cells: list[str]) -> bool:
    marks = ("#", "%", "|", "```", "---") if len(cells) == 1 else ("# ", "##")
    return cells[0].startswith(marks)


def looks_numeric(cell: str) -> bool:
    """Return whether a cell loosely resembles a number, a date or a time."""
    return bool(_NUMBER.fullmatch(cell))


def is_remark(cell: str, rows: list[Record], fills_row: bool = False) -> bool:
    """Return whether a first cell reads like a title or a footnote, unlike those of the rows.

    With `fills_row`, the record is padded to the table's width, and length alone is no evidence.
    """

    usual = [cells[0] for _, cells in rows if cells[0] != cell and any(cells[1:])]
    if looks_numeric(cell) or not cell.strip():
        return False
    if _MARKED_REMARK.match(cell):
        return sum(bool(_MARKED_REMARK.match(text)) for text in usual) <= len(usual) / 10
    if not any(usual):
        return False
    if all(map(looks_numeric, filter(None, usual))):
        return len(cell.split()) > 1
    longest = max(len(text.split()) for text in usual)
    return not fills_row and len(cell.split()) > 2 * longest + 1
