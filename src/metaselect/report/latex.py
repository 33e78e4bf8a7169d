"""Tables as LaTeX, for the booktabs and longtable packages."""

import re
from collections.abc import Iterable

from metaselect.report.table import Table

MAX_COLUMNS = 7  # Beside the first. A wider table continues in further blocks.

_ESCAPES = str.maketrans(
    {c: f"\\{c}" for c in "#$%&_{}"}
    # Bare, these would be read as arguments of the line break before them.
    | {c: f"{{{c}}}" for c in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",
        "–": "--",
        "−": "$-$",
        "≤": r"$\le$",
        "≥": r"$\ge$",
    }
)


def escape(text: str) -> str:
    """Text that LaTeX prints as it is."""
    one_line = "".join(c if c.isprintable() else " " for c in text)
    return re.sub("-(?=-)", "-\0", one_line).translate(_ESCAPES).replace("\0", "{}")


def to_latex(table: Table) -> str:
    """One `longtable`, or several side-by-side parts of the table, one after another."""
    blocks = ["% Needs \\usepackage{booktabs,longtable}"]
    for start in range(1, max(len(table.header), 2), MAX_COLUMNS):
        columns = [0, *range(start, min(start + MAX_COLUMNS, len(table.header)))]
        caption = rf"\caption{{{escape(table.caption)}}}\label{{tab:{table.name}}} \\"
        header = _row(escape(table.header[j]) for j in columns)
        head = [r"\toprule", header, r"\midrule"]
        alignment = "".join("r" if table.numeric[j] else "l" for j in columns)
        lines = [
            r"{\footnotesize\setlength{\tabcolsep}{4pt}",
            rf"\begin{{longtable}}{{{alignment}}}",
        ]
        if start == 1:
            lines += [caption, *head, r"\endfirsthead"]
        else:
            # Every longtable steps the counter, but this is still the same table.
            lines.insert(1, r"\addtocounter{table}{-1}")
        lines += [*head, r"\endhead", r"\bottomrule", r"\endfoot"]
        lines += [_row(_cell(*row[j]) for j in columns) for row in table.rows]
        blocks.append("\n".join([*lines, r"\end{longtable}}"]))
    return "\n".join(blocks) + "\n"


def _cell(text: str, bold: bool) -> str:
    return rf"\textbf{{{escape(text)}}}" if bold else escape(text)


def _row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"
