"""A picture of one parameter space: its training events, regions and centroids."""

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.utils.validation import check_is_fitted

from metaselect.temporal.events import TIMES
from metaselect.temporal.features import TemporalFeatures
from metaselect.temporal.sentences import subject
from metaselect.temporal.spaces import Space

MARKERS = "os^Dv<>"  # Beside colour, so that coinciding events of two classes both show.
GRID = 400  # Points per axis at which borders are traced.


def plot_space(
    features: TemporalFeatures, channel: str | None = None, event: str | None = None
) -> Figure:
    """Plot the space whose regions depend most on the class.

    `channel` and `event` limit the spaces that are considered.

    `event` is worded as in the column names: "rise", "peak", "run of H". Centroids carry their
    columns' numbers. With two parameters the borders are drawn; with more there is a panel for
    the first parameter against each other one.
    """
    space = _find(features, channel, event)
    others = range(1, len(space.parameters)) or [0]
    with rc_context({"text.parse_math": False}):  # A name with dollar signs is not a formula.
        figure = Figure(figsize=(2.5 + 3.5 * len(others), 4), layout="constrained")
        for axes, j in zip(figure.subplots(1, len(others), squeeze=False)[0], others, strict=True):
            _draw_panel(axes, space, j)
        names = [str(features.classes_[code]) for code in np.unique(space.classes)]
        marks = figure.axes[0].lines
        columns = 1 + len(names) // 16
        figure.legend(marks, names, title="Class", loc="outside right center", ncols=columns)
        figure.suptitle(f"{subject(space)}: {space.event}")
    return figure


def _find(features: TemporalFeatures, channel: str | None, event: str | None) -> Space:
    check_is_fitted(features)
    spaces = [
        s for s in features.spaces_ if channel in (None, s.channel) and event in (None, s.event)
    ]
    if not spaces:
        known = [(space.channel, space.event) for space in features.spaces_]
        raise ValueError(
            f"No space has channel={channel!r} and event={event!r}. There are {known}."
        )
    return max(spaces, key=lambda space: space.dependence)


def _draw_panel(axes: Axes, space: Space, j: int) -> None:
    crowded = len(space.sample) > 200
    for code in np.unique(space.classes):
        events = space.sample[space.classes == code]
        axes.plot(
            events[:, 0],
            events[:, j],
            MARKERS[code % len(MARKERS)],
            color=colormaps["tab10"](code % 10),
            markersize=3 if crowded else 9,
            fillstyle="none",
            alpha=0.7 if crowded else 1,
        )
    centroids = (space.centroids * space.scale)[:, [0, j]]
    axes.scatter(centroids[:, 0], centroids[:, 1], marker="+", color="black", s=140, zorder=3)
    box = {"boxstyle": "round,pad=0.15", "facecolor": "white", "edgecolor": "none", "alpha": 0.8}
    for number, (x, y) in enumerate(centroids, start=1):
        axes.annotate(f"#{number}", (x, y), (7, 7), textcoords="offset points", bbox=box)
    axes.margins(0.12)
    axes.set(xlabel=_label(space, 0), ylabel=_label(space, j))
    if len(space.parameters) == 2:
        _draw_borders(axes, space)


def _draw_borders(axes: Axes, space: Space) -> None:
    x, y = np.meshgrid(np.linspace(*axes.get_xlim(), GRID), np.linspace(*axes.get_ylim(), GRID))
    regions = space.locate(np.column_stack([x.ravel(), y.ravel()]))[0].reshape(x.shape)
    for region in np.unique(regions)[1:]:
        axes.contour(x, y, regions == region, levels=[0.5], colors="grey", linewidths=0.8)


def _label(space: Space, j: int) -> str:
    name = space.parameters[j]
    unit = "share of the series" if space.view.relative_time else "frames"
    return f"{name} ({unit})" if name in TIMES else name
