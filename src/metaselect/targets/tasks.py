"""The kinds of target, by the name of their task."""

from metaselect.targets.classes.target import Classes
from metaselect.targets.numbers.target import Numbers
from metaselect.targets.target import Target

TARGETS: dict[str, type[Target]] = {kind.task: kind for kind in (Classes, Numbers)}
