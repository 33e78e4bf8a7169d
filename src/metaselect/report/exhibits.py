"""This module writes a report's figures and tables, and keeps them for its page."""

import base64
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from metaselect.base import canvas
from metaselect.base.files import write_text
from metaselect.report.formatting import FormattedTable
from metaselect.report.latex import to_latex
from metaselect.results.folder import ResultsFolder
from metaselect.tables import write_csv


class Exhibits:
    """Each exhibit is written to its own files, or removed if there is nothing to show."""

    def __init__(self, folder: ResultsFolder) -> None:
        self.folder = folder
        for name in ("figures", "tables"):
            (folder.path / name).mkdir(exist_ok=True)
        self.written: list[Path] = []
        self.figures: dict[str, str] = {}  # As data URIs, in which an SVG can run no script.
        self.tables: dict[str, FormattedTable] = {}

    def draw(self, name: str, wanted: bool, plot: Callable[..., Path], *data: Any) -> None:
        """Draw a figure with `plot(*data, path)` if it is wanted, or else remove its files."""
        path = self.folder.path / "figures" / f"{name}.svg"
        if wanted:
            self.written += canvas.files(plot(*data, path))
            encoded = base64.b64encode(path.read_bytes()).decode()
            self.figures[name] = f"data:image/svg+xml;base64,{encoded}"
        else:
            for file in canvas.files(path):
                file.unlink(missing_ok=True)

    def add(self, table: FormattedTable) -> None:
        """Write a table as CSV and LaTeX, and keep it for the page."""
        self.save(f"tables/{table.name}.csv", table.values)
        path = self.folder.path / "tables" / f"{table.name}.tex"
        if table.rows:
            self.tables[table.name] = table
            self.written.append(write_text(path, to_latex(table)))
        else:
            path.unlink(missing_ok=True)

    def save(self, file: str, values: pd.DataFrame, even_if_empty: bool = False) -> None:
        """Write a CSV file, or remove an earlier one if there are no values."""
        if values.empty and not even_if_empty:
            (self.folder.path / file).unlink(missing_ok=True)
        else:
            self.written.append(write_csv(values, self.folder.path / file))
