"""The reader for each kind of file."""

from pathlib import Path

from metaselect.data.formats.arff import is_arff, read_arff
from metaselect.data.formats.delimited import read_delimited
from metaselect.data.formats.frames import read_parquet
from metaselect.data.formats.spreadsheet import read_spreadsheet
from metaselect.data.formats.text import Bytes, decode, format_of, read_bytes, require_file
from metaselect.data.spec import DatasetSpec
from metaselect.data.table import Table
from metaselect.errors import InputError

OPENING = 1 << 16  # Bytes in which a format shows itself.
NOT_TABLES = (".json", ".jsonl", ".xml", ".html", ".pdf", ".docx", ".zip", ".bz2", ".xz", ".pkl")


def read_table(path: Path, spec: DatasetSpec) -> Table:
    require_file(path)
    suffix = format_of(path)
    try:
        if suffix in (".parquet", ".pq"):
            return read_parquet(path)
        if suffix in (".xlsx", ".xlsm", ".xls", ".ods"):
            return read_spreadsheet(path, spec)
        data = read_bytes(path)
    except OSError as error:
        cause = error.strerror or "it is damaged"
        raise InputError(f"cannot read {path}: {cause}. Check the file.") from None
    if suffix in NOT_TABLES or data[:100].lstrip().lower().startswith((b"<!doctype", b"<html")):
        raise InputError(f"{path} is not a table. Save it as CSV, ARFF, Parquet or xlsx.")
    return read_text_table(data, str(path), spec, suffix)


def read_text_table(data: Bytes, source: str, spec: DatasetSpec, suffix: str = "") -> Table:
    if suffix == ".arff" or is_arff(data[:OPENING]):
        return read_arff(decode(data, source, spec.encoding), source)
    return read_delimited(data, source, spec, uci=suffix in (".data", ".test"))
