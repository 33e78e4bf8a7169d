"""This module places names beside the points of a scatter plot, so that none overlap."""

from collections.abc import Iterable
from itertools import product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from metaselect.base import canvas

SIZE, DOT = 7.5, 3.0  # Points: the type, and the room that a marker needs.
NEAR = 5.0
DIRECTIONS = ((1, 0), (-1, 0), (0, 1), (0, -1), (0.7, 0.7), (0.7, -0.7), (-0.7, 0.7), (-0.7, -0.7))


def label_points(axes: Axes, points: np.ndarray, names: Iterable[object], reach: int) -> None:
    """Give each name the nearest free place within `reach` steps, or leave it out.

    Earlier names choose first. The axes' limits must be final.
    """
    axes.autoscale_view()
    scale = 72 / axes.figure.dpi
    centres, frame = axes.transData.transform(points) * scale, np.multiply(axes.bbox.extents, scale)
    taken = np.hstack([centres - DOT, centres + DOT])
    gaps = NEAR + 8 * np.arange(reach)
    font = FontProperties(size=SIZE)
    for point, centre, name in zip(points, centres, names, strict=False):
        text = canvas.label(name)
        width = text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]
        half = np.array([width + 2, SIZE + 1]) / 2
        for gap, direction in product(gaps, DIRECTIONS):
            offset = gap * np.array(direction) + np.sign(direction) * half
            box = np.r_[centre + offset - half, centre + offset + half]
            inside = (box[:2] >= frame[:2]).all() and (box[2:] <= frame[2:]).all()
            if inside and not ((box[:2] < taken[:, 2:]) & (box[2:] > taken[:, :2])).all(1).any():
                taken = np.vstack([taken, box])
                _write(axes, text, point, offset, leader=gap > NEAR)
                break


def _write(axes: Axes, text: str, point: np.ndarray, offset: np.ndarray, leader: bool) -> None:
    line = {"arrowstyle": "-", "color": canvas.GREY, "linewidth": 0.5, "shrinkA": 0}
    axes.annotate(
        text,
        (point[0], point[1]),
        (offset[0], offset[1]),
        textcoords="offset points",
        ha="center",
        va="center",
        fontsize=SIZE,
        bbox={"pad": 0.5, "visible": False},
        arrowprops=line if leader else None,
    )
