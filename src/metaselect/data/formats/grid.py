"""Text with the same number of cells in every row, parsed by Arrow."""

from collections.abc import Collection
from contextlib import suppress

import pyarrow as pa
from pyarrow import csv

from metaselect.data.cells import missing

GAPS = missing.BLANK | {"NA", "N/A", "NULL", "null", "None", "#N/A", " ?", " "}


def read_grid(
    data: bytes | memoryview,
    width: int,
    numeric: Collection[int],
    *,
    delimiter: str = ",",
    decimal: str = ".",
    breaks: bool = False,
) -> list[pa.ChunkedArray] | None:
    """The columns as text, or None if a row has another width.

    The `numeric` columns come as floats if all of them can. `breaks` allows line breaks in cells.
    """
    names = [str(j) for j in range(width)]
    # A block must hold a whole row, and should hold many.
    block = len(data) + 1 if breaks else max(1 << 20, width << 12)
    reading = csv.ReadOptions(
        use_threads=False, block_size=min(block, 2**31 - 1), column_names=names
    )
    parsing = csv.ParseOptions(delimiter=delimiter, newlines_in_values=breaks)
    for floats in (numeric, ()) if numeric else ((),):
        types = {name: pa.float64() if j in floats else pa.string() for j, name in enumerate(names)}
        converting = csv.ConvertOptions(
            check_utf8=False, column_types=types, null_values=list(GAPS), decimal_point=decimal
        )
        with suppress(pa.ArrowInvalid):
            return csv.read_csv(pa.py_buffer(data), reading, parsing, converting).columns
    return None
