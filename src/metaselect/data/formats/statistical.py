"""Read the data files of Stata and SAS."""

import io
import math
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import pandas as pd

from metaselect.data import limits
from metaselect.data.formats.archives import open_binary
from metaselect.data.formats.frames import read_file_frame
from metaselect.data.schema import Schema
from metaselect.data.table import RawTable, listed
from metaselect.errors import InputError

SAS_CHUNK_ROWS = 10_000
XPORT_ZERO = 16.0**-65  # This is what pandas makes of a zero in a SAS transport file.


def read_stata(path: Path, schema: Schema | None) -> RawTable:
    """Return the table with each missing code as a gap, and with value labels in place of codes.

    A column keeps its numbers unless each of its values has a label of its own, since labels also
    mark the ends of a scale, or a special value of a quantity.
    """
    notes = []
    with open_binary(path) as data, _naming_damage(path, "Stata"):
        frame = _stata_frame(data, path, convert_categoricals=False)
        for name, labels in _value_labels(data, path, list(frame)).items():
            if labels is None:
                notes.append(f"Read {name!r} as numbers, since its value labels repeat.")
            elif _had_labels(name, labels, schema) if schema else _all_named(labels):
                frame[name] = labels.cat.rename_categories(_category_name)
            elif not schema and (special := _labelled_values(frame[name], labels)):
                notes.append(
                    f"Read {name!r} as numbers, since only some have labels: {listed(special)}. "
                    "List under `missing` any that mean no value."
                )
    return replace(read_file_frame(_without_blanks(frame), str(path)), notes=tuple(notes))


def read_sas(path: Path, suffix: str, encoding: str | None) -> RawTable:
    """Return the table of a `.sas7bdat` file or of a transport file."""
    # Only the first of these records its encoding.
    kind, default = ("sas7bdat", "infer") if suffix == ".sas7bdat" else ("xport", "utf-8")
    options: dict[str, Any] = {"format": kind, "encoding": encoding or default}
    parts, rows = [], 0
    with (
        open_binary(path) as data,
        _naming_damage(path, "SAS"),
        pd.read_sas(data, chunksize=SAS_CHUNK_ROWS, **options) as reader,
    ):
        if kind == "xport":
            reader.nobs = _transport_rows(data, reader.record_length)
        for part in reader:
            limits.check_shape(path, rows := rows + len(part), part.shape[1])
            parts.append(part.replace(XPORT_ZERO, 0.0))
    frame = pd.concat(parts) if parts else pd.DataFrame()
    return read_file_frame(_without_blanks(frame), str(path))


def _transport_rows(data: IO[bytes], row_bytes: int) -> int:
    """Count the rows, since pandas takes blank cells near the end for padding and loses some."""
    start = data.tell()
    data.seek(-80, io.SEEK_END)
    padding = 80 - len(data.read().rstrip(b" "))
    size = data.tell() - start
    data.seek(start)
    if size % 80:
        raise ValueError("A transport file is made of records of 80 bytes.")
    return math.ceil((size - min(padding, 79)) / row_bytes)


def _stata_frame(data: IO[bytes], path: Path, **options: Any) -> pd.DataFrame:
    data.seek(0)
    with pd.read_stata(data, iterator=True, **options) as reader:
        width = max(len(reader.variable_labels()), 1)
        most = min(limits.MAX_ROWS, limits.MAX_CELLS // width)
        try:
            frame = reader.read(most + 1)
        except StopIteration:
            return pd.DataFrame()
    limits.check_shape(path, len(frame), width)
    return frame


def _value_labels(data: IO[bytes], path: Path, names: list[str]) -> dict[str, pd.Series | None]:
    """Return the columns that have value labels, with None for one whose labels repeat."""
    try:
        frame = _stata_frame(data, path, columns=names)
    except ValueError:  # One such column makes pandas refuse them all, so it is searched for.
        if len(names) <= 1:
            return dict.fromkeys(names)
        half = len(names) // 2
        return _value_labels(data, path, names[:half]) | _value_labels(data, path, names[half:])
    return dict(frame.select_dtypes("category").items())


def _all_named(labels: pd.Series) -> bool:
    return all(isinstance(value, str) for value in labels.cat.categories)


def _had_labels(name: str, labels: pd.Series, schema: Schema) -> bool:
    """Return whether training read labels here, which a few new rows cannot tell by themselves."""
    if name == schema.target.name:
        return not set(schema.target.classes).isdisjoint(labels.cat.categories)
    return schema.kinds.get(name) != "numeric"


def _labelled_values(codes: pd.Series, labels: pd.Series) -> list[str]:
    first = ~codes.duplicated()
    pairs = zip(codes[first], labels[first], strict=True)
    return [f"{code:g} = {label}" for code, label in pairs if isinstance(label, str)]


def _category_name(value: Any) -> str:
    return value if isinstance(value, str) else f"{value:.15g}"


def _without_blanks(frame: pd.DataFrame) -> pd.DataFrame:
    """Make each empty text a gap, as both programs take it to be."""
    texts = frame.select_dtypes(["str", "object"])
    return frame.assign(**{name: column.mask(column == "") for name, column in texts.items()})


@contextmanager
def _naming_damage(path: Path, program: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except UnicodeError as error:
        raise InputError(
            f"{path} has text that is not in {getattr(error, 'encoding', 'its encoding')}. Name "
            "its `encoding`, such as cp1252."
        ) from None
    except (ValueError, LookupError, TypeError, ArithmeticError, struct.error):
        raise InputError(
            f"{path} is cut short, or is not a {program} file of a version that is read. Get a "
            "fresh copy, or save it as CSV."
        ) from None
