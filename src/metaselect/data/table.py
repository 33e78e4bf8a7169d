"""Hold a source's columns as it gives them, before any is typed or dropped."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from metaselect.data.cells.names import Distinct, distinct
from metaselect.data.spec import Kind
from metaselect.errors import InputError, did_you_mean


@dataclass(frozen=True, eq=False)
class RawTable:
    """A raw table has named columns of floats, timestamps, durations, text or encoded text."""

    source: str
    columns: dict[str, pa.ChunkedArray]
    lines: np.ndarray  # Where each row is in the source.
    unit: str = "line"
    typed: bool = True  # Whether a dictionary holds names, rather than text still to be read.
    declared: dict[str, Kind] = field(default_factory=dict)  # By the source itself.
    decimal: str | None = "."  # None where the source does not show which mark it uses.
    delimiter: str | None = None
    encoding: str | None = None  # Of a text file that is not UTF-8.
    has_header: bool = True
    subheader: tuple[str, ...] = ()
    spelt_out: frozenset[str] = frozenset()  # Columns of text that the source held as other types.
    repeated: tuple[str, ...] = ()  # Names that the source gives to several columns.
    notes: tuple[str, ...] = ()
    progress: float = 1.0  # In a part of a file, the share of the file that has been read.
    weights: np.ndarray | None = None  # Of the rows, where the format has a place for them.

    def __len__(self) -> int:
        return len(self.lines)

    def place(self, row: int) -> str:
        return f"{self.unit} {self.lines[row]}"

    def cell(self, name: str, row: int) -> str:
        """Return a cell's place and content, as the start of a message."""
        cells = self.cells(name)
        text = quoted(cells.texts[int(cells.codes[row])].as_py())
        return f"{self.source}, {self.place(row)}: {text} in column {name!r}"

    def is_verbatim(self, name: str) -> bool:
        return self.typed and pa.types.is_dictionary(self.columns[name].type)

    def cells(self, name: str, verbatim: bool = False) -> Distinct:
        column = self.columns[name]
        if pa.types.is_nested(column.type) or pa.types.is_binary(column.type):
            raise InputError(
                f"{self.source}: column {name!r} holds {column.type}, not single numbers or "
                "names. List it under `ignore`."
            )
        return distinct(column, verbatim or self.is_verbatim(name))

    def keep(self, rows: np.ndarray) -> "RawTable":
        """Return the table of the rows where the mask is true."""
        if rows.all():
            return self
        kept = pa.table(self.columns).filter(pa.array(rows))
        columns = dict(zip(self.columns, kept.columns, strict=True))
        weights = None if self.weights is None else self.weights[rows]
        return replace(self, columns=columns, lines=self.lines[rows], weights=weights)

    def renamed(self, names: Mapping[str, str]) -> "RawTable":
        columns = {names.get(name, name): column for name, column in self.columns.items()}
        declared = {names.get(name, name): kind for name, kind in self.declared.items()}
        return replace(self, columns=columns, declared=declared)

    def require(self, names: Iterable[str]) -> None:
        absent = [name for name in names if name not in self.columns]
        if absent:
            others = f" (nor {listed(absent[1:])})" if absent[1:] else ""
            hint = did_you_mean(absent[0], self.columns) if self.has_header else ""
            hint = hint or f" Its columns are {listed(self.columns, 12)}."
            raise InputError(f"{self.source} has no column {absent[0]!r}{others}.{hint}")


def name_key(name: str) -> str:
    """Normalise a name, so that Total Charges, total_charges and TOTAL.CHARGES are equal."""
    return re.sub(r"[\s_.-]+", "", unicodedata.normalize("NFKC", name).casefold()) or name


def respellings(given: Collection[str], wanted: Collection[str]) -> dict[str, str]:
    """Map each given name to the one wanted name that differs from it only in case or style."""
    found: dict[str, str] = {}
    for key in (str.casefold, name_key):
        strange = set(given).difference(wanted, found)
        absent = set(wanted).difference(given, found.values())
        counts = Counter(map(key, [*strange, *absent]))
        meant = {key(name): name for name in absent if counts[key(name)] == 2}
        found |= {name: meant[key(name)] for name in strange if key(name) in meant}
    return found


def unique_names(names: Iterable[object]) -> tuple[list[str], tuple[str, ...]]:
    """Return names without padding, blanks or repeats, as pandas would, and the repeated ones."""
    given = [" ".join(str(name).split()) or f"Unnamed: {j}" for j, name in enumerate(names)]
    if len(set(given)) == len(given):
        return given, ()
    taken, unique = set(given), []
    repeated: dict[str, None] = {}
    copies: Counter[str] = Counter()
    for original in given:
        name = original
        while copies[original] and name in taken:
            name = f"{original}.{copies[original]}"
            copies[original] += name in taken
        copies[original] += 1
        taken.add(name)
        unique.append(name)
        if name != original:
            repeated[original] = None
    return unique, tuple(repeated)


def listed(names: Iterable[str], most: int = 5) -> str:
    """Join the first few names for a one-line message."""
    names = list(names)
    shown = ", ".join(quoted(name) for name in names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown


def quoted(text: str) -> str:
    return repr(text if len(text) <= 60 else f"{text[:57]}...")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")
