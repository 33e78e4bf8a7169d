"""ARFF as it is found in the wild, and KEEL's dialect of it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from metaselect.data import limits
from metaselect.data.cells.names import distinct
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
_COMMENT = re.compile(rf"({_QUOTED})|(?:^|\s)%.*")
_WEIGHT = re.compile(r",\s*\{\s*[\d.eE+-]+\s*\}$")
_SIMPLE_QUOTES = re.compile(
    r"""(?:'[^'"\\,?%{]*'|[^'"\\,%{]*)(?:,(?:'[^'"\\,?%{]*'|[^'"\\,%{]*))*"""
)
_SPECIAL = re.compile(r"""['"%{\t]""")
_KINDS: dict[str, Kind] = {"numeric": "numeric", "nominal": "nominal", "string": "nominal"}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_JAVA_DATE = {
    **{"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d"},
    **{"d": "%d", "HH": "%H", "H": "%H", "hh": "%I", "mm": "%M", "ss": "%S", "SSS": "%f"},
    **{"a": "%p", "EEE": "%a", "Z": "%z", "X": "%z", "XXX": "%z"},
}

# A quoted question mark is a value, and a bare one is missing. This keeps them apart as CSV.
_LITERAL_MARK = "\x01?"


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
    zeros = [_as_csv(_zero(attribute)) for attribute in attributes]
    rows = (_csv_row(row, zeros, source, line) + "\n" for line, row in numbered)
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
        table.columns[name] = _checked(column, attribute, table)
    return table


def _attributes(head: list[str], source: str) -> Iterator[Attribute]:
    lines = enumerate((_without_comment(line) for line in head), 1)
    for number, line in lines:
        if not line.lower().startswith("@attribute"):
            continue
        while "{" in line and "}" not in line and (more := next(lines, None)):
            line += more[1]
        match = _ATTRIBUTE.fullmatch(line)
        name, declaration = (_unquoted(match[1]), match[2]) if match else ("", "")
        word = re.split(r"[\s\[(]", declaration.lower())[0]
        if declaration.startswith("{") and "}" in declaration:
            cells = _cells(declaration[1 : declaration.rindex("}")].strip())
            yield Attribute(name, "nominal", tuple(_unquoted(cell) for cell in cells))
        elif word in ("numeric", "real", "integer"):
            yield Attribute(name, "numeric")
        elif word == "string":
            yield Attribute(name, "string")
        elif word == "date":
            yield Attribute(name, "date", date_format=_strftime(_unquoted(declaration[4:].strip())))
        else:
            raise InputError(
                f"{source}, line {number}: cannot read {quoted(line)}. Quote a name that has "
                "spaces; the type is numeric, string, date or {a list of values}."
            )


def _strftime(java: str) -> str:
    def convert(match: re.Match[str]) -> str:
        return match[1] or _JAVA_DATE.get(match[0], match[0])

    return re.sub(r"'([^']*)'|([a-zA-Z])\2*", convert, java.replace("%", "%%")) or "ISO8601"


def _zero(attribute: Attribute) -> str:
    """What a sparse row means by leaving an attribute out."""
    if attribute.levels:
        return _LITERAL_MARK if attribute.levels[0] == "?" else attribute.levels[0]
    return "0" if attribute.type == "numeric" else "?"


def _csv_row(row: str, zeros: list[str], source: str, line: int) -> str:
    """A data line as a row of plain CSV."""
    width = len(zeros)
    if row.count(",") == width - 1:
        if not _SPECIAL.search(row):
            return row
        if _SIMPLE_QUOTES.fullmatch(row):
            return row.replace("'", "")
    place = f"{source}, line {line}"
    row = _WEIGHT.sub("", _without_comment(row))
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
    return _LITERAL_MARK if cell in ("'?'", '"?"') else _unquoted(cell.strip())


def _unquoted(cell: str) -> str:
    if len(cell) < 2 or cell[0] not in "'\"" or cell[-1] != cell[0]:
        return cell
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), cell[1:-1]).strip()


def _as_csv(value: str) -> str:
    return value if value.isalnum() else '"' + value.replace('"', '""') + '"'


def _checked(column: pa.ChunkedArray, attribute: Attribute, table: RawTable) -> pa.ChunkedArray:
    """The column in the form that its declaration promises."""
    if attribute.type == "numeric":
        return column if pa.types.is_floating(column.type) else _unmarked(column)
    texts, codes = cells = distinct(column)
    absent = np.isin(texts.to_numpy(zero_copy_only=False), ["?", ""])
    texts = _unmarked(texts)
    if attribute.type == "date":
        moments = pd.to_datetime(
            texts.to_pandas(), format=attribute.date_format, errors="coerce", utc=True
        )
        values, wrong = pa.array(moments.dt.tz_localize(None)), moments.isna().to_numpy()
    else:
        values, wrong = texts, np.zeros(len(texts), bool)
    if attribute.type == "nominal":
        levels = distinct(pa.chunked_array([attribute.levels], pa.string())).texts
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


def _unmarked(texts: pa.Array) -> pa.Array:
    return pc.replace_substring(texts, _LITERAL_MARK, "?")
