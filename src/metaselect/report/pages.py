"""This module renders a page from its template, always escaping users' text."""

from typing import Any

import jinja2

from metaselect.report.formatting import p_value, show, significant_digits


def render(template: str, **facts: Any) -> str:
    """Return the HTML of a template, filled with these facts."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("metaselect.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"show": show, "p_value": p_value, "digits": significant_digits}
    # As globals, the facts reach the macros that the template imports.
    templates.globals |= facts
    return templates.get_template(template).render()
