"""Use Arrow to parse text that has the same number of cells in every row."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

import numpy as np
import pyarrow as pa
from pyarrow import csv

from metaselect.data.cells import missing

Hints = dict[int, pa.DataType]  # By position. Converting a column while parsing saves a pass.
NUMBERS = pa.float64()
FEW_TEXTS = pa.dictionary(pa.int32(), pa.string())

GAPS = missing.BLANK | {"NA", "N/A", "NULL", "null", "None", "#N/A", " ?", " "}


def count_lines(data: bytes) -> int:
    breaks = sum(np.count_nonzero(block) for _, block in _line_feeds(data))
    return int(breaks) + (data[-1:] != b"\n")


def filled_lines(data: bytes) -> np.ndarray:
    """Return the zero-based numbers of the lines that are not empty."""
    breaks = [np.flatnonzero(block) + at for at, block in _line_feeds(data)]
    ends = np.concatenate([*breaks, [len(data)]])
    return np.flatnonzero(np.diff(ends, prepend=-1) - 1)


def _line_feeds(data: bytes) -> Iterator[tuple[int, np.ndarray]]:
    """Yield offsets and masks of line feeds, in blocks that fit in the processor's cache."""
    codes, step = np.frombuffer(data, np.uint8), 1 << 18
    return ((at, codes[at : at + step] == ord("\n")) for at in range(0, len(codes), step))


def read_rows(
    rows: Iterable[str], width: int, hints: Hints, decimal: str = "."
) -> list[pa.ChunkedArray]:
    """Return the columns of rows that are known to be valid CSV, each with its line ending."""
    data, longest = bytearray(), 0
    for row in rows:
        data += row.encode()
        longest = max(longest, len(row))
    columns = read_grid(data, width, hints, decimal=decimal, longest=4 * longest)
    assert columns is not None
    return columns


def read_grid(
    data: bytes | bytearray,
    width: int,
    hints: Hints,
    *,
    delimiter: str = ",",
    decimal: str = ".",
    longest: int = 0,
) -> list[pa.ChunkedArray] | None:
    """Return the columns as text, or None if a row has another width.

    Those hinted as numbers come as floats if all of them can. A cell may hold a line break only
    if the `longest` row's size is known.
    """
    names = [str(j) for j in range(width)]
    # A block must hold a whole row, and should hold many.
    block = min(max(1 << 20, width << 12, 2 * longest), 2**31 - 1)
    reading = csv.ReadOptions(use_threads=False, block_size=block, column_names=names)
    parsing = csv.ParseOptions(delimiter=delimiter, newlines_in_values=longest > 0)
    cautious = {j: hint for j, hint in hints.items() if hint != NUMBERS}
    for attempt in (hints, cautious)[: 1 + (len(cautious) < len(hints))]:
        types = {name: attempt.get(j, pa.string()) for j, name in enumerate(names)}
        converting = csv.ConvertOptions(
            check_utf8=False, column_types=types, null_values=list(GAPS), decimal_point=decimal
        )
        with suppress(pa.ArrowInvalid):
            # Arrow's own pool is slower to start, and a process reads one dataset.
            pool = pa.system_memory_pool()
            return csv.read_csv(pa.py_buffer(data), reading, parsing, converting, pool).columns
    return None
