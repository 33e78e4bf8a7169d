"""Read a sheet, a table with a row per dataset whose columns are the keys of a config entry."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from metaselect.data.formats.text import read_text, require_file
from metaselect.data.spec import SOURCES
from metaselect.errors import InputError

LISTS = ("ignore", "exclude", "missing")
MAPPINGS = ("types", "costs", "expect", "evaluation")
REMARKS = ("", "note", "notes", "comment", "comments", "remarks", "description", "source")
PATHS = ("path", "test_path", "sheet")


def read_sheet(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Return each row's line number, and the keys that it fills in."""
    require_file(path)
    text = read_text(path)
    rows = _rows(text, max("\t,;|", key=lambda delimiter: _header_width(text, delimiter)))
    keys = next((keys for _, cells in rows if (keys := _as_header(cells))), None)
    if keys is None:
        raise InputError(f"{path} needs a header with one of the columns {', '.join(SOURCES)}.")
    if twice := [key for key in keys if key and keys.count(key) > 1]:
        raise InputError(f"{path} has two columns called {twice[0]!r}. Keep one.")
    for line, cells in rows:
        if any(cells[len(keys) :]):
            raise InputError(f"{path}, line {line} has more cells than the header. Remove one.")
        filled = {
            key: cell for key, cell in zip(keys, cells, strict=False) if cell and key not in REMARKS
        }
        if filled and _as_header(cells) != keys:
            yield line, {key: _value(key, cell, path, line) for key, cell in filled.items()}


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            if cells and not cells[0].startswith(("#", "```")):
                yield reader.line_num, [cell.strip() for cell in cells]
    except csv.Error:
        raise InputError(f"line {reader.line_num} is in a quote that is never closed.") from None


def _as_header(cells: list[str]) -> list[str]:
    keys = [cell.lower().replace(" ", "_") for cell in cells]
    return keys if set(keys) & set(SOURCES) else []


def _header_width(text: str, delimiter: str) -> int:
    return next((len(cells) for _, cells in _rows(text, delimiter) if _as_header(cells)), 0)


def _value(key: str, cell: str, sheet: Path, line: int) -> Any:
    if key in LISTS:
        return [item.strip() for item in cell.split(";") if item.strip()]
    if key in PATHS:
        return str(sheet.parent / Path(cell.replace("\\", "/")).expanduser())
    if key not in MAPPINGS:
        return cell
    try:
        return yaml.safe_load(cell)
    except yaml.YAMLError:
        raise InputError(
            f"{sheet}, line {line}: {key} is {cell!r}. Write it as in the config: {{key: value}}."
        ) from None
