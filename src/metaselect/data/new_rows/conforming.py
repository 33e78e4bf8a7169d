"""Read the cells of new rows in the notation of the training data."""

from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from metaselect.data.cells import dates, missing, unix_time
from metaselect.data.cells.durations import parse_durations
from metaselect.data.cells.meanings import TRUTH, Vocabulary
from metaselect.data.cells.names import Distinct, as_levels, spelt_as, to_categorical
from metaselect.data.cells.numbers import (
    other_mark,
    parse_numbers,
    parse_open_ranges,
    plain_numbers,
)
from metaselect.data.columns.attributes import Values, find_day_order, given_spellings, in_days
from metaselect.data.schema import Column, Source
from metaselect.data.spec import DatasetSpec
from metaselect.data.table import RawTable
from metaselect.errors import InputError

POSIX_CENTURY = 1969  # For a model that does not know its dates' range.

_USUAL_MARK = {",": ".", ";": ",", None: "."}  # By delimiter.

# What a decimal mark rests on: it must hold, all signs agree, the file goes against training, or
# nothing shows it.
Basis = Literal["rule", "agreement", "file", "guess"]


def conform(table: RawTable, column: Column, source: Source, spec: DatasetSpec) -> Values:
    """Read one column of new rows. Unseen values become categories after the known ones."""
    return _Conformer(table, column, source, spec).read()


def match_names(
    cells: Distinct, absent: np.ndarray, vocabulary: Vocabulary, dtype: pd.CategoricalDtype
) -> pd.Categorical:
    """Match cells to known names, and append the unknown ones. A known name is never `absent`."""
    texts = cells.texts.fill_null("").to_pylist()
    absent = absent & np.array([text not in vocabulary.exact for text in texts], bool)
    absent |= cells.counts() == 0
    codes = np.full(len(texts), -1)
    present = np.flatnonzero(~absent)
    codes[present] = vocabulary.find([texts[j] for j in present])
    if len(unknown := np.flatnonzero((codes < 0) & ~absent)):
        names, order = np.unique(np.array(texts, object)[unknown], return_inverse=True)
        codes[unknown] = len(vocabulary.names) + order
        dtype = pd.CategoricalDtype(dtype.categories.append(pd.Index(names, dtype="str")))
    return pd.Categorical.from_codes(cells.spread(codes, -1), dtype=dtype, validate=False)


