"""Decide the kind of each column, and read the column as that kind."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.extensions import ExtensionArray

from metaselect.data.cells import dates, missing, unix_time, zones
from metaselect.data.cells.durations import clock_unit, is_clearly_duration, parse_durations
from metaselect.data.cells.names import Distinct, as_levels, matches, spelt_as, to_categorical
from metaselect.data.cells.numbers import (
    other_mark,
    parse_numbers,
    parse_open_ranges,
    plain_numbers,
)
from metaselect.data.dataset import as_frame
from metaselect.data.schema import Notation
from metaselect.data.spec import DatasetSpec, Kind
from metaselect.data.table import RawTable, listed
from metaselect.errors import InputError

MAX_CODES = 10  # Up to this many distinct numbers, beside a few words, may be codes: 2, 4, more.
TYPO_SHARE = 0.05

# Only a first sieve.
_NUMBER_OR_TIME = r"^[^a-zA-Z]*[0-9０-９]|, ?\d\d| \d+$| \d{4}|^-?[iI]nf$|^PT?\d+[WDHMS.]"
_CODE = r"^([A-Za-z]{1,3}-?\d[\dA-Z.]*|\d+-?[A-JLNP-Z]\d*)$"  # V57, E880.9 or 12A, but not 5K.
_DATES_NOTE = "Dates count as days since 1970 in {}."
_ZONE_NOTE = "Times are read on the local clock, not in UTC, in {}."
_DURATIONS_NOTE = "Durations and times of day count in days in {}."

Values: TypeAlias = pa.ChunkedArray | np.ndarray | ExtensionArray


def read_attributes(
    table: RawTable, names: Iterable[str], spec: DatasetSpec, kinds: Mapping[str, Kind]
) -> tuple[pd.DataFrame, list[str]]:
    """Return the named columns, typed and with times in UTC so that they sort, and notes.

    `kinds` overrides the source.
    """
    reader = AttributeReader(table, spec, local_time=False)
    return reader.read(names, kinds), reader.notes()


def given_spellings(spec: DatasetSpec) -> set[str]:
    """Return the user's spellings of a missing value."""
    return {"", *(spelling.strip().lower() for spelling in spec.missing or ())}


def stacked(columns: list[Values], rows: int, spec: DatasetSpec) -> np.ndarray:
    """Stack numeric columns as rows, with NaN for the numbers that the user calls missing."""
    numbers = np.empty((len(columns), rows))
    for row, column in zip(numbers, columns, strict=True):
        if isinstance(column, np.ndarray):
            row[:] = column
        else:
            np.concatenate([part.to_numpy(zero_copy_only=False) for part in column.chunks], out=row)
    if spec.missing:
        numbers[np.isin(numbers, parse_numbers(pa.array(given_spellings(spec)), "."))] = np.nan
    return numbers


def in_days(column: pa.ChunkedArray, zone: str | None = None) -> np.ndarray:
    """Return a column of durations, or of timestamps on the clock of `zone`, as numbers."""
    values = column.to_numpy()
    if zone and column.type.tz:
        values = zones.on_clock(values, column.type.tz if zone == zones.OWN else zone)
    return dates.to_days(values) if values.dtype.kind == "M" else values / np.timedelta64(1, "D")


def find_day_order(
    table: RawTable, name: str, cells: Distinct, date_format: str | None
) -> bool | None:
    """Return whether a column's dates start with the day, and refuse them if that is unclear."""
    try:
        return dates.is_day_first(cells.texts, date_format)
    except dates.AmbiguousDateError as error:
        raise InputError(
            f"{table.cell(name, int(np.argmax(cells.codes == error.args[0])))} could have the day "
            "or the month first. Give `date_format`, such as %d/%m/%Y, or write dates as "
            "2024-01-31."
        ) from None


