"""The report, made from a results folder alone."""

from pathlib import Path

import jinja2

from metaselect.base.files import write_text
from metaselect.report.exhibits import Exhibits
from metaselect.report.formatting import p_value, show, significant_digits
from metaselect.report.results import Results
from metaselect.report.sections import algorithms, clusters, focus, records, selection

SECTIONS = {
    "focus": focus,
    "algorithms": algorithms,
    "selection": selection,
    "clusters": clusters,
    "records": records,
}


def write_report(folder: Path) -> list[Path]:
    """Write report.html, figures/ and tables/. Returns every file written."""
    results, exhibits = Results(folder), Exhibits(folder)
    facts = {name: section.build(results, exhibits) for name, section in SECTIONS.items()}
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("metaselect.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"show": show, "p_value": p_value, "digits": significant_digits}
    templates.globals |= {"results": results, "exhibits": exhibits, **facts}
    page = templates.get_template("report.html").render()
    return [write_text(folder / "report.html", page), *exhibits.written]