class _Conformer:
    def __init__(self, table: RawTable, column: Column, source: Source, spec: DatasetSpec) -> None:
        self.table, self.column, self.source, self.spec = table, column, source, spec
        self.name = column.name
        self.notation = source.notation(column.name)

    def read(self) -> Values:
        if self.column.kind in ("nominal", "text"):
            return self._names()
        stored = self.table.columns[self.name]
        holds = (
            "dates"
            if self.column.kind == "date"
            else "durations"
            if self.notation.clock
            else "numbers"
        )
        # Old models and empty columns do not say whether their numbers were durations.
        may_be_duration = holds == "durations" or self.column.low is None
        if holds == "dates" and pa.types.is_timestamp(stored.type):
            return in_days(stored, self.notation.zone)
        if may_be_duration and pa.types.is_duration(stored.type):
            return in_days(stored)
        if holds == "numbers" and pa.types.is_floating(stored.type):
            return stored
        # A worksheet stores durations as days, and may have lost the format that shows them so.
        is_stored_number = pa.types.is_floating(stored.type) and not self.table.typed
        if holds == "durations" and is_stored_number and not self._is_far(stored.to_numpy()).any():
            return stored
        mark, basis = self._mark()
        if holds == "numbers" and basis != "guess" and pa.types.is_string(stored.type):
            plain = plain_numbers(stored, mark)
            if plain is not None and (basis != "file" or not self._is_far(plain.to_numpy()).any()):
                return plain

        cells = self.table.cells(self.name)
        absent = spelt_as(cells.texts, missing.IN_NUMBERS | given_spellings(self.spec))
        cells = cells._replace(texts=pc.if_else(absent, None, cells.texts))
        values = np.full(len(absent), np.nan)
        if holds != "durations":
            values = self._dates(cells) if holds == "dates" else self._numbers(cells, mark, basis)
        if may_be_duration:
            values = np.fmin(values, parse_durations(cells.texts, self.notation.clock or "hours"))
        self._refuse(
            cells,
            np.isnan(values) & ~absent,
            f"does not fit: {self.name!r} should hold {holds}, as in training. Correct it, or list "
            "it under `missing`." + (" Write dates as 2024-01-31." if holds == "dates" else ""),
        )
        return cells.spread(values, np.nan)

    def _names(self) -> Values:
        cells, column = self.table.cells(self.name), self.column
        usual = missing.IN_NAMES if self.spec.missing is None else frozenset()
        # pandas reads None as missing, and may have done so for the training data alone.
        if usual and column.has_gaps and column.levels and column.vocabulary.find(["None"])[0] < 0:
            usual |= {"none"}
        cells = cells._replace(texts=as_levels(cells.texts))
        absent = spelt_as(cells.texts, {*usual, *given_spellings(self.spec)})
        if column.levels is not None:
            return match_names(cells, absent, column.vocabulary, column.dtype)
        names = to_categorical(cells, absent)
        return names if column.kind == "nominal" else pd.array(names, dtype="str")

    def _mark(self) -> tuple[str, Basis]:
        """Return the decimal mark for cells that fit either mark, and the evidence for it."""
        trained, delimiter = self.notation.decimal, self.table.delimiter
        shown = self.table.decimal if delimiter else None
        usual = _USUAL_MARK.get(delimiter)
        if self.spec.decimal:
            return self.spec.decimal, "rule"
        if trained and delimiter and delimiter == self.source.delimiter:
            return trained, "rule"
        # A file with another delimiter comes from another program, which may have its own mark.
        if shown:
            return shown, "agreement" if trained in (shown, None) else "file"
        return trained or usual or ".", "agreement" if trained and trained == usual else "guess"

    def _numbers(self, cells: Distinct, mark: str, basis: Basis) -> np.ndarray:
        values, rival = (
            np.fmin(parse_numbers(cells.texts, sign), parse_open_ranges(cells.texts, sign))
            for sign in (mark, other_mark(mark))
        )
        only_rival = np.isnan(values) & ~np.isnan(rival)
        likelier = self._is_far(values) & ~self._is_far(rival) & ~np.isnan(rival)
        if basis == "rule":
            origin = "was given" if self.spec.decimal else "the training data has"
            cause = f"does not have the decimal mark {mark!r} that {origin}"
            self._refuse(cells, only_rival, f"{cause}. Correct it, or give `decimal`.")
        if basis == "file":
            cause = "could have the decimal mark of this file, or that of the training data"
            self._refuse(cells, likelier, f"{cause}. Give `decimal` as ',' or '.'.")
        values = np.where(only_rival | (likelier & (basis == "guess")), rival, values)
        if (self.column.low or 0) >= 0 and (self.column.high or 0) <= 1:
            for word, truth in TRUTH.items():
                values[spelt_as(cells.texts, [word])] = truth
        return values

    def _dates(self, cells: Distinct) -> np.ndarray:
        column, date_format = self.column, self.spec.date_format
        day_first = self.notation.day_first
        if day_first is None or date_format != self.source.keys.get("date_format"):
            day_first = find_day_order(self.table, self.name, cells, date_format)
        first_year = POSIX_CENTURY
        if column.low is not None and column.high is not None:
            first_year = dates.century_around(column.low, column.high)
            if dates.year_of(column.high) - dates.year_of(column.low) >= 100:
                cause = "could be in either century of the training data. Write the year in full."
                self._refuse(cells, dates.has_short_year(cells.texts), cause)
        days = dates.parse_dates(
            cells.texts, day_first, date_format, first_year, self.notation.zone
        )
        if self.notation.unix_unit:
            days = np.where(np.isnan(days), self._unix_times(cells, self.notation.unix_unit), days)
        if day_first is not None and np.isnan(days).sum() > cells.texts.null_count:
            turned = dates.parse_dates(cells.texts, not day_first, None, first_year)
            self._refuse(
                cells,
                np.isnan(days) & ~np.isnan(turned),
                f"does not have the {'day' if day_first else 'month'} first, as earlier dates "
                "do. Write dates as 2024-01-31, or give `date_format`.",
            )
        return days

    def _unix_times(self, cells: Distinct, unit: str) -> np.ndarray:
        """Read numbers in training's unit or, where that is implausible, in the one that fits."""
        numbers = parse_numbers(cells.texts, self._mark()[0])
        days = unix_time.in_days(numbers, unit)
        implausible = np.isnan(days) | self._is_far(days)
        return np.where(implausible, unix_time.in_days_by_size(numbers), days)

    def _is_far(self, values: np.ndarray) -> np.ndarray:
        low, high = self.column.plausible
        return (values < low) | (values > high)

    def _refuse(self, cells: Distinct, wrong: np.ndarray, problem: str) -> None:
        if wrong.any() and (rows := cells.spread(wrong, False)).any():
            raise InputError(f"{self.table.cell(self.name, int(rows.argmax()))} {problem}")
