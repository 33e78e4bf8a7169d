"""Read ARFF files, including their common irregularities and KEEL's dialect."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from metaselect.data import limits
from metaselect.data.cells.dates import in_century, parse_moments
from metaselect.data.cells.names import distinct
from metaselect.data.cells.zones import with_offsets
from metaselect.data.formats.grid import FEW_TEXTS, NUMBERS, read_rows
from metaselect.data.spec import Kind
from metaselect.data.table import RawTable, counted, quoted, unique_names
from metaselect.errors import InputError

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s*({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE | re.DOTALL)
_DATA = re.compile(r"^[ \t]*@data\b.*\n?", re.IGNORECASE | re.MULTILINE)
_CELL = re.compile(rf"\s*({_QUOTED}|[^,]*)\s*(?:,|$)")
_SPACED_CELL = re.compile(rf"{_QUOTED}|\S+")
_PAIR = re.compile(rf"\s*(\d+)\s+({_QUOTED}|[^,]*)\s*(?:,|$)")
_COMMENT = re.compile(rf"({_QUOTED})|(?:^|\s|(?<=['\"}}]))%.*")
_TIGHT_COMMENT = re.compile(rf"({_QUOTED})|%.+")
_PADDING = re.compile(r"^ +| +$")
_WEIGHT = re.compile(r"(?:,|(?<=\}))\s*\{\s*([\d.e+-]*|\?|nan|[+-]?inf\w*)\s*\}$", re.IGNORECASE)
_SIMPLE_QUOTES = re.compile(
    r"""(?:'[^'"\\,?%{]*'|[^'"\\,%{]*)(?:,(?:'[^'"\\,?%{]*'|[^'"\\,%{]*))*"""
)
_SPECIAL = re.compile(r"""['"%{\t]""")
_KINDS: dict[str, Kind] = {"numeric": "numeric", "nominal": "nominal", "string": "nominal"}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
# By letter, or by a run of letters where that means something else.
_JAVA_DATE = {
    **{"y": "%Y", "yy": "%y", "M": "%m", "MMM": "%b", "MMMM": "%B", "d": "%d", "D": "%j"},
    **{"E": "%a", "EEEE": "%A", "a": "%p", "H": "%H", "k": "%k", "h": "%I", "m": "%M", "s": "%S"},
    **{"S": "%f", "Z": "%z", "X": "%z", "z": "%Z"},
}

# Quotes make a question mark a value and padding a part of one. These marks carry that through CSV.
_LITERAL_MARK = "\x01?"
_LITERAL_SPACE = "\x02"


class Attribute(NamedTuple):
    name: str
    type: str  # numeric, nominal, string or date.
    levels: tuple[str, ...] = ()
    date_format: str = "ISO8601"


def is_arff(opening: str) -> bool:
    return bool(re.match(r"(?i)(?:\s*+%.*+)*+\s*+@(relation|attribute)", opening))


def read_arff(text: str, source: str) -> RawTable:
    marker = _DATA.search(text)
    if marker is None:
        raise InputError(f"{source} has no @data line. It is cut short, or is not ARFF.")
    head = text[: marker.start()].split("\n")
    attributes = list(_attributes(head, source))
    if not attributes:
        raise InputError(f"{source} declares no @attribute before @data.")
    body = text[marker.end() :].split("\n")
    numbered = [
        (n, row)
        for n, line in enumerate(body, len(head) + 1)
        if (row := line.strip()) and row[0] != "%"
    ]
    if not numbered:
        raise InputError(f"{source} has no rows after @data.")
    limits.check_shape(source, len(numbered), len(attributes))
    zeros = [_as_csv(_sparse_default(attribute)) for attribute in attributes]
    # A bare % starts a comment, unless the last value may hold one.
    last = attributes[-1]
    tight = last.type != "string" and "%" not in "".join(last.levels)
    weights = {line: match[1] for line, row in numbered if (match := _weight_of(row))}
    rows = (_csv_row(row, zeros, tight, source, line) + "\n" for line, row in numbered)
    hints = {j: NUMBERS if a.type == "numeric" else FEW_TEXTS for j, a in enumerate(attributes)}
    columns = read_rows(rows, len(attributes), hints)

    names, repeated = unique_names(attribute.name for attribute in attributes)
    declared = {
        name: _KINDS[a.type] for name, a in zip(names, attributes, strict=True) if a.type in _KINDS
    }
    table = RawTable(
        source, {}, np.array([line for line, _ in numbered]), declared=declared, repeated=repeated
    )
    for name, attribute, column in zip(names, attributes, columns, strict=True):
        table.columns[name] = _as_declared(column, attribute, table)
    if weights:
        written = pd.Series([weights.get(line, "1") for line, _ in numbered])
        return replace(table, weights=pd.to_numeric(written, errors="coerce").to_numpy(np.float64))
    return table


def _weight_of(row: str) -> re.Match[str] | None:
    """Find the instance weight, such as {2.5}, that may follow a dense or a sparse row."""
    return _WEIGHT.search(_without_comment(row)) if "}" in row else None


def _attributes(head: list[str], source: str) -> Iterator[Attribute]:
    lines = enumerate((_without_comment(line) for line in head), 1)
    for number, line in lines:
        if not line.lower().startswith("@attribute"):
            continue
        while "{" in line and "}" not in line and (more := next(lines, None)):
            line += more[1]
        match = _ATTRIBUTE.fullmatch(line)
        name, declaration = (_unquoted(match[1]).strip(), match[2]) if match else ("", "")
        word = re.split(r"[\s\[(%]", declaration.lower())[0]
        if declaration.startswith("{") and "}" in declaration:
            cells = _cells(declaration[1 : declaration.rindex("}")].strip())
            yield Attribute(name, "nominal", tuple(_padded(cell) for cell in cells))
        elif word in ("numeric", "real", "integer"):
            yield Attribute(name, "numeric")
        elif word == "string":
            yield Attribute(name, "string")
        elif word == "date":
            yield Attribute(name, "date", date_format=_strftime(declaration[4:]))
        else:
            raise InputError(
                f"{source}, line {number}: cannot read {quoted(line)}. Quote a name that has "
                "spaces; the type is numeric, string, date or {a list of values}."
            )


def _strftime(java: str) -> str:
    def convert(match: re.Match[str]) -> str:
        if match[2] is None:
            return match[1] or "'"
        return _JAVA_DATE.get(match[0][:4]) or _JAVA_DATE.get(match[2], match[0])

    java = _unquoted(_TIGHT_COMMENT.sub(r"\1", java).strip()).strip()
    return re.sub(r"'([^']*)'|([a-zA-Z])\2*", convert, java.replace("%", "%%")) or "ISO8601"


def _sparse_default(attribute: Attribute) -> str:
    """Return the value that an attribute has when a sparse row leaves it out."""
    if attribute.levels:
        return _LITERAL_MARK if attribute.levels[0] == "?" else attribute.levels[0]
    return "0" if attribute.type == "numeric" else "?"


def _csv_row(row: str, zeros: list[str], tight: bool, source: str, line: int) -> str:
    """Convert a line of ARFF data to a row of plain CSV."""
    width = len(zeros)
    if row.count(",") == width - 1:
        if not _SPECIAL.search(row):
            return row
        if _SIMPLE_QUOTES.fullmatch(row) and " '" not in row and "' " not in row:
            return row.replace("'", "")
    place = f"{source}, line {line}"
    row = _without_comment(row)
    if tight and "%" in row and len(_cells(cut := _TIGHT_COMMENT.sub(r"\1", row))) == width:
        row = cut
    row = _WEIGHT.sub("", row)
    if row.startswith("{"):
        cells = zeros.copy()
        pairs = row.removeprefix("{").removesuffix("}")
        if not row.endswith("}") or _PAIR.sub("", pairs).strip():
            raise InputError(f"{place} is not a whole sparse row, such as {{0 1.5, 3 yes}}.")
        for index, cell in _PAIR.findall(pairs):
            if int(index) >= width:
                raise InputError(f"{place} sets attribute {index}; the last is {width - 1}.")
            cells[int(index)] = _as_csv(_value(cell))
        return ",".join(cells)
    cells = _cells(row.removesuffix(","))
    if len(cells) != width:
        raise InputError(
            f"{place} has {counted(len(cells), 'value')} for {width} attributes. "
            "Complete the row, or quote the value that holds a comma."
        )
    return ",".join(_as_csv(_value(cell)) for cell in cells)


def _cells(text: str) -> list[str]:
    cells = [match[1].strip() for match in _CELL.finditer(text) if match[0]]
    return _SPACED_CELL.findall(text) if len(cells) == 1 else cells


def _without_comment(line: str) -> str:
    return (_COMMENT.sub(r"\1", line) if "%" in line else line).strip()


def _value(cell: str) -> str:
    return _LITERAL_MARK if cell in ("'?'", '"?"') else _padded(cell.strip())


def _padded(cell: str) -> str:
    return _PADDING.sub(lambda spaces: _LITERAL_SPACE * len(spaces[0]), _unquoted(cell))


def _unquoted(cell: str) -> str:
    if len(cell) < 2 or cell[0] not in "'\"" or cell[-1] != cell[0]:
        return cell
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), cell[1:-1])


