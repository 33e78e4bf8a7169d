"""Read the `.ts` format of the UCR/UEA archive, which has a header and then a line per series."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from metaselect.data.formats.text import encoding_notes, open_text, other_encoding, require_file
from metaselect.data.series.long_tables import Series, from_cells, nest, read_times
from metaselect.data.spec import Task
from metaselect.data.table import counted
from metaselect.errors import InputError

_FIELD = re.compile(r"((?:\([^()]*\)|[^:])*+):")  # A colon inside brackets is part of a time.
_STAMPED = re.compile(r"\(([^(),]+),([^(),]*)\)")


def read_ts(path: Path, encoding: str | None = None, trained: str | None = None) -> Series:
    """Read a file of series. Its channels are named dim_0, dim_1 and so on."""
    require_file(path)
    with open_text(path, encoding, trained=trained) as stream:
        series, encoding = _parse(stream.read(), path), other_encoding(stream)
    return series._replace(notes=(*encoding_notes(encoding), *series.notes), encoding=encoding)


def _parse(text: str, path: Path) -> Series:
    header, lines = _sections(text, path)
    labelled, *declared = header.get("classlabel", header.get("targetlabel")) or ["true"]
    task: Task = "classification"
    if header.get("targetlabel") == ["true"]:
        labelled, declared, task = "true", [], "regression"
    elif not header.keys() & {"classlabel", "targetlabel"}:
        raise InputError(f"{path} has no @classLabel line. Add one, as in: @classLabel true yes no")
    stamped = header.get("timestamps") == ["true"]
    width = header.get("dimensions", [""])[0]
    length = header.get("serieslength", [""])[0] if header.get("equallength") == ["true"] else ""

    cells, labels = [], []
    for number, line in lines:
        where = f"{path}, line {number}"
        fields = _FIELD.findall(f"{line}:") if stamped else line.split(":")
        labels.append(_label(fields, declared, where) if labelled == "true" else None)
        width = width or str(len(fields))
        if str(len(fields)) != width:
            found = counted(len(fields), "channel")
            raise InputError(f"{where}: {found}, where each series needs {width}.")
        cells.append([_stamped(f, where) if stamped else _numbers(f, where) for f in fields])
        if not stamped and length and (odd := {str(len(c)) for c in cells[-1]} - {length}):
            raise InputError(
                f"{where}: {min(odd)} frames, but @seriesLength is {length}. Complete the line, "
                "or set @equalLength false."
            )

    names, classes = [f"dim_{j}" for j in range(len(cells[0]))], np.array(labels, dtype=object)
    if stamped:
        numbers = [number for number, _ in lines]
        return _nest_stamped(cells, names, classes, numbers, str(path))._replace(task=task)
    X = from_cells(dict(zip(names, zip(*cells, strict=True), strict=True)))
    return Series(X, classes, np.arange(len(X)), task=task)


def _sections(text: str, path: Path) -> tuple[dict[str, list[str]], list[tuple[int, str]]]:
    """Return the header's words by tag, and the numbered lines of data.

    The words are in lower case, except for the names of classes.
    """
    stripped = enumerate((line.strip() for line in text.split("\n")), start=1)
    lines = [(number, line) for number, line in stripped if line and line[0] not in "#%"]
    header: dict[str, list[str]] = {}
    for position, (number, line) in enumerate(lines):
        if not line.startswith("@"):
            raise InputError(f"{path}, line {number}: expected a header line, such as @data.")
        tag, *words = line.casefold().split()
        if tag == "@data" and position + 1 < len(lines):
            return header, lines[position + 1 :]
        header[tag[1:]] = words[:1] + line.split()[2:] if tag == "@classlabel" else words
    raise InputError(f"{path} has no series. They follow the line @data, one to a line.")


def _label(fields: list[str], declared: list[str], where: str) -> str | None:
    """Take the class off the end of a line's fields."""
    if len(fields) < 2:
        raise InputError(f"{where}: no class. End the line with a colon and the class or number.")
    label = fields.pop().strip()
    if label == "?":
        return None
    meant = [name for name in declared if name.casefold() == label.casefold()]
    if label not in declared and len(meant) == 1:
        return meant[0]
    if not label or (declared and label not in declared):
        raise InputError(f"{where}: the class {label[:40]!r} is not listed after @classLabel.")
    return label


def _numbers(field: str, where: str) -> np.ndarray:
    try:
        values = np.array(field.replace("?", "nan").split(",") if field else ["nan"], np.float64)
    except ValueError as error:
        value = str(error).partition(": ")[2][:40]
        raise InputError(f"{where}: {value} is not a number. Write a missing one as ?.") from None
    if np.isinf(values).any():
        raise InputError(f"{where}: a value is infinite. Write a missing one as ?.")
    return values


def _stamped(field: str, where: str) -> pd.Series:
    """Return the values of one channel, indexed by their times."""
    pairs = _STAMPED.findall(field)
    if _STAMPED.sub("", field).strip(", \t"):
        raise InputError(f"{where}: with @timeStamps true, write each frame as (time,value).")
    values = _numbers(",".join(value for _, value in pairs), where)[: len(pairs)]
    channel = pd.Series(values, index=[time.strip() for time, _ in pairs])
    if channel.index.has_duplicates:
        raise InputError(f"{where}: a time occurs twice in one channel. Keep one of the two.")
    return channel


def _nest_stamped(
    cells: list[list[pd.Series]],
    names: list[str],
    labels: np.ndarray,
    numbers: list[int],
    source: str,
) -> Series:
    parts = [pd.concat(channels, axis=1, keys=names) for channels in cells]
    sizes = [len(part) for part in parts]
    if 0 in sizes:
        raise InputError(f"{source}, line {numbers[sizes.index(0)]}: the series has no frames.")
    table, owner = pd.concat(parts), np.repeat(np.arange(len(parts)), sizes)

    def place(row: int) -> str:
        return f"line {numbers[owner[row]]}"

    times = read_times(table.index.to_series(), source, place)
    return nest(table, owner, times, labels, source, place)
