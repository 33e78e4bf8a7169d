"""This module writes tables as LaTeX floats, which fit a page of one column or of two."""

import math
import re
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from metaselect.report.formatting import FormattedTable

# These widths are in characters of the tables' small font, and suit the standard classes.
PAGE_WIDTH = 92  # A wider table continues in further floats.
COLUMN_WIDTH = 50  # A wider table spans both columns of a two-column page.
CELL_WIDTH = 36  # Longer text is broken into lines.
HEADING_WIDTH = 16  # So is a longer heading, unless its column is wider anyway.
WORD_WIDTH = 20  # A longer word in a caption or a footnote may be broken.
PAGE_LINES = 41  # A longer table continues in further floats.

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
        "±": r"$\pm$",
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


class _Block(NamedTuple):
    """A block is a row or a footnote, which is never divided between two floats."""

    latex: str
    lines: int
    is_row: bool = True


def to_latex(table: FormattedTable) -> str:
    """Return the table as one float, or as several if it is too wide or too long for a page."""
    grid = _wrapped_cells(table)
    widths = [
        2 + max(len(line) for cell in cells for line in cell) for cells in zip(*grid, strict=True)
    ]
    bold = [[False] * len(widths), *([is_bold for _, is_bold in row] for row in table.rows)]
    # Where the first column repeats, as in a table of pairs, it takes two to name a row.
    keys = 1 if len({row[0][0] for row in table.rows}) == len(table.rows) else 2
    parts = _split_columns(widths, min(keys, len(widths)))
    is_narrow = sum(widths) <= COLUMN_WIDTH
    environment, width = ("table", COLUMN_WIDTH) if is_narrow else ("table*", PAGE_WIDTH)

    bodies = []
    for columns in parts:
        head, *blocks = (
            _row([cells[j] for j in columns], [marks[j] for j in columns])
            for cells, marks in zip(grid, bold, strict=True)
        )
        if columns is parts[-1]:
            blocks += [_footnote(note, width) for note in table.footnotes]
        alignment = "".join("r" if table.numeric[j] else "l" for j in columns)
        room = PAGE_LINES - head.lines - _paragraph_lines(table.caption, width)
        bodies += [_body(alignment, head, page) for page in _split_pages(blocks, room)]

    lines = [r"% Needs \usepackage{booktabs,graphicx}"]
    if (count := len(bodies)) > 1:
        # LaTeX stops when many floats are waiting for a page, unless both limits are raised.
        lines.append(rf"\extrafloats{{{count}}}\global\advance\maxdeadcycles by {2 * count}\relax")
    caption = rf"\caption{{{_paragraph(table.caption)}}}\label{{tab:{table.name}}}"
    continued = rf"\tablename~\ref{{tab:{table.name}}}, continued.\par"
    for i, body in enumerate(bodies):
        lines += [rf"\begin{{{environment}}}[tp]\centering", continued if i else caption]
        lines += [r"\smallskip\footnotesize\setlength{\tabcolsep}{4pt}", *body]
        lines.append(rf"\end{{{environment}}}")
    return "\n".join(lines) + "\n"


def _wrapped_cells(table: FormattedTable) -> list[list[list[str]]]:
    """Return the lines of each cell, row by row, starting with the header."""

    def wrap(text: str, width: int) -> list[str]:
        return textwrap.wrap(text, width) or [""]

    rows = [[wrap(text, CELL_WIDTH) for text, _ in row] for row in table.rows]
    header = [
        wrap(heading, max(HEADING_WIDTH, *(len(line) for row in rows for line in row[j])))
        for j, heading in enumerate(table.header)
    ]
    return [header, *rows]


def _split_columns(widths: list[int], keys: int) -> list[list[int]]:
    """Return the columns of each part that fits across a page. Each repeats the first `keys`."""
    parts = [list(range(keys))]
    for j in range(keys, len(widths)):
        if len(parts[-1]) > keys and sum(widths[i] for i in [*parts[-1], j]) > PAGE_WIDTH:
            parts.append(list(range(keys)))
        parts[-1].append(j)
    return parts


def _split_pages(blocks: list[_Block], room: int) -> list[list[_Block]]:
    """Divide the blocks into pages of about equal length, with at most `room` lines on each."""
    total = sum(block.lines for block in blocks)
    share = total / math.ceil(total / max(room, 1))
    pages: list[list[_Block]] = [[]]
    for block in blocks:
        used = sum(each.lines for each in pages[-1])
        if used and (used >= share or used + block.lines > room):
            pages.append([])
        pages[-1].append(block)
    return pages


def _body(alignment: str, head: _Block, page: list[_Block]) -> list[str]:
    """Return the lines of a float's rows and footnotes."""
    rows = [block.latex for block in page if block.is_row]
    tabular = [
        # Only LaTeX knows the true widths, so it shrinks a table that still does not fit.
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{alignment}}}",
        *(r"\toprule", head.latex, r"\midrule", *rows, r"\bottomrule"),
        r"\end{tabular}}\par\smallskip",
    ]
    return [*(tabular if rows else []), *(block.latex for block in page if not block.is_row)]


def _row(cells: Sequence[list[str]], bold: Sequence[bool]) -> _Block:
    return _Block(" & ".join(map(_cell, cells, bold)) + r" \\", max(map(len, cells)))


def _cell(lines: list[str], is_bold: bool) -> str:
    text = r"\\".join(rf"\textbf{{{escape(line)}}}" if is_bold else escape(line) for line in lines)
    return text if len(lines) == 1 else rf"\begin{{tabular}}[t]{{@{{}}l@{{}}}}{text}\end{{tabular}}"


def _footnote(note: str, width: int) -> _Block:
    return _Block(rf"{{\raggedright {_paragraph(note)}\par}}", _paragraph_lines(note, width), False)


def _paragraph(text: str) -> str:
    """Escape running text, and let LaTeX break a line inside a very long word."""
    words = (textwrap.wrap(word, WORD_WIDTH, break_on_hyphens=False) for word in text.split())
    return " ".join(r"\allowbreak{}".join(map(escape, pieces)) for pieces in words)


def _paragraph_lines(text: str, width: int) -> int:
    """Return a generous estimate of a paragraph's lines, since a page may be narrower."""
    return len(textwrap.wrap(text, width * 3 // 5))
