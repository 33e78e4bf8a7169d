"""Parse numbers as people and spreadsheets write them, such as 1.234,5 or $1,234.50 or 12%."""

import re
from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metaselect.data.cells import missing
from metaselect.data.cells.names import matches

_PLAIN_FRACTION = re.compile(r"-?(0?\.\d+|\d+\.(\d\d?|\d{4,}))")
_CURRENCY = r"[$€£¥₹]"
_GAP = "[ '’]"  # Between thousands, whatever the decimal mark.
_BELOW = r"(?i)^(<|below|under|less than)"
_ABOVE = r"(?i)^(>|above|over|more than)"
_OPEN_END = (
    r"(?i)^([<>]=?|[≤≥]|below|under|above|over|(less|more) than|at (least|most)|up to)\s*"
    r"|\s*(\+|plus|(or|and) (more|less|fewer|over|under|above|below|older))$"
)
_GAPS = pa.array(missing.BLANK | {"NA"})


def other_mark(mark: str) -> str:
    return "," if mark == "." else "."


def parse_numbers(cells: pa.Array, decimal: str) -> np.ndarray:
    """Return the value of each cell, or NaN where it is not a number with this decimal mark."""
    cells = _undecorated(cells)
    cells = pc.if_else(_fits(cells, decimal), cells, None)
    cells = pc.replace_substring_regex(cells, rf"[{other_mark(decimal)}+]|{_GAP}", "")
    cells = pc.replace_substring(pc.replace_substring(cells, ",", "."), "%", "e-2")
    return pc.cast(cells, pa.float64()).to_numpy(zero_copy_only=False)


def parse_open_ranges(cells: pa.Array, decimal: str) -> np.ndarray:
    """Return a number that keeps the order of each open range, and NaN for other cells.

    For example, <1, >20 and 65+ become 0.5, 20.5 and 65.
    """
    values = np.full(len(cells), np.nan)
    if (rows := matches(cells, _OPEN_END)).any():
        cells = cells.filter(rows)
        bounds = parse_numbers(pc.replace_substring_regex(cells, _OPEN_END, ""), decimal)
        side = (matches(cells, _ABOVE).astype(int) - matches(cells, _BELOW)) * ~matches(cells, "=")
        places = [len(np.format_float_positional(bound).partition(".")[2]) for bound in bounds]
        values[rows] = bounds + side * 0.5 * 10.0 ** -np.array(places)
    return values


def plain_numbers(column: pa.ChunkedArray, decimal: str) -> pa.ChunkedArray | None:
    """Quickly convert a column of bare numbers and missing values. Return None for any other."""
    try:
        for cells in (column[:50], column):  # A cast is slow to fail, so a few cells go first.
            cells = pc.ascii_trim_whitespace(cells)
            if decimal == ",":
                cells = pc.replace_substring(pc.replace_substring(cells, ".", "_"), ",", ".")
            numbers = pc.if_else(pc.is_in(cells, _GAPS), None, cells).cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    return numbers


def without_float32_noise(values: np.ndarray) -> np.ndarray:
    """Return single-precision numbers as the doubles they came from, so 0.100000001 is 0.1."""
    wide = values.astype(np.float64)
    with np.errstate(all="ignore"):
        scale = 10.0 ** (6 - np.floor(np.log10(np.abs(wide))))
        rounded = np.rint(wide * scale) / scale
        return np.where((rounded.astype(np.float32) == values) & (scale >= 1), rounded, wide)


def decimal_mark(texts: Collection[str]) -> str | None:
    """Return the decimal mark that most cells use, ignoring ambiguous ones such as 1,234."""
    if not any("," in text for text in texts) and any(map(_PLAIN_FRACTION.fullmatch, texts)):
        return "."
    cells = _undecorated(pa.array(texts, pa.string()))
    point, comma = (_fits(cells, mark).true_count for mark in ".,")
    return None if point == comma else "." if point > comma else ","


def _undecorated(cells: pa.Array) -> pa.Array:
    cells = pc.utf8_normalize(cells, "NFKC")  # Full-width digits, and no-break spaces.
    for pattern, replacement in (
        ("^[−–]", "-"),
        (r"^\((.+)\)$|^(.*\d)-$", r"-\1\2"),  # An accountant's negatives.
        (rf"^(-?){_CURRENCY}{_GAP}?|{_GAP}?{_CURRENCY}$", r"\1"),
        (rf"{_GAP}%$", "%"),
    ):
        cells = pc.replace_substring_regex(cells, pattern, replacement)
    return cells


def _fits(cells: pa.Array, decimal: str) -> pa.Array:
    mark = other_mark(decimal)
    whole = rf"\d+|[1-9]\d{{0,2}}(([{mark}]|{_GAP})\d{{3}})+|[1-9]\d?([{mark}]\d\d)+[{mark}]\d{{3}}"
    digits = rf"({whole})([{decimal}]\d*)?|[{decimal}]\d+"
    pattern = rf"(?i)^[+-]?(({digits})(e[+-]?\d+|%)?|inf|infinity)$"
    return pc.match_substring_regex(cells, pattern)