class AttributeReader:
    """This reads the columns of training data, and records the notation of each."""

    def __init__(self, table: RawTable, spec: DatasetSpec, local_time: bool = True) -> None:
        self.table, self.spec, self.local_time = table, spec, local_time
        self.notations: dict[str, Notation] = {}
        self._noted: dict[str, list[str]] = defaultdict(list)
        given = given_spellings(spec)
        self._no_name = missing.IN_NAMES if spec.missing is None else given
        self._no_number = missing.IN_NUMBERS | given

    def read(self, names: Iterable[str], kinds: Mapping[str, Kind | None]) -> pd.DataFrame:
        names = list(names)
        columns = [self._column(n, kinds.get(n, self.table.declared.get(n))) for n in names]
        others = {j: c for j, c in enumerate(columns) if isinstance(c, ExtensionArray)}
        numeric = [j for j in range(len(names)) if j not in others]
        numbers = stacked([columns[j] for j in numeric], len(self.table), self.spec)
        if (infinite := np.isinf(numbers)).any():
            numbers[infinite] = np.nan
            affected = [names[numeric[j]] for j in np.flatnonzero(infinite.any(axis=1))]
            self._noted["Infinite values count as missing in {}."] = affected
        index = pd.RangeIndex(len(self.table))
        return as_frame(pd.Index(names), numbers, others, index, self._noted.get(_DATES_NOTE, []))

    def notes(self) -> list[str]:
        return [note.format(listed(names)) for note, names in self._noted.items()]

    def _column(self, name: str, kind: Kind | None) -> Values:
        column = self.table.columns[name]
        if kind in (None, "numeric") and pa.types.is_floating(column.type):
            return column
        if kind in ("nominal", "text"):
            names = self._names(name, self.table.cells(name))
            return names if kind == "nominal" else pd.array(names, dtype="str")
        if pa.types.is_timestamp(column.type):
            zone = self._zone(name, column.type.tz or zones.UTC)
            for note in _date_notes(zone):
                self._note(note, name, Notation(zone=zone))
            return in_days(column, zone)
        if pa.types.is_duration(column.type):
            self._note(_DURATIONS_NOTE, name, Notation(clock="hours"))
            return in_days(column)
        if kind != "date" and pa.types.is_string(column.type):
            plain = plain_numbers(column, self.table.decimal or ".")
            if plain is not None and plain.null_count < len(plain):
                return plain
        cells = self.table.cells(name)
        numbers = self._numbers(name, cells, kind)
        return self._names(name, cells) if numbers is None else numbers

    def _names(self, name: str, cells: Distinct) -> pd.Categorical:
        declared = self.table.is_verbatim(name)
        absent = spelt_as(cells.texts, given_spellings(self.spec) if declared else self._no_name)
        if self.spec.missing is None and (absent & ~spelt_as(cells.texts, missing.BLANK)).any():
            self._note("NA, NULL and the like are missing in {}; `missing` changes that.", name)
        return to_categorical(Distinct(as_levels(cells.texts), cells.codes), absent)

    def _numbers(self, name: str, cells: Distinct, kind: Kind | None) -> np.ndarray | None:
        """Return the column as numbers, or None if it is nominal."""
        likely = matches(cells.texts, _NUMBER_OR_TIME) | bool(kind or self.spec.date_format)
        if not (kind or likely.any()):
            return None
        counts = np.where(spelt_as(cells.texts, self._no_number), 0, cells.counts())
        if not counts.any():
            return np.full(len(cells.codes), np.nan) if kind else None
        if not _most(counts, likely):
            return None
        values, notation, notes = self._best_reading(name, cells, counts, kind)
        words = (counts > 0) & np.isnan(values)
        if not words.any():
            for note in notes:
                self._note(note, name)
            self.notations[name] = notation
            return cells.spread(np.where(counts > 0, values, np.nan), np.nan)
        if kind or (_are_typos(counts, words) and not _are_codes(cells, counts, words)):
            cell = self.table.cell(name, row := int(np.argmax(cells.spread(words, False))))
            may_be_header = row == 0 and not self.table.typed
            if name == self.spec.weight:
                raise InputError(f"{cell} is not a number, as a weight must be. Correct it.")
            if kind == "date":
                raise InputError(
                    f"{cell} is not a date. Write dates as 2024-01-31, or give `date_format`."
                )
            raise InputError(
                f"{cell} is not a number or date like the rest. Correct it, list it under "
                "`missing`, or make the column nominal under `types`."
                + (" If this row names the columns, give `skip_rows`." if may_be_header else "")
            )
        if not _most(counts, words):
            self._note("Read as nominal, since words stand among the numbers: {}.", name)
        return None

    def _best_reading(
        self, name: str, cells: Distinct, counts: np.ndarray, kind: Kind | None
    ) -> tuple[np.ndarray, Notation, list[str]]:
        """Read the cells as numbers, dates or durations, whichever fits most of them."""
        if kind == "date":
            return self._as_unix_times(cells, counts) or self._as_dates(name, cells)
        readings = [self._as_numbers(name, cells, counts)]
        if _most(counts, np.isnan(readings[0][0])):
            readings.append(
                self._as_dates(name, cells._replace(texts=dates.without_lookalikes(cells.texts)))
            )
            if _most(counts, np.isnan(readings[1][0])):
                readings += _as_durations(cells, counts, kind)
        return min(readings, key=lambda reading: counts[np.isnan(reading[0])].sum())

    def _as_numbers(
        self, name: str, cells: Distinct, counts: np.ndarray
    ) -> tuple[np.ndarray, Notation, list[str]]:
        def unread(values: np.ndarray) -> int:
            return counts[np.isnan(values)].sum()

        mark, notes = self.table.decimal, []
        values = parse_numbers(cells.texts, mark or ".")
        if not self.spec.decimal and (unread(values) or mark is None):
            rival = parse_numbers(cells.texts, other_mark(mark or "."))
            if unread(rival) < unread(values):
                notes.append("The decimal mark differs from the rest of the file in {}.")
                values, mark = rival, other_mark(mark or ".")
            elif not unread(values) and not unread(rival):
                self._refuse_unclear_mark(name, cells, (counts > 0) & (values != rival))
        if unread(values) and np.count_nonzero(counts[~np.isnan(values)]) > 1:
            ranges = parse_open_ranges(cells.texts, mark or ".")
            if counts[~np.isnan(ranges)].any():
                notes.append("Open ranges, such as <1 or 20+, are read in their order in {}.")
                values = np.fmin(values, ranges)
        return values, Notation(mark), notes

    def _as_dates(self, name: str, cells: Distinct) -> tuple[np.ndarray, Notation, list[str]]:
        day_first = find_day_order(self.table, name, cells, self.spec.date_format)
        zone = self._zone(name, zones.zone_of(cells.texts))
        days = dates.parse_dates(cells.texts, day_first, self.spec.date_format, zone=zone)
        notes = _date_notes(zone)
        if (short := dates.has_short_year(cells.texts) & ~np.isnan(days)).any():
            first, last = dates.year_of(days[short].min()), dates.year_of(days[short].max())
            notes.append(f"Two-digit years are read as {first} to {last} in {{}}.")
        return days, Notation(day_first=day_first, zone=zone), notes

    def _as_unix_times(
        self, cells: Distinct, counts: np.ndarray
    ) -> tuple[np.ndarray, Notation, list[str]] | None:
        """Return the reading as Unix times, unless the numbers are dates such as 2024013109."""
        numbers = parse_numbers(cells.texts, self.table.decimal or ".")
        unit = unix_time.unit_of(cells.spread(np.where(counts > 0, numbers, np.nan), np.nan))
        is_calendar = not counts[~matches(cells.texts, dates.DIGITS_ONLY)].any()
        if not unit or is_calendar or not _most(counts, ~np.isnan(numbers)):
            return None
        notes = [f"Read as Unix times in {unit}: {{}}.", _DATES_NOTE]
        return unix_time.in_days(numbers, unit), Notation(zone=zones.UTC, unix_unit=unit), notes

    def _zone(self, name: str, written: str) -> str:
        """Return the zone in which to read a column. The frames of a series need elapsed time."""
        return written if self.local_time and name != self.spec.time else zones.UTC

    def _refuse_unclear_mark(self, name: str, cells: Distinct, differs: np.ndarray) -> None:
        if (unclear := cells.spread(differs & matches(cells.texts, ","), False)).any():
            raise InputError(
                f"{self.table.cell(name, int(unclear.argmax()))} could have a decimal comma or a "
                "thousands separator. Give `decimal` as ',' or '.'."
            )

    def _note(self, note: str, name: str, notation: Notation | None = None) -> None:
        self._noted[note].append(name)
        if notation:
            self.notations[name] = notation