def _as_csv(value: str) -> str:
    return value if value.isalnum() else '"' + value.replace('"', '""') + '"'


def _as_declared(column: pa.ChunkedArray, attribute: Attribute, table: RawTable) -> pa.ChunkedArray:
    """Convert a column to its declared type, and refuse a value that does not fit."""
    if attribute.type == "numeric":
        return column if pa.types.is_floating(column.type) else _unmarked(column)
    texts, codes = cells = distinct(column)
    # Padding is kept only where it tells two declared values apart.
    padded = len({level.strip(_LITERAL_SPACE) for level in attribute.levels}) < len(
        set(attribute.levels)
    )
    absent = np.isin(texts.to_numpy(zero_copy_only=False), ["?", ""])
    texts = _unmarked(texts, padded)
    absent |= pc.equal(texts, "").to_numpy(zero_copy_only=False)
    if attribute.type == "date":
        moments = _moments(texts, attribute.date_format)
        values, wrong = pa.array(moments, from_pandas=True), np.isnat(moments)
        if "%z" in attribute.date_format:  # A column of timestamps has only one zone.
            values = with_offsets(moments, pc.if_else(wrong, None, texts))
    else:
        values, wrong = texts, np.zeros(len(texts), bool)
    if attribute.type == "nominal":
        levels = distinct(pa.chunked_array([attribute.levels], pa.string())).texts
        levels = _unmarked(levels, padded)
        wrong = ~pc.is_in(texts, levels).to_numpy(zero_copy_only=False)
    absent |= wrong & pc.equal(texts, "?").to_numpy(zero_copy_only=False)
    if (wrong := cells.spread(wrong & ~absent, False)).any():
        row = int(np.argmax(wrong))
        raise InputError(
            f"{table.source}, {table.place(row)}: {quoted(texts[codes[row]].as_py())} does not fit "
            f"the declaration of {attribute.name!r}. Correct the value or the @attribute line."
        )
    indices = pa.array(codes, mask=cells.spread(absent, True))
    if attribute.type == "date":
        return pa.chunked_array([values.take(indices)])
    return pa.chunked_array([pa.DictionaryArray.from_arrays(indices, values)])


def _moments(texts: pa.Array, date_format: str) -> np.ndarray:
    # Java's k counts the hours from 1 to 24, where 24 starts the day.
    moments = parse_moments(texts, date_format.replace("%k", "%H"))
    if "%k" in date_format:
        moments = np.fmin(moments, parse_moments(texts, date_format.replace("%k", "24")))
    if "%y" in date_format and (known := ~np.isnat(moments)).any():
        moments[known] = in_century(moments[known], None)
    return moments


def _unmarked(texts: pa.Array, padded: bool = False) -> pa.Array:
    texts = pc.replace_substring(texts, _LITERAL_SPACE, " " if padded else "")
    return pc.replace_substring(texts, _LITERAL_MARK, "?")
