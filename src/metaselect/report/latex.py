"""This module writes tables as LaTeX, for the booktabs and longtable packages."""

import re
from collections.abc import Iterable

from metaselect.report.formatting import FormattedTable

PAGE_WIDTH = 95  # Characters. A wider table continues in further parts.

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
        "†": r"\dag{}",
        "‡": r"\ddag{}",
    }
)


def escape(text: str) -> str:
    """Return the text in a form that LaTeX prints as it is."""
    one_line = "".join(c if c.isprintable() else " " for c in text)
    return re.sub("-(?=-)", "-\0", one_line).translate(_ESCAPES).replace("\0", "{}")


def to_latex(table: FormattedTable) -> str:
    """Return a `longtable` for each part of the table that fits across a page."""
    blocks = ["% Needs \\usepackage{booktabs,longtable}"]
    for part, columns in enumerate(_parts(table)):
        caption = rf"\caption{{{escape(table.caption)}}}\label{{tab:{table.name}}} \\"
        header = _row(escape(table.header[j]) for j in columns)
        head = [r"\toprule", header, r"\midrule"]
        alignment = "".join("r" if table.numeric[j] else "l" for j in columns)
        lines = [
            r"{\footnotesize\setlength{\tabcolsep}{4pt}",
            rf"\begin{{longtable}}{{{alignment}}}",
        ]
        if part == 0:
            lines += [caption, *head, r"\endfirsthead"]
        else:
            # Every longtable steps the counter, but this is still the same table.
            lines.insert(1, r"\addtocounter{table}{-1}")
        lines += [*head, r"\endhead", r"\bottomrule", r"\endfoot"]
        lines += [_row(_cell(*row[j]) for j in columns) for row in table.rows]
        blocks.append("\n".join([*lines, r"\end{longtable}}"]))
    blocks += [rf"{{\footnotesize\noindent {escape(note)}\par}}" for note in table.footnotes]
    return "\n".join(blocks) + "\n"


def _parts(table: FormattedTable) -> list[list[int]]:
    """Return the columns of each part. Every part repeats the first column."""
    widths = [
        2 + max(len(heading), *(len(row[j][0]) for row in table.rows))
        for j, heading in enumerate(table.header)
    ]
    parts = [[0]]
    for j in range(1, len(widths)):
        if len(parts[-1]) > 1 and sum(widths[i] for i in [*parts[-1], j]) > PAGE_WIDTH:
            parts.append([0])
        parts[-1].append(j)
    return parts


def _cell(text: str, bold: bool) -> str:
    return rf"\textbf{{{escape(text)}}}" if bold else escape(text)


def _row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"
