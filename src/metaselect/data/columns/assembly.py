"""Build a `Dataset` from a source's tables, under the same policies for every source."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import union_categoricals

from metaselect.data.columns.attributes import AttributeReader, read_attributes
from metaselect.data.columns.labels import check_classes, class_position, cost_matrix, read_labels
from metaselect.data.columns.quantities import check_quantities, read_quantities
from metaselect.data.columns.screening import screen
from metaselect.data.columns.weights import (
    checked_weights,
    given_weights,
    joined_weights,
    require_weight,
    unequal,
    weighting_notes,
    weightless_notes,
)
from metaselect.data.dataset import Dataset, Split
from metaselect.data.schema import Source
from metaselect.data.spec import DatasetSpec
from metaselect.data.table import RawTable, counted, listed
from metaselect.errors import InputError
from metaselect.targets.classes.target import Classes, positive_class
from metaselect.targets.numbers.target import Numbers
from metaselect.targets.target import Target

# What these say holds for the data, and not just for one file of it.
LASTING_KEYS = {"missing", "date_format", "series", "time", "weight"}


def assemble(table: RawTable, spec: DatasetSpec, splits: Sequence[Split] | None = None) -> Dataset:
    """Return a table as a dataset, with the given splits of its rows if there are any."""
    target, notes = choose_target(table, spec)
    names = attribute_names([table], spec, target)
    labels = read_labels(table, target, spec)
    subject = f"{table.source}: the target {target!r}"
    dataset, known = with_target(table, [labels], subject, target, spec, splits)

    # Rows without a target go first, so that a footnote or a line of units cannot decide a type.
    whole, table = table, table.keep(known)
    reader = AttributeReader(table, spec)
    if (weights := given_weights(reader)) is not None:
        require_weight(checked_weights(weights, table, spec.weight), table.source)
        if not weights.all():
            # Read again without them, so that they decide no class and no type.
            kept = ~known
            kept[known] = weights > 0
            rest = without_weightless(whole, kept)
            return assemble(rest, spec, splits and _renumbered(splits, kept))
    notes += weighting_notes(weights, table, spec.weight)
    named = [*spec.types, *filter(None, [spec.order])]
    X, screening_notes = screen(
        reader.read(names, spec.types), dataset.y, dataset.target, keep=named
    )
    if X.empty:
        raise InputError(
            f"{table.source} has no attribute to learn from. {' '.join(screening_notes)}"
        )
    if table.repeated:
        notes.append(f"Repeated column names get .1, .2 and so on: {listed(table.repeated)}.")
    found = [*table.notes, *notes, *dataset.notes, *reader.notes(), *screening_notes]
    return replace(
        dataset,
        X=X,
        groups=group_codes(table, spec),
        order=row_order(table, spec),
        weights=unequal(weights),
        notes=tuple(dict.fromkeys(found)),
        source=source_of(reader, dataset),
    )


def without_weightless(table: RawTable, kept: np.ndarray) -> RawTable:
    """Return the table of the `kept` rows, with a note that the others have the weight 0."""
    return replace(table.keep(kept), notes=(*table.notes, *weightless_notes(int(np.sum(~kept)))))


def source_of(reader: AttributeReader, dataset: Dataset) -> Source:
    """Return a record of how the reader's table, and the dataset's target, were written."""
    table, spec, target = reader.table, reader.spec, str(dataset.target.name)
    is_text = not pa.types.is_floating(table.columns[target].type) and target not in table.spelt_out
    return Source(
        names=tuple(table.columns),
        ignored=tuple(spec.ignore),
        has_header=table.has_header,
        subheader=table.subheader,
        delimiter=table.delimiter,
        decimal=table.decimal,
        encoding=table.encoding,
        notations=reader.notations | dataset.source.notations,
        keys=spec.model_dump(include=LASTING_KEYS, exclude_none=True),
        label_type="str" if table.typed and is_text and dataset.classes else None,
    )


def with_test_rows(
    training: Dataset,
    X: pd.DataFrame,
    y: np.ndarray,
    weights: np.ndarray | None,
    new_classes: tuple[str, ...],
    notes: Sequence[str],
    spec: DatasetSpec,
) -> Dataset:
    """Append test rows, read by the training schema, and return a dataset with that one split."""
    name, classes = str(training.target.name), training.target.classes
    subject = f"{spec.path}: the target {name!r}"
    if weights is not None:
        X, y, weights = X[weights > 0], y[weights > 0], weights[weights > 0]
    if classes:
        trained = pd.Categorical.from_codes(training.y, pd.Index(classes, dtype="str"))
        labels = pd.Categorical.from_codes(y, pd.Index(classes + new_classes))
        both = _with_classes([trained, labels.remove_unused_categories()], subject, name, spec)
    else:
        both = _with_numbers([training.y, y], subject, name, spec)
    known = y >= 0 if classes else ~np.isnan(y)
    test, tested = X[known], None if weights is None else weights[known]
    both = replace(
        both, weights=joined_weights([training.weights, tested], [len(training.y), len(test)])
    )
    joined = pd.DataFrame(
        {
            name: union_categoricals([column, test[name]], sort_categories=True)
            if isinstance(column.dtype, pd.CategoricalDtype)
            else pd.concat([column, test[name]], ignore_index=True)
            for name, column in training.X.items()
        }
    )
    joined.attrs = training.X.attrs
    found = [*training.notes, *both.notes, *(f"In the test file: {note}" for note in notes)]
    return replace(both, X=joined, notes=tuple(dict.fromkeys(found)), source=training.source)


def choose_target(table: RawTable, spec: DatasetSpec) -> tuple[str, list[str]]:
    if spec.target:
        return spec.target, []
    others = {*spec.ignore, spec.group, spec.order, spec.weight, spec.series, spec.time}
    candidates = [name for name in table.columns if name not in others]
    if not candidates:
        raise InputError(f"{table.source} has no column left for the target. Ignore fewer.")
    note = f"The target is the last column, {candidates[-1]!r}; `target` chooses another."
    return candidates[-1], [note]


def attribute_names(tables: Sequence[RawTable], spec: DatasetSpec, target: str) -> list[str]:
    """Return the columns to learn from, after checking that all those the spec names exist."""
    first = tables[0]
    roles = [name for name in (target, spec.group, spec.weight, spec.series, spec.time) if name]
    first.require([*roles, *filter(None, [spec.order]), *spec.ignore, *spec.types])
    if target in spec.ignore or target in (spec.group, spec.order, spec.weight):
        raise InputError(
            f"{first.source}: {target!r} is the target, so it cannot have another use."
        )
    for name in (target, spec.weight):
        if name in first.repeated:
            raise InputError(
                f"{first.source} has several columns called {name!r}. Rename all but one."
            )
    set_aside = {*roles, *spec.ignore}
    names = [name for name in first.columns if name not in set_aside]
    if not names:
        raise InputError(
            f"{first.source} has no column beside {listed(first.columns)} to learn from. "
            "Check `ignore`, or give the `delimiter`."
        )
    for table in tables[1:]:
        table.require([name for name in (*roles, *names) if name != spec.weight])
    return names


def with_target(
    table: RawTable,
    parts: Sequence[pd.Categorical],
    subject: str,
    name: str,
    spec: DatasetSpec,
    splits: Sequence[Split] | None = None,
) -> tuple[Dataset, np.ndarray]:
    """Return a dataset, still without attributes, of the rows that have a target, and their mask.

    `parts` is the table's target read as names: whole, or as its training and its test rows.
    """
    reader, labels = AttributeReader(table, spec), union_categoricals(parts)
    numbers, notes = read_quantities(reader, name, labels, subject)
    if numbers is None:
        dataset, known = _with_classes(parts, subject, name, spec, splits), ~labels.isna()
    else:
        values = np.split(numbers, np.cumsum([len(part) for part in parts[:-1]], dtype=int))
        dataset, known = _with_numbers(values, subject, name, spec, splits), ~np.isnan(numbers)
        dataset = replace(dataset, source=Source(notations=reader.notations))
    return replace(dataset, notes=(*notes, *dataset.notes)), known


def _with_classes(
    parts: Sequence[pd.Categorical],
    subject: str,
    name: str,
    spec: DatasetSpec,
    splits: Sequence[Split] | None = None,
) -> Dataset:
    labels = union_categoricals(parts, sort_categories=True)
    known = ~labels.isna()
    notes = check_classes(labels[known], subject) + _left_out(known, "class")
    if len(parts) == 2:
        notes += _compare_classes(parts[0], parts[1], subject)
        splits = _one_split(len(parts[0]), len(labels))
    classes = tuple(labels.categories.tolist())
    y = labels.codes[known].astype(np.int64)
    costs = None if spec.costs is None else cost_matrix(spec.costs, classes)
    positive = positive_class(classes, y)
    if spec.positive:
        positive = class_position(spec.positive, classes, "positive")
    return _dataset(y, Classes(classes, name, costs, positive), known, splits, notes, spec)


def _with_numbers(
    parts: Sequence[np.ndarray],
    subject: str,
    name: str,
    spec: DatasetSpec,
    splits: Sequence[Split] | None = None,
) -> Dataset:
    for key in ("costs", "positive"):
        if getattr(spec, key):
            raise InputError(
                f"{subject} is read for regression, but `{key}` is for classes. Leave it out, or "
                "give `task` as classification."
            )
    values, trained = np.concatenate(parts), parts[0][~np.isnan(parts[0])]
    known = ~np.isnan(values)
    check_quantities(trained, subject)
    if len(parts) == 2:
        if known.sum() == len(trained):
            raise InputError(f"{subject} has no number in the test file. Fill it in.")
        splits = _one_split(len(parts[0]), len(values))
    notes = _left_out(known, "target")
    return _dataset(values[known], Numbers.of(trained, name), known, splits, notes, spec)


def _dataset(
    y: np.ndarray,
    target: Target,
    known: np.ndarray,
    splits: Sequence[Split] | None,
    notes: list[str],
    spec: DatasetSpec,
) -> Dataset:
    return Dataset(
        pd.DataFrame(),
        y,
        target,
        splits=None if splits is None else _renumbered(splits, known),
        notes=tuple(notes),
        group_column=spec.group,
        order_column=spec.order,
        weight_column=spec.weight,
    )


def _left_out(known: np.ndarray, noun: str) -> list[str]:
    count = int(np.sum(~known))
    return [f"Left out {counted(count, 'row')} without a {noun}."] if count else []


def _one_split(trained: int, rows: int) -> list[Split]:
    return [Split(np.arange(trained), np.arange(trained, rows))]


def group_codes(table: RawTable, spec: DatasetSpec) -> np.ndarray | None:
    if spec.group is None:
        return None
    groups = read_labels(table, spec.group, spec)
    if (blank := groups.isna()).any():
        place = table.place(int(blank.argmax()))
        raise InputError(f"{table.source}, {place}: the group {spec.group!r} is empty. Fill it in.")
    if len(groups.categories) < 2:
        raise InputError(f"{table.source}: {spec.group!r} has one group, and folds need several.")
    return groups.codes.astype(np.int64)


def row_order(table: RawTable, spec: DatasetSpec) -> np.ndarray | None:
    """Return a number for each row that says when it happened."""
    if spec.order is None:
        return None
    column = read_attributes(table, [spec.order], spec, {})[0][spec.order]
    if (blank := column.isna()).any():
        place = table.place(int(blank.argmax()))
        raise InputError(f"{table.source}, {place}: the order {spec.order!r} is empty. Fill it in.")
    if column.nunique() < 2:
        raise InputError(f"{table.source}: {spec.order!r} has one value, so it orders nothing.")
    if column.dtype.kind == "f":
        return column.to_numpy()
    periods = column.cat.categories
    if periods.str.fullmatch(r"\d+").all():
        return column.astype(float).to_numpy()
    # Periods such as 2024-Q1 and 2024-W05 sort as text, if they are all written alike.
    if (
        periods.str.match(r"\d{4}").all()
        and periods.str.replace(r"\d", "0", regex=True).nunique() == 1
    ):
        return column.cat.codes.to_numpy(np.float64)
    raise InputError(
        f"{table.source}: the order {spec.order!r} holds {listed(periods, 3)}. It needs numbers "
        "or dates."
    )


def _compare_classes(train: pd.Categorical, test: pd.Categorical, subject: str) -> list[str]:
    unseen = test.categories.difference(train.categories).tolist()
    if len(train.categories) < 2 or len(unseen) == len(test.categories):
        raise InputError(
            f"{subject} has [{listed(train.categories)}] in training and "
            f"[{listed(test.categories)}] in the test file. Training needs two classes or more, "
            "and the test rows need classes that are spelt the same."
        )
    return [f"Classes that only the test file has: {listed(unseen)}."] if unseen else []


def _renumbered(splits: Sequence[Split], kept: np.ndarray) -> tuple[Split, ...]:
    position = np.cumsum(kept) - 1
    renumbered = (
        Split(position[train[kept[train]]], position[test[kept[test]]], repeat)
        for train, test, repeat in splits
    )
    return tuple(split for split in renumbered if len(split.test))
