"""Read JSON that has an object per row, either in a list or one after another."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from metaselect.data import limits
from metaselect.data.formats.frames import read_file_frame
from metaselect.data.table import RawTable
from metaselect.errors import InputError

EXACT_DIGITS = 15  # A longer whole number stays text, since a float would round it.

_VALUE = re.compile(r"\S")


def is_json(opening: str) -> bool:
    """Return whether a text starts with an object, or with a list of them."""
    return bool(re.match(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:', opening))


def read_json(text: str, source: str) -> RawTable:
    """Return the records as a table, in which a nested value has a name such as `address.city`."""
    limits.check_bytes(source, len(text))
    rows: list[dict[str, Any]] = []
    names: dict[str, Any] = {}
    try:
        for record in _records(text, source):
            if not isinstance(record, dict):
                raise InputError(
                    f"{source} is JSON, but record {len(rows) + 1} is not an object. Write an "
                    'object per row, as in {"age": 31, "class": "yes"}.'
                )
            rows.append(row := dict(_flattened(record)))
            names |= row
            limits.check_shape(source, len(rows), len(names))
    except json.JSONDecodeError as error:
        raise InputError(
            f"{source}, line {error.lineno}, character {error.colno} is not valid JSON: "
            f"{error.msg.removesuffix(' at')}. Correct it, or get a fresh copy."
        ) from None
    except RecursionError:
        raise InputError(f"{source} is nested too deeply to be a table. Flatten it.") from None
    # The last column is the default target, so a key that only later records have goes before it.
    last = list(rows[0])[-1:] if rows else []
    frame = pd.DataFrame(rows, columns=[*(name for name in names if name not in last), *last])
    return replace(read_file_frame(frame, source), unit="record")


def _records(text: str, source: str) -> Iterator[Any]:
    decoder = json.JSONDecoder(parse_int=lambda n: int(n) if len(n) <= EXACT_DIGITS else n)
    end = 0
    while start := _VALUE.search(text, end):
        is_first = not end
        value, end = decoder.raw_decode(text, start.start())
        if isinstance(value, list):
            yield from value
        elif isinstance(value, dict) and is_first and not _VALUE.search(text, end):
            yield from _records_within(value, source)
        else:
            yield value


def _records_within(whole: dict[str, Any], source: str) -> list[Any]:
    """Return the records of a file that is one object: a wrapper, a set of columns or one row."""
    parts = list(whole.values())
    lists = [part for part in parts if isinstance(part, list) and part]
    tables = [part for part in lists if isinstance(part[0], dict)]
    if len(tables) == 1:
        return tables[0]
    if tables or any(isinstance(part[0], list) for part in lists):
        raise InputError(
            f"{source} is nested JSON, and not one list of records. Write an object per row, as "
            "pandas does with orient='records'."
        )
    if len(lists) == len(parts) and len(set(map(len, lists))) == 1:
        return [dict(zip(whole, row, strict=True)) for row in zip(*lists, strict=True)]
    if parts and all(isinstance(part, dict) and part.keys() == parts[0].keys() for part in parts):
        return [{name: part[row] for name, part in whole.items()} for row in parts[0]]
    return [whole]


def _flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    # Unlike `json_normalize`, this keeps the keys in their order, which decides the target.
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
