"""Read new rows, from a file or from memory, by a model's schema."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from metaselect.data.cells import missing
from metaselect.data.cells.names import spelt_as
from metaselect.data.columns.attributes import Values, given_spellings, read_attributes, stacked
from metaselect.data.columns.labels import read_labels
from metaselect.data.columns.weights import (
    checked_weights,
    series_weights,
    weighting_notes,
    weightless_notes,
)
from metaselect.data.dataset import as_frame
from metaselect.data.formats.archives import format_of
from metaselect.data.formats.frames import as_pandas, read_frame
from metaselect.data.formats.reading import read_parts
from metaselect.data.formats.text import encoding_notes
from metaselect.data.new_rows.anomalies import Anomalies, count_anomalies, describe_anomalies
from metaselect.data.new_rows.conforming import conform, match_names
from metaselect.data.new_rows.few_rows import few_rows
from metaselect.data.new_rows.pairing import pair_columns
from metaselect.data.schema import Column, Schema
from metaselect.data.series.assembly import nest_frames
from metaselect.data.series.long_tables import check_alike
from metaselect.data.series.ts_files import read_ts
from metaselect.data.spec import checked_spec
from metaselect.data.table import RawTable, counted, listed, respellings
from metaselect.errors import InputError

Labels: TypeAlias = pd.Categorical | np.ndarray  # The classes or the numbers of some rows.


@dataclass(frozen=True, eq=False)
class NewRows:
    """These are rows to predict. A chunk's notes and counts cover the earlier chunks too."""

    X: pd.DataFrame  # As in a `Dataset`, but with the source's index, or the series' identifiers.
    notes: tuple[str, ...] = ()
    anomalies: dict[str, Anomalies] = field(default_factory=dict)
    as_written: dict[str, np.ndarray] = field(default_factory=dict)
    # Positions in the trained classes and then the new, or -1. For a numeric target, it or NaN.
    y: np.ndarray | None = None
    new_classes: tuple[str, ...] = ()
    progress: float = 1.0  # The share of the source that has been read.
    weights: np.ndarray | None = None  # Of labelled rows. One of weight 0 is to be left out.

    @property
    def kept(self) -> pd.DataFrame:
        """Return the columns that the user asked to keep, as text."""
        return pd.DataFrame(self.as_written, self.X.index, dtype="str")


def read_rows(
    source: object, schema: Schema, keep: Sequence[str] = (), labelled: bool = False, **keys: Any
) -> NewRows:
    """Read every row of a file, table or array. `keys` are the options for reading a file."""
    [rows] = _Reader(source, schema, keep, labelled, keys).read(whole=True)
    return rows


def read_chunks(
    source: object, schema: Schema, keep: Sequence[str] = (), labelled: bool = False, **keys: Any
) -> Iterator[NewRows]:
    """Yield the rows in chunks, so that a CSV or Parquet file of any size fits in memory."""
    return _Reader(source, schema, keep, labelled, keys).read(whole=schema.is_temporal)


