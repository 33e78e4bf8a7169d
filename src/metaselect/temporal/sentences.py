"""Regions, and tests on them, in words."""

import numpy as np

from metaselect.temporal.events import MOMENTS, TIMES
from metaselect.temporal.spaces import Space

_VERBS = {"time": "centred", "start": "starting", "end": "ending"}
_COMPARISONS = {"<=": "is at most", ">": "is above", "=": "is", "!=": "is not"}


def region_names(space: Space) -> list[str]:
    """Return the regions' column names, such as `V run of H #2 (start=9 duration=3)`."""
    names = []
    for number, centroid in enumerate(space.centroids * space.scale, start=1):
        values = " ".join(
            f"{name}={_number(value, _is_share(space, name))}"
            for name, value in zip(space.parameters, centroid, strict=True)
        )
        names.append(f"{space.channel} {space.event} #{number} ({values})")
    return names


def comparison(name: str, operator: str, value: float) -> str:
    """Return the comparison of a named quantity with a value, in words."""
    return f"the {name} {_COMPARISONS[operator]} {value:.6g}"


def event_test(space: Space, region: int, present: bool, threshold: float) -> str:
    """Say that a series has, or lacks, an event like the training events that pass the test."""
    regions, strength = space.locate(space.sample)
    members = space.sample[(regions == region) & (strength > threshold)]
    if not len(members):
        members = space.centroids[[region]] * space.scale
    clauses = {name: _clause(space, j, members[:, j]) for j, name in enumerate(space.parameters)}
    timing = " and ".join(clause for name, clause in clauses.items() if name in TIMES)
    shape = " and ".join(clause for name, clause in clauses.items() if name not in TIMES)
    details = ", ".join(filter(None, [timing, shape and f"with {shape}"]))
    article = "no" if not present else "an" if space.event[0].lower() in "aeiou" else "a"
    return f"{subject(space)} has {article} {space.event} {details}"


def subject(space: Space) -> str:
    """Return the channel's name, with what was done to it."""
    changes = []
    if space.view.smoothing > 1:
        changes.append(f"smoothed over {space.view.smoothing} frames")
    if space.view.relative_height:
        changes.append("less its mean")
    return f"{space.channel} ({', '.join(changes)})" if changes else space.channel


def _clause(space: Space, j: int, values: np.ndarray) -> str:
    name = space.parameters[j]
    share = _is_share(space, name)
    low, high = _number(values.min(), share), _number(values.max(), share)
    span = low if low == high else f"{low} to {high}"
    if name in MOMENTS:
        middle = values.mean()
        close = np.abs(values - middle).max() <= space.scale[j]
        near = _number(middle if share else round(middle), share)
        place = f"near {near}" if close else f"between {low} and {high}"
        return f"{_VERBS[name]} {place}{' of the way' if share else ''}"
    if name == "duration":
        return f"lasting {span}{' of the series' if share else ''}"
    return f"{name} {span}"


def _is_share(space: Space, parameter: str) -> bool:
    return space.view.relative_time and parameter in TIMES


def _number(value: float, share: bool) -> str:
    if share:
        return f"{100 * value:.{1 if 0 < value < 0.1 else 0}f}%"
    return f"{value:.0f}" if 1000 <= abs(value) < 1e12 else f"{value + 0.0:.3g}"
