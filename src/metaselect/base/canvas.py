"""This module gives every figure the same style, and saves it as SVG and PDF."""

import unicodedata
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from metaselect.base.files import atomic

INK, GREY, FAINT = "#1f2933", "#7b8794", "#e4e7eb"
# Okabe and Ito's colours, which readers with colour blindness can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
BLUE = COLOURS[0]
MARKERS = "os^Dv"
MAX_LABEL = 32

_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # A name with dollar signs is not a formula.
    "svg.fonttype": "none",  # Text stays text, so it can be searched and edited.
    "svg.hashsalt": "metaselect",  # The same results give the same bytes.
    "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
    "font.size": 8.5,
    "font.sans-serif": ["DejaVu Sans"],
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.grid": True,
    "grid.color": FAINT,
    "grid.linewidth": 0.6,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "lines.markersize": 4.5,
    "legend.frameon": False,
}


@contextmanager
def figure(path: Path, width: float, height: float) -> Iterator[Axes]:
    """Yield axes of this size in inches, and save the figure when the block ends."""
    # The defaults come first, so that a user's matplotlibrc cannot hand names to TeX.
    defaults = {key: value for key, value in mpl.rcParamsDefault.items() if key != "backend"}
    with mpl.rc_context(defaults | _STYLE), warnings.catch_warnings():
        # The viewer's fonts draw the text, so a glyph that is missing here does no harm.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        sheet = Figure(figsize=(width, height))
        yield sheet.add_axes((0, 0, 1, 1))
        for file in files(path):
            undated = {"CreationDate" if file.suffix == ".pdf" else "Date": None, "Creator": None}
            with atomic(file) as scratch:
                sheet.savefig(scratch, bbox_inches="tight", metadata=undated)


def files(path: Path) -> list[Path]:
    """Return the files that `figure` writes: an SVG for the page, and a PDF for a paper."""
    return [path, path.with_suffix(".pdf")]


def label(name: object) -> str:
    """Return a name on one line, without characters that XML forbids, and shortened if long."""
    text = "".join(" " if unicodedata.category(c) in ("Cc", "Cn") else c for c in str(name))
    half = MAX_LABEL // 2
    return text if len(text) <= MAX_LABEL else f"{text[: half - 1]}…{text[-half:]}"


def name_rows(axes: Axes, names: Iterable[object]) -> None:
    """Put the names down the left side, the first at the top, at heights 0, 1, 2 and so on."""
    labels = [label(name) for name in names]
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)


def log_scale(axes: Axes, name: Literal["x", "y"], low: float, high: float) -> None:
    """Make an axis logarithmic, with plain numbers, since the usual powers of ten are formulas."""
    axes.set(**{f"{name}scale": "log", f"{name}lim": (low, high)})
    axis = axes.xaxis if name == "x" else axes.yaxis
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 1000 * low else (1,)))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_locator(NullLocator())


def series(i: int) -> dict[str, Any]:
    """Return the colour and marker of the i-th of several series."""
    return {"color": COLOURS[i % len(COLOURS)], "marker": MARKERS[i % len(MARKERS)]}


def legend(axes: Axes) -> None:
    """Draw a legend to the right of the axes."""
    # Left to itself, matplotlib omits a label that starts with an underscore.
    lines = [line for line in axes.lines if not str(line.get_label()).startswith("_child")]
    names = [label(line.get_label()) for line in lines]
    axes.legend(lines, names, loc="upper left", bbox_to_anchor=(1.01, 1))
