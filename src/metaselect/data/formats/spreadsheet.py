"""Read Excel and OpenDocument workbooks."""

import zipfile
from dataclasses import replace
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

from metaselect.data import limits
from metaselect.data.cells.names import number_name
from metaselect.data.formats.archives import open_binary
from metaselect.data.formats.delimited import StoredNumber, read_records
from metaselect.data.schema import Schema
from metaselect.data.spec import DatasetSpec
from metaselect.data.table import RawTable, listed
from metaselect.errors import InputError, did_you_mean


def read_spreadsheet(path: Path, spec: DatasetSpec, schema: Schema | None) -> RawTable:
    try:
        with _open_workbook(path) as book:
            name = _choose_worksheet(book, path, spec)
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            limits.check_shape(path, sheet.height, sheet.width)
            first_row = sheet.start[0] + 1 if sheet.start else 1
            rows, several = sheet.to_python(), len(book.sheet_names) > 1
    except (CalamineError, zipfile.BadZipFile):
        raise InputError(
            f"{path} is cut short, locked or not a workbook. Save it again as xlsx or CSV."
        ) from None
    mark = StoredNumber if schema else str
    records = [
        (number, [mark(number_name(c)) if type(c) is float else str(c) for c in row])
        for number, row in enumerate(rows, first_row)
    ]
    table = read_records(records, spec, str(path), schema)
    if several and not spec.worksheet:
        note = f"Read the worksheet {name!r}; `worksheet` chooses another."
        return replace(table, notes=(note, *table.notes))
    return table


def _open_workbook(path: Path) -> CalamineWorkbook:
    with open_binary(path) as data:
        if zipfile.is_zipfile(data):
            with zipfile.ZipFile(data) as archive:
                limits.check_bytes(path, sum(part.file_size for part in archive.infolist()))
        data.seek(0)
        return CalamineWorkbook.from_filelike(data)


def _choose_worksheet(book: CalamineWorkbook, path: Path, spec: DatasetSpec) -> str:
    """Return the worksheet that the user named, or else the only one that holds a table."""
    names = book.sheet_names
    if spec.worksheet:
        if spec.worksheet not in names:
            hint = did_you_mean(spec.worksheet, names) or f" It has {listed(names)}."
            raise InputError(f"{path} has no worksheet {spec.worksheet!r}.{hint}")
        return spec.worksheet
    if len(names) == 1:
        return names[0]
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
    sizes = {sheet.name: sheet.height * sheet.width for sheet in sheets}
    # A cover or a page of notes is much smaller than the data.
    tables = [name for name in names if sizes[name] * 4 > max(sizes.values())]
    if len(tables) > 1:
        raise InputError(f"{path} has tables on {listed(tables)}. Choose one with `worksheet`.")
    return (tables or names)[0]