class _Reader:
    def __init__(
        self, source: Any, schema: Schema, keep: Sequence[str], labelled: bool, keys: dict[str, Any]
    ) -> None:
        self.source, self.schema, self.keep, self.labelled = source, schema, keep, labelled
        self.path = Path(source).expanduser() if isinstance(source, str | os.PathLike) else None
        self.spec = checked_spec(**schema.source.keys | keys | {"path": self.path or "X"})
        self.notes: dict[str, None] = {}
        self.anomalies: dict[str, Anomalies] = {}
        self.rows = self.unlabelled = self.matched = self.weightless = 0
        self.asks_for_weight = bool(keys.get("weight"))  # Otherwise the column may be absent.
        self.new_classes: dict[str, int] = {}
        self.progress = 1.0

    def read(self, whole: bool) -> Iterator[NewRows]:
        is_plain = not (self.keep or self.labelled or self.schema.is_temporal)
        if self.path and self.schema.is_temporal and format_of(self.path) == ".ts":
            yield self._from_ts(self.path)
        elif self.path:
            yield from self._from_tables(read_parts(self.path, self.spec, self.schema, whole))
        elif (frame := as_pandas(self.source)) is None:
            yield from self._from_tables([read_frame(self.source, "X")])
        elif is_plain and (columns := few_rows(frame, self.schema, self.spec)):
            yield self._rows(self._typed(columns, frame.index), {}, None)
        else:
            # What a Parquet file held as a column, pandas may hold as the index.
            indexed = [
                n
                for n in frame.index.names
                if n and n in (*self.schema.kinds, *self.keep, self.spec.weight) and n not in frame
            ]
            table = read_frame(frame.reset_index(indexed) if indexed else frame, "X")
            yield from self._from_tables([table], frame.index)
        if self.weightless and not self.matched:
            raise InputError(
                f"{self.path or 'X'}: every row that could be scored has the weight 0. "
                "Check the weights."
            )
        if self.labelled and not self.matched:
            classes = self.schema.target.classes
            if not classes:
                raise InputError(
                    f"{self.path or 'X'}: no row has a number in column {self._target()!r}. "
                    "Fill it in."
                )
            raise InputError(
                f"{self.path or 'X'}: no row has one of the classes {listed(classes)} "
                f"in column {self._target()!r}. It must be filled in, and spelt the same."
            )

    def _from_tables(
        self, tables: Iterable[RawTable], index: pd.Index | None = None
    ) -> Iterator[NewRows]:
        names = None
        for table in tables:
            if names is None:
                names, notes = pair_columns(table, self.schema, self.spec)
                self.notes |= dict.fromkeys(notes)
            self.notes |= dict.fromkeys(table.notes)
            self.progress = table.progress
            written = {name: _as_written(table, names, name) for name in self.keep}
            table = table.renamed(names)
            table.require([*self.schema.names, *([self._target()] if self.labelled else [])])
            columns = [
                conform(table, c, self.schema.source, self.spec) for c in self.schema.columns
            ]
            default = pd.RangeIndex(self.rows, self.rows + len(table))
            X = self._typed(columns, default if index is None else index)
            if self.schema.is_temporal:
                yield self._nested(X.reset_index(drop=True), table, written)
            elif self.labelled:
                labels = self._labels(table)
                yield self._rows(X, written, labels, self._weights(table, ~pd.isna(labels)))
            else:
                yield self._rows(X, written, None)

    def _typed(self, columns: list[Values], index: pd.Index) -> pd.DataFrame:
        """Count the unexpected values in the columns, and return the columns as a table."""
        schema = self.schema
        others: dict[int, pd.api.extensions.ExtensionArray] = {
            j: columns[j] for j, c in enumerate(schema.columns) if c.kind in ("nominal", "text")
        }
        numeric = [values for j, values in enumerate(columns) if j not in others]
        numbers = stacked(numeric, len(index), self.spec)
        numbers[np.isinf(numbers)] = np.nan
        self.rows += len(index)
        for name, found in count_anomalies(schema, numbers, others).items():
            self.anomalies[name] = self.anomalies.get(name, Anomalies()) + found
        for j, values in others.items():
            if level := schema.columns[j].gap_level:
                others[j] = values.fillna(level)
        dates = [name for name, kind in schema.kinds.items() if kind == "date"]
        return as_frame(schema.index.view(), numbers, others, index, dates)

    def _rows(
        self,
        X: pd.DataFrame,
        written: dict[str, np.ndarray],
        labels: Labels | None,
        weights: np.ndarray | None = None,
    ) -> NewRows:
        notes = [*self.notes, *describe_anomalies(self.schema, self.anomalies, self.rows)]
        y, counts = None, np.full(len(X), True) if weights is None else weights > 0
        self.weightless += int(np.sum(~counts))
        notes += weightless_notes(self.weightless)
        if isinstance(labels, np.ndarray):
            y = labels
            self.matched += int(np.sum(~np.isnan(y) & counts))
            self.unlabelled += int(np.sum(np.isnan(y)))
        elif labels is not None:
            known = len(self.schema.target.classes)
            new = [
                self.new_classes.setdefault(name, known + len(self.new_classes))
                for name in labels.categories[known:]
            ]
            y = np.array([*range(known), *new, -1])[labels.codes]
            self.matched += int(np.sum((y >= 0) & (y < known) & counts))
            self.unlabelled += int(np.sum(y < 0))
        if self.unlabelled:
            noun = self.schema.target.noun
            notes.append(f"The {noun} is empty in {counted(self.unlabelled, 'row')}.")
        if self.new_classes:
            notes.append(f"Classes that training did not have: {listed(self.new_classes)}.")
        return NewRows(
            X,
            tuple(notes),
            dict(self.anomalies),
            written,
            y,
            tuple(self.new_classes),
            self.progress,
            weights,
        )

    def _target(self) -> str:
        if target := self.spec.target or self.schema.target.name:
            return target
        raise InputError("this model does not know the name of its target column. Give `target`.")

    def _labels(self, table: RawTable) -> Labels:
        if column := self.schema.numeric_target:
            table = replace(table, columns={column.name: table.columns[self._target()]})
            values = conform(table, column, self.schema.source, self.spec)
            [numbers] = stacked([values], len(table), self.spec)
            return np.where(np.isinf(numbers), np.nan, numbers)
        cells = table.cells(self._target())
        absent = spelt_as(cells.texts, missing.IN_NAMES | given_spellings(self.spec))
        dtype = pd.CategoricalDtype(pd.Index(self.schema.target.classes, dtype="str"))
        return match_names(cells, absent, self.schema.vocabulary, dtype)

    def _weights(
        self, table: RawTable, needed: np.ndarray, series: pd.Categorical | None = None
    ) -> np.ndarray | None:
        """Return the weights of a table's rows, if it has any. The `needed` rows must have one."""
        name, weights = self.spec.weight, table.weights
        if name and (name in table.columns or self.asks_for_weight):
            table.require([name])
            values = conform(table, Column(name, "numeric"), self.schema.source, self.spec)
            [weights] = stacked([values], len(table), self.spec)
        elif name and weights is None:
            note = (
                f"Training was weighted by {name!r}, which these rows lack, so they count equally."
            )
            self.notes[note] = None
        else:
            name = None
        if weights is None:
            return None
        if series is not None:
            weights = series_weights(weights, table, name, series)
        self.notes |= dict.fromkeys(weighting_notes(weights, table, name))
        return checked_weights(weights, table, name, needed)

    def _nested(
        self, frames: pd.DataFrame, table: RawTable, written: dict[str, np.ndarray]
    ) -> NewRows:
        """Turn a table with a row per frame into one with a row per series."""
        series, time, source = self.spec.series, self.spec.time, self.schema.source
        if not series:
            raise InputError(
                f"{table.source}: the training series came from a .ts file, so these must too."
            )
        table.require([series, *filter(None, [time])])
        notation = source.notation(time or "")
        if time and (notation.day_first is not None or notation.zone):
            frames[time] = conform(table, Column(time, "date"), source, self.spec)
        elif time:
            frames[time] = read_attributes(table, [time], self.spec, {})[0][time]
        frames[series] = read_labels(table, series, self.spec)
        target, weights = self._target() if self.labelled else None, None
        if target:
            frames[target] = self._labels(table)
            needed = frames[series].isin(frames[series][frames[target].notna()]).to_numpy()
            weights = self._weights(table, needed, pd.Categorical(frames[series]))
        filled = np.flatnonzero(frames.notna().any(axis=1))
        nested = nest_frames(frames, table, self.spec, target)[0]
        check_alike(nested, self.schema.kinds, self.schema.interval, table.source)
        self.notes |= dict.fromkeys(nested.notes)
        first = filled[nested.rows]
        X = nested.X.set_index(pd.Index(frames[series].to_numpy()[first], name="series"))
        labels = pd.Series(nested.labels).astype(frames[target].dtype).values if target else None
        written = {name: cells[first] for name, cells in written.items()}
        return self._rows(X, written, labels, None if weights is None else weights[first])

    def _from_ts(self, path: Path) -> NewRows:
        if self.keep:
            raise InputError(f"{path} has no named columns to keep.")
        series = read_ts(path, self.spec.encoding, self.schema.source.encoding)
        self.notes |= dict.fromkeys(encoding_notes(series.encoding))
        check_alike(series, self.schema.kinds, self.schema.interval, str(path))
        labels = None
        if self.labelled:
            column = pd.DataFrame({self._target(): pd.Categorical(series.labels)})
            labels = self._labels(read_frame(column, str(path)))
        return self._rows(series.X[self.schema.names].rename_axis("series"), {}, labels)


def _as_written(table: RawTable, names: dict[str, str], name: str) -> np.ndarray:
    """Return a column's text as it was written, found by its name here or in training."""
    trained = {new: old for old, new in names.items()}
    respelt = {wanted: given for given, wanted in respellings(table.columns, [name]).items()}
    given = trained.get(name) or respelt.get(name, name)
    table.require([given])
    cells = table.cells(given, verbatim=True)
    return cells.spread(cells.texts.to_numpy(zero_copy_only=False), "")
