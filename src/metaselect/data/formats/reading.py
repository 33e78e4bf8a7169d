"""Choose the reader for a file. Given a schema, read the file as new rows for a trained model."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TextIO

from metaselect.data.formats.arff import is_arff, read_arff
from metaselect.data.formats.delimited import read_delimited
from metaselect.data.formats.frames import read_parquet
from metaselect.data.formats.spreadsheet import read_spreadsheet
from metaselect.data.formats.text import (
    encoding_notes,
    format_of,
    not_text,
    open_text,
    other_encoding,
    require_file,
)
from metaselect.data.schema import Schema
from metaselect.data.spec import DatasetSpec
from metaselect.data.table import RawTable
from metaselect.errors import InputError

OPENING = 1 << 16  # Characters in which a format shows itself.
NOT_TABLES = (".json", ".jsonl", ".xml", ".html", ".pdf", ".docx", ".zip", ".bz2", ".xz", ".pkl")


def read_table(path: Path, spec: DatasetSpec, schema: Schema | None = None) -> RawTable:
    [table] = read_parts(path, spec, schema, whole=True)
    return table


def read_parts(
    path: Path, spec: DatasetSpec, schema: Schema | None, whole: bool
) -> Iterator[RawTable]:
    """Yield the whole table, within the size limits, or else parts of it if its format allows."""
    require_file(path)
    suffix = format_of(path)
    try:
        if suffix in NOT_TABLES:
            raise _not_a_table(path)
        if suffix in (".parquet", ".pq"):
            yield from read_parquet(path, whole)
        elif suffix in (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"):
            yield read_spreadsheet(path, spec, schema)
        else:
            trained = schema.source.encoding if schema else None
            with open_text(path, spec.encoding, whole, trained) as stream:
                encoding = other_encoding(stream)
                size = path.stat().st_size  # Nothing, for a pipe.
                for table in read_stream(stream, str(path), spec, suffix, schema, whole):
                    done = os.lseek(stream.fileno(), 0, os.SEEK_CUR) / size if size else 1.0
                    notes = (*encoding_notes(encoding), *table.notes)
                    yield replace(table, encoding=encoding, notes=notes, progress=done)
    except OSError as error:
        cause = error.strerror or "it is damaged"
        raise InputError(f"cannot read {path}: {cause}. Check the file.") from None


def read_stream(
    stream: TextIO,
    source: str,
    spec: DatasetSpec,
    suffix: str = "",
    schema: Schema | None = None,
    whole: bool = True,
) -> Iterator[RawTable]:
    opening = stream.read(OPENING)
    stream.seek(0)
    if "\0" in opening:
        raise not_text(source, spec.encoding, ", for it holds NUL characters")
    if re.match(r"(?i)\s*<(!doctype|html)", opening):
        raise _not_a_table(source)
    if suffix == ".arff" or is_arff(opening):
        yield read_arff(stream.read(), source)
    else:
        uci = suffix in (".data", ".test")
        yield from read_delimited(stream, source, spec, uci, schema, whole)


def _not_a_table(source: object) -> InputError:
    return InputError(f"{source} is not a table. Save it as CSV, ARFF, Parquet or xlsx.")
