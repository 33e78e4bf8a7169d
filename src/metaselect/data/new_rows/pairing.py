"""Match the columns of new rows to those of the training data."""

from collections.abc import Sequence

import numpy as np

from metaselect.data.cells import missing
from metaselect.data.cells.durations import parse_durations
from metaselect.data.cells.names import spelt_as
from metaselect.data.cells.numbers import parse_numbers
from metaselect.data.formats.margins import is_blank
from metaselect.data.new_rows.conforming import conform
from metaselect.data.schema import Schema
from metaselect.data.spec import DatasetSpec
from metaselect.data.table import RawTable, counted, listed, respellings
from metaselect.errors import InputError

SAMPLE = 200  # Rows that decide between orders of unnamed columns.


def pair_columns(
    table: RawTable, schema: Schema, spec: DatasetSpec
) -> tuple[dict[str, str], list[str]]:
    """Return the training name of each column that is unnamed or named otherwise, and notes."""
    given, source = list(table.columns), schema.source
    needed = [*schema.names, *filter(None, (spec.series, spec.time))]
    numbered = table.typed and all(map(str.isdecimal, given)) and not set(needed) <= set(given)
    if numbered and given != [str(j) for j in range(len(given))] and not source.has_header:
        return {name: f"x{name}" for name in given}, []  # As pandas reads a file without a header.
    if not table.has_header or (numbered and given == [str(j) for j in range(len(given))]):
        order = _training_order(table, schema, spec, needed)
        note = f"{table.source} does not name its columns, so they are taken as {listed(order)}."
        named = source.has_header and source.names and order != given[: len(order)]
        spare = {name: f"{name} (blank)" for name in given[len(order) :]}
        return dict(zip(given, order, strict=False)) | spare, [note] if named else []
    names = respellings(given, [*source.names, *needed, *filter(None, [schema.target.name])])
    for name in table.repeated:
        if (meant := names.get(name, name)) in needed and f"{meant}.1" not in (
            *source.names,
            *needed,
        ):
            raise InputError(f"{table.source} has several columns called {name!r}. Keep one.")
    if not source.has_header and set(needed).isdisjoint([*given, *names.values()]):
        raise InputError(
            f"{table.source} names its columns ({listed(given, 3)}), but the training data did "
            "not, so they cannot be matched. Give them without names, in the training order."
        )
    return names, []


def _training_order(
    table: RawTable, schema: Schema, spec: DatasetSpec, needed: list[str]
) -> list[str]:
    """Return names for unnamed columns, from the order of the training columns.

    The new rows may lack the target, and the columns that training did not use.
    """
    given, everything = list(table.columns), schema.source.names
    if not everything:  # An old model knows the positions of its attributes only by their names.
        return needed if len(given) == len(needed) else given
    orders = [
        [
            name
            for name in everything
            if name not in left_out and (labelled or name != schema.target.name)
        ]
        for left_out in (
            set(),
            set(schema.source.ignored),
            set(everything) - {*needed, schema.target.name},
        )
        for labelled in (True, False)
    ]
    orders = [order for j, order in enumerate(orders) if order not in orders[:j]]
    width = len(given)
    while width > len(everything) and is_blank(table.columns[given[width - 1]]):
        width -= 1
    candidates = [order for order in orders if len(order) == width]
    if not candidates:
        raise InputError(
            f"{table.source} has {counted(width, 'column')} without names, where the training "
            f"data has {len(everything)}: {listed(everything, 12)}. Give those, with or without "
            "the target, or name them in a header."
        )
    sample = table.keep(np.arange(len(table)) < SAMPLE) if len(orders) > 1 else table
    fitting = [order for order in candidates if _holds_target(sample, order, schema)]
    if len(fitting) > 1:
        fitting = [order for order in fitting if _is_readable(sample, order, schema, spec)]
    if len(fitting) != 1:
        either = " or ".join(f"[{listed(order)}]" for order in candidates)
        raise InputError(
            f"{table.source}, {table.place(0)}: the columns have no names, and the values do not "
            f"show that they are {either}. Name them in a header."
        )
    return fitting[0]


def _holds_target(table: RawTable, order: Sequence[str], schema: Schema) -> bool:
    """Return whether this order's target, if any, mostly holds plausible or missing values."""
    if schema.target.name not in order:
        return True
    cells = table.cells(list(table.columns)[order.index(schema.target.name)])
    if column := schema.numeric_target:
        low, high = column.plausible
        readings = [parse_numbers(cells.texts, mark) for mark in ".,"]
        readings.append(
            parse_durations(cells.texts, schema.source.notation(column.name).clock or "hours")
        )
        known = np.any([(low <= values) & (values <= high) for values in readings], axis=0)
    else:
        known = schema.vocabulary.find(cells.texts.to_pylist()) >= 0
    strange = ~(known | spelt_as(cells.texts, missing.IN_NUMBERS))
    return bool(cells.counts()[strange].sum() <= len(table) / 10)


def _is_readable(table: RawTable, order: Sequence[str], schema: Schema, spec: DatasetSpec) -> bool:
    table = table.renamed(dict(zip(table.columns, order, strict=False)))
    try:
        for column in schema.columns:
            conform(table, column, schema.source, spec)
    except InputError:
        return False
    return True
