"""Refuse datasets that are too large to hold in memory."""

from metaselect.errors import InputError

MAX_BYTES = 2_000_000_000  # Of a file, once unpacked.
MAX_ROWS = 10_000_000
MAX_COLUMNS = 100_000
MAX_CELLS = 500_000_000
MAX_CLASSES = 1_000


def check_bytes(source: object, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{source} holds more than the limit of {MAX_BYTES:,} bytes. Use a sample of its rows."
        )


def check_shape(source: object, rows: int, columns: int) -> None:
    for count, limit, unit, fix in (
        (columns, MAX_COLUMNS, "columns", "Keep fewer columns."),
        (rows, MAX_ROWS, "rows", "Use a sample of its rows."),
        (rows * columns, MAX_CELLS, "cells", "Use a sample of its rows, or fewer columns."),
    ):
        if count > limit:
            raise InputError(f"{source} has more {unit} than the limit of {limit:,}. {fix}")
