"""This module makes a study's report from its results folder alone."""

from pathlib import Path

from metaselect.base.files import write_text
from metaselect.report.exhibits import Exhibits
from metaselect.report.pages import render
from metaselect.report.results import Results
from metaselect.report.sections import (
    algorithms,
    clusters,
    focus,
    learning_curves,
    portfolio,
    records,
    selection,
)
from metaselect.results.folder import ResultsFolder

SECTIONS = {
    "focus": focus,
    "algorithms": algorithms,
    "learning_curves": learning_curves,
    "portfolio": portfolio,
    "selection": selection,
    "clusters": clusters,
    "records": records,
}


def write_report(folder: Path) -> list[Path]:
    """Write report.html, figures/ and tables/, and return the path of every file."""
    results = Results(ResultsFolder(folder))
    exhibits = Exhibits(results.folder)
    facts = {name: section.build(results, exhibits) for name, section in SECTIONS.items()}
    page = render("report.html", results=results, exhibits=exhibits, **facts)
    return [write_text(folder / "report.html", page), *exhibits.written]
