"""Deciding the kind of each column, and reading it so."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.internals import create_dataframe_from_blocks

from metaselect.data.cells import missing
from metaselect.data.cells.dates import AmbiguousDateError, parse_dates, to_days
from metaselect.data.cells.names import (
    Distinct,
    spelt_as,
    to_categorical,
    without_zero_fraction,
)
from metaselect.data.cells.numbers import other_mark, parse_numbers
from metaselect.data.dataset import text_columns
from metaselect.data.spec import DatasetSpec, Kind
from metaselect.data.table import Table, listed, quoted
from metaselect.errors import InputError

MAX_CODES = 10  # Up to this many distinct numbers, beside a few words, may be codes: 2, 4, more.
STRAY_SHARE = 0.05

_NUMBER_OR_DATE = r"^[^a-zA-Z]*[0-9０-９]|, ?\d\d| \d{4}|^-?[iI]nf$"  # Only a first sieve.
_CODE = r"^[A-Z]{1,3}-?\d[\dA-Z.]*$"  # V57 or E880.9, as among diagnoses.
_DATES_NOTE = "Dates count as days since 1970 in {}."


def read_attributes(
    table: Table, names: Iterable[str], spec: DatasetSpec, kinds: Mapping[str, Kind]
) -> tuple[pd.DataFrame, list[str]]:
    """The named columns as a `Dataset` holds them, and notes. `kinds` overrides the source."""
    reader, names = _Reader(table, spec), list(names)
    columns = [reader.read(name, kinds.get(name, table.declared.get(name))) for name in names]
    numeric = np.flatnonzero([not isinstance(column, pd.Categorical) for column in columns])
    numbers = np.empty((len(numeric), len(table)))
    for row, j in zip(numbers, numeric, strict=True):
        column = columns[j]
        row[:] = column if isinstance(column, np.ndarray) else column.to_numpy()
    if spec.missing:
        numbers[np.isin(numbers, parse_numbers(pa.array(given_spellings(spec)), "."))] = np.nan
    if (infinite := np.isinf(numbers)).any():
        numbers[infinite] = np.nan
        affected = [names[j] for j in numeric[infinite.any(axis=1)]]
        reader.noted["Infinite values count as missing in {}."] = affected

    # Built from blocks, as the usual constructor would copy every number again.
    blocks = [(numbers, numeric)] if len(numeric) else []
    blocks += [(c, np.array([j])) for j, c in enumerate(columns) if isinstance(c, pd.Categorical)]
    X = create_dataframe_from_blocks(blocks, pd.RangeIndex(len(table)), pd.Index(names))
    dates = reader.noted.get(_DATES_NOTE, [])
    for name in (name for name in names if kinds.get(name) == "date" and name not in dates):
        if X[name].notna().any():
            raise InputError(
                f"{table.source}: column {name!r} should hold dates, but holds plain numbers, such "
                "as a spreadsheet's day counts. Write dates as 2024-01-31."
            )
    for name in (name for name in names if kinds.get(name) == "text"):
        X[name] = X[name].astype("str")
    if dates := [name for name in names if name in dates or kinds.get(name) == "date"]:
        X.attrs["dates"] = dates
    return X, [note.format(listed(names)) for note, names in reader.noted.items()]


def kinds_of(X: pd.DataFrame) -> dict[str, Kind]:
    kinds: dict[str, Kind] = {
        name: "numeric" if dtype.kind == "f" else "nominal" for name, dtype in X.dtypes.items()
    }
    kinds |= dict.fromkeys(text_columns(X), "text")
    return kinds | {name: "date" for name in X.attrs.get("dates", ()) if name in kinds}


def given_spellings(spec: DatasetSpec) -> set[str]:
    return {"", *(spelling.strip().lower() for spelling in spec.missing or ())}


class _Reader:
    def __init__(self, table: Table, spec: DatasetSpec) -> None:
        self.table, self.spec = table, spec
        self.noted: dict[str, list[str]] = defaultdict(list)
        given = given_spellings(spec)
        self.no_name = missing.IN_NAMES if spec.missing is None else given
        self.gaps = pa.array(missing.BLANK | {"NA"})
        self.no_number = missing.IN_NUMBERS | given

    def read(self, name: str, kind: Kind | None) -> pa.ChunkedArray | np.ndarray | pd.Categorical:
        column = self.table.columns[name]
        if kind in ("nominal", "text"):
            return self._names(name, self.table.cells(name))
        if pa.types.is_floating(column.type):
            return column
        if pa.types.is_timestamp(column.type):
            self._note(_DATES_NOTE, name)
            return to_days(column.to_pandas())
        if (plain := self._plain_numbers(column)) is not None:
            return plain
        cells = self.table.cells(name)
        numbers = self._numbers(name, cells, kind)
        return self._names(name, cells) if numbers is None else numbers

    def _names(self, name: str, cells: Distinct) -> pd.Categorical:
        declared = self.table.is_verbatim(name)
        absent = spelt_as(cells.texts, given_spellings(self.spec) if declared else self.no_name)
        if self.spec.missing is None and (absent & ~spelt_as(cells.texts, missing.BLANK)).any():
            self._note("NA, NULL and the like are missing in {}; `missing` changes that.", name)
        # Programs disagree on how to spell truth values, and new rows must still match.
        truth = spelt_as(cells.texts, ("true", "false"))
        texts = pc.if_else(truth, pc.utf8_lower(cells.texts), without_zero_fraction(cells.texts))
        return to_categorical(Distinct(texts, cells.codes), absent)

    def _plain_numbers(self, column: pa.ChunkedArray) -> pa.ChunkedArray | None:
        """The quick way, for a column that holds nothing but bare numbers and gaps."""
        if not pa.types.is_string(column.type) or self.table.decimal == ",":
            return None
        try:
            for cells in (column[:50], column):  # A cast is slow to fail, so a few cells go first.
                cells = pc.ascii_trim_whitespace(cells)
                numbers = pc.if_else(pc.is_in(cells, self.gaps), None, cells).cast(pa.float64())
        except pa.ArrowInvalid:
            return None
        return numbers if numbers.null_count < len(numbers) else None

    def _numbers(self, name: str, cells: Distinct, kind: Kind | None) -> np.ndarray | None:
        """The column as numbers, or None if it is nominal."""
        counts = np.where(spelt_as(cells.texts, self.no_number), 0, cells.counts())
        if not counts.any():
            return np.full(len(cells.codes), np.nan) if kind else None
        if not (kind or self.spec.date_format):
            likely = pc.match_substring_regex(cells.texts, _NUMBER_OR_DATE)
            if counts[likely.to_numpy(zero_copy_only=False)].sum() < counts.sum() / 2:
                return None
        values = np.where(counts > 0, self._values(name, cells, counts), np.nan)
        words = (counts > 0) & np.isnan(values)
        if not words.any():
            return cells.spread(values, np.nan)
        if kind or (_are_strays(counts, words) and not _are_codes(cells, counts, words)):
            raise self._stray_error(name, cells, words)
        if counts[words].sum() < counts.sum() / 2:
            self._note("Read as nominal, since words stand among the numbers: {}.", name)
        return None

    def _values(self, name: str, cells: Distinct, counts: np.ndarray) -> np.ndarray:
        """The reading, as numbers with either mark or as dates, that explains most cells."""

        def unread(values: np.ndarray) -> int:
            return counts[np.isnan(values)].sum()

        mark = self.table.decimal or "."
        values = parse_numbers(cells.texts, mark)
        if not self.spec.decimal and (unread(values) or self.table.decimal is None):
            rival = parse_numbers(cells.texts, other_mark(mark))
            if unread(rival) < unread(values):
                self._note("The decimal mark differs from the rest of the file in {}.", name)
                values = rival
            elif not unread(values) and not unread(rival):
                self._refuse_unclear_mark(name, cells, (counts > 0) & (values > rival))
                self._refuse_unclear_mark(name, cells, (counts > 0) & (values < rival))
        if unread(values) <= counts.sum() / 2:
            return values
        days = self._dates(name, cells)
        if not unread(days):
            self._note(_DATES_NOTE, name)
        return min(values, days, key=unread)

    def _dates(self, name: str, cells: Distinct) -> np.ndarray:
        try:
            return parse_dates(cells.texts, self.spec.date_format)
        except AmbiguousDateError as error:
            raise InputError(
                f"{self._cell(name, cells, error.args[0])} could have the day or the month first. "
                "Give `date_format`, such as %d/%m/%Y, or write dates as 2024-01-31."
            ) from None

    def _refuse_unclear_mark(self, name: str, cells: Distinct, differs: np.ndarray) -> None:
        commas = pc.match_substring(cells.texts, ",").to_numpy(zero_copy_only=False)
        if (unclear := differs & commas).any():
            raise InputError(
                f"{self._cell(name, cells, np.argmax(unclear))} could have a decimal comma or a "
                "thousands separator. Give `decimal` as ',' or '.'."
            )

    def _stray_error(self, name: str, cells: Distinct, words: np.ndarray) -> InputError:
        first = cells.codes[np.argmax(cells.spread(words, False))]
        return InputError(
            f"{self._cell(name, cells, first)} is not a number or date like the rest. Correct it, "
            "list it under `missing`, or make the column nominal under `types`."
        )

    def _cell(self, name: str, cells: Distinct, code: np.intp) -> str:
        place = self.table.place(int(np.argmax(cells.codes == code)))
        text = quoted(cells.texts[int(code)].as_py())
        return f"{self.table.source}, {place}: {text} in column {name!r}"

    def _note(self, note: str, name: str) -> None:
        self.noted[note].append(name)


def _are_codes(cells: Distinct, counts: np.ndarray, words: np.ndarray) -> bool:
    """Whether the words are codes with a letter, so that the numbers beside them are codes too."""
    coded = pc.match_substring_regex(cells.texts, _CODE).to_numpy(zero_copy_only=False)
    recur = counts[words & coded].sum() > 1 or np.count_nonzero(counts) < counts.sum() / 2
    return recur and counts[words & coded].sum() > counts[words].sum() / 2


def _are_strays(counts: np.ndarray, words: np.ndarray) -> bool:
    """Whether the words in a column look like mistakes among numbers rather than categories."""
    strays, total = counts[words].sum(), counts.sum()
    numbers = np.count_nonzero(counts[~words])
    if numbers <= MAX_CODES:
        return strays == 1 and total > 4
    return strays <= max(1, STRAY_SHARE * total) or (words.sum() <= 3 and strays < total / 2)
