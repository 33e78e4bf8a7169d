"""Numbers as people and spreadsheets write them: 1.234,5 and $1,234.50 and 12%."""

import re
from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_PLAIN_FRACTION = re.compile(r"-?(0?\.\d+|\d+\.(\d\d?|\d{4,}))")
_CURRENCY = r"[$€£¥₹]"
_GAP = "[ '’]"  # Between thousands, whatever the decimal mark.


def other_mark(mark: str) -> str:
    return "," if mark == "." else "."


def parse_numbers(cells: pa.Array, decimal: str) -> np.ndarray:
    """The value of each cell, or NaN where it is not a number with that decimal mark."""
    cells = _undecorated(cells)
    cells = pc.if_else(_fits(cells, decimal), cells, None)
    cells = pc.replace_substring_regex(cells, rf"[{other_mark(decimal)}+]|{_GAP}", "")
    cells = pc.replace_substring(pc.replace_substring(cells, ",", "."), "%", "e-2")
    return pc.cast(cells, pa.float64()).to_numpy(zero_copy_only=False)


def decimal_mark(texts: Collection[str]) -> str | None:
    """The mark that most of the telling cells use. 1,234 and 12 tell nothing."""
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
