"""Choose the reader for a file. Given a schema, read the file as new rows for a trained model."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TextIO

from metaselect.data.formats import suffixes
from metaselect.data.formats.archives import format_of, share_read
from metaselect.data.formats.arff import is_arff, read_arff
from metaselect.data.formats.delimited import read_delimited
from metaselect.data.formats.frames import read_feather, read_parquet
from metaselect.data.formats.json_records import is_json, read_json
from metaselect.data.formats.spreadsheet import read_spreadsheet
from metaselect.data.formats.statistical import read_sas, read_stata
from metaselect.data.formats.text import (
    encoding_notes,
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


def read_table(path: Path, spec: DatasetSpec, schema: Schema | None = None) -> RawTable:
    [table] = read_parts(path, spec, schema, whole=True)
    return table


def read_parts(
    path: Path, spec: DatasetSpec, schema: Schema | None, whole: bool
) -> Iterator[RawTable]:
    """Yield the whole table, within the size limits, or else parts of it if its format allows."""
    require_file(path)
    try:
        suffixes.check_suffix(path, suffix := format_of(path))
        if suffix in suffixes.PARQUET:
            yield from read_parquet(path, whole)
        elif suffix in suffixes.FEATHER:
            yield read_feather(path)
        elif suffix in suffixes.WORKBOOKS:
            yield read_spreadsheet(path, spec, schema)
        elif suffix in suffixes.STATA:
            yield read_stata(path, schema)
        elif suffix in suffixes.SAS:
            yield read_sas(path, suffix, spec.encoding)
        else:
            trained = schema.source.encoding if schema else None
            limited = whole or suffix in suffixes.JSON
            with open_text(path, spec.encoding, limited, trained) as stream:
                encoding = other_encoding(stream)
                for table in read_stream(stream, str(path), spec, suffix, schema, whole):
                    done = share_read(path, stream.buffer)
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
        raise InputError(f"{source} is a web page, not a table. Save it as CSV, Parquet or xlsx.")
    if suffix in suffixes.JSON or is_json(opening):
        yield read_json(stream.read(), source)
    elif suffix == ".arff" or is_arff(opening):
        yield read_arff(stream.read(), source)
    else:
        uci = suffix in (".data", ".test")
        yield from read_delimited(stream, source, spec, uci, schema, whole)