def _date_notes(zone: str) -> list[str]:
    return [_DATES_NOTE] if zone == zones.UTC else [_DATES_NOTE, _ZONE_NOTE]


def _as_durations(
    cells: Distinct, counts: np.ndarray, kind: Kind | None
) -> list[tuple[np.ndarray, Notation, list[str]]]:
    """Return the reading as durations, if the cells could hardly be anything else."""
    unit = clock_unit(cells.texts)
    days = parse_durations(cells.texts, unit)
    clear = is_clearly_duration(cells.texts) & ~np.isnan(days)
    all_fit = not counts[np.isnan(days)].any()
    # However many there are, 5m may be metres and 5M millions.
    many = np.count_nonzero(counts[~matches(cells.texts, r"^[\d.]+ ?[mA-Z]$")]) > MAX_CODES
    # A few values, not all of which fit, are rather the answers to a question.
    if kind or (many and _most(counts, clear)) or (all_fit and (many or counts[clear].any())):
        return [(days, Notation(clock=unit), [_DURATIONS_NOTE])]
    return []


def _most(counts: np.ndarray, which: np.ndarray) -> bool:
    return bool(counts[which].sum() >= counts.sum() / 2)


def _are_codes(cells: Distinct, counts: np.ndarray, words: np.ndarray) -> bool:
    """Return whether the words are codes with a letter, which makes the numbers codes too."""
    coded = counts[words & matches(cells.texts, _CODE)].sum()
    recur = coded > 1 or np.count_nonzero(counts) < counts.sum() / 2
    return bool(recur and coded > counts[words].sum() / 2)


def _are_typos(counts: np.ndarray, words: np.ndarray) -> bool:
    """Return whether a column's words look like mistakes among numbers, and not categories."""
    typos, total = counts[words].sum(), counts.sum()
    numbers = np.count_nonzero(counts[~words])
    if numbers <= MAX_CODES:
        return typos == 1 and total > 4
    return typos <= max(1, TYPO_SHARE * total) or (words.sum() <= 3 and typos < total / 2)
