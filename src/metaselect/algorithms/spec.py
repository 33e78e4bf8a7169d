"""An entry of the config's `algorithms`: a catalogue name, or any estimator by import path."""

import math
import re
from collections import Counter
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import Field, JsonValue, field_validator, model_validator

from metaselect.algorithms.algorithm import BOTH_TASKS, Algorithm, combinations, label_of
from metaselect.algorithms.catalogue import CATALOGUE, DEFAULT_LISTS
from metaselect.base.settings import Settings
from metaselect.errors import did_you_mean
from metaselect.preprocessing.representations import REPRESENTATIONS

ALL = "all"  # Stands for the catalogue's default list for the study's task.
MOST_COMBINATIONS = 1000

if TYPE_CHECKING:
    Input = str
else:
    Input = Literal[*REPRESENTATIONS]
Values = Annotated[list[JsonValue], Field(min_length=1)]


def read_as_meant(given: Any) -> Any:
    """Correct YAML, which takes 1e-3 and None for text, and a class called 1 for a number."""
    if isinstance(given, dict):
        return {str(key): read_as_meant(value) for key, value in given.items()}
    if isinstance(given, list):
        return [read_as_meant(item) for item in given]
    if isinstance(given, str) and re.fullmatch(r"[+-]?\d+\.?\d*[eE][+-]?\d+", given):
        return float(given)
    return None if given == "None" else given


def check_values_to_try(params: dict[str, Any], **lists: dict[str, list[Any]]) -> None:
    """Refuse a parameter that is given under two keys, and too many combinations."""
    listed = [name for values in lists.values() for name in values]
    for name, count in Counter([*params, *listed]).items():
        if count > 1:
            *keys, last = "params", *lists
            raise ValueError(
                f"{name!r} is in more than one of {', '.join(keys)} and {last}. Keep one."
            )
    count = math.prod(len(each) for values in lists.values() for each in values.values())
    if count > MOST_COMBINATIONS:
        raise ValueError(
            f"the values of {' and '.join(lists)} make {count:,} combinations, and the limit is "
            f"{MOST_COMBINATIONS:,}. List fewer values."
        )


def grid_members(name: str, params: dict[str, Any], grid: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the keys that set each member of a grid apart, with a name such as `svm[C=1]`."""
    return [
        {"name": f"{name}[{label_of(values)}]", "params": params | values, "grid": {}}
        for values in combinations(grid)
    ]


class AlgorithmSpec(Settings):
    """One entry of the config's `algorithms`, as the user wrote it."""

    name: str = Field(min_length=1)
    estimator: str | None = None  # An import path or a catalogue name; by default, `name`.
    params: dict[str, JsonValue] = Field(default_factory=dict)
    input: Input | None = None
    grid: dict[str, Values] = Field(default_factory=dict)  # An algorithm for each combination.
    tune: dict[str, Values] = Field(default_factory=dict)  # Each fit chooses a combination.
    tune_by: str = "error"
    _position: int = 0  # Of the entry that it comes from.

    @model_validator(mode="before")
    @classmethod
    def _accept_a_bare_name(cls, given: Any) -> Any:
        return {"name": given} if isinstance(given, str) else given

    @field_validator("params", "grid", "tune", mode="before")
    @classmethod
    def _read_as_meant(cls, given: Any) -> Any:
        return read_as_meant(given)

    @model_validator(mode="after")
    def _refuse_unknown_names(self) -> Self:
        name = self.estimator or self.name
        parts = name.split(".")
        if (self.name, self.estimator) == (ALL, None):
            if self.params or self.input or self.grid or self.tune:
                raise ValueError(
                    "`all` takes no settings. List an algorithm after it to change it."
                )
            return self
        if name not in CATALOGUE and not (len(parts) > 1 and all(map(str.isidentifier, parts))):
            raise ValueError(
                f"{name!r} is neither in the catalogue nor an import path such as "
                f"sklearn.svm.SVC.{did_you_mean(name, CATALOGUE)}"
            )
        return self

    @model_validator(mode="after")
    def _check_values_to_try(self) -> Self:
        check_values_to_try(self.params, grid=self.grid, tune=self.tune)
        return self

    def at(self, position: int) -> Self:
        """Note where the config lists it."""
        self._position = position
        return self

    @property
    def place(self) -> str:
        """The entry's position and name, as an error message gives them."""
        return f"algorithms[{self._position}] ({self.name})"

    def members(self, task: str = "classification") -> list["AlgorithmSpec"]:
        """Return the single algorithms that it stands for: a list's, a grid's, or itself."""
        if self.name == ALL and self.estimator is None:
            return [AlgorithmSpec(name=name) for name in DEFAULT_LISTS[task]]
        if not self.grid:
            return [self]
        estimator = {"estimator": self.estimator or self.name}
        members = grid_members(self.name, self.params, self.grid)
        return [self.model_copy(update=member | estimator) for member in members]

    def resolve(self) -> Algorithm:
        """Return the algorithm in full, with the catalogue's defaults under this entry's own."""
        name = self.estimator or self.name
        known = CATALOGUE.get(name) or _own_class(name) or Algorithm(name, name)
        representation = self.input or known.input
        return replace(
            known,
            name=self.name,
            params=known.params | self.params,
            input=representation,
            series_only=known.series_only or representation == "series",
            tune=self.tune,
            tune_by=self.tune_by,
        )


def from_catalogue(name: str) -> Algorithm:
    """Return the algorithm with this catalogue name or import path."""
    return AlgorithmSpec(name=name).resolve()


def _own_class(path: str) -> Algorithm | None:
    """Return a class of ours with default settings and the capabilities in the catalogue."""
    if path.startswith("metaselect.temporal.") and path.endswith(".TClass"):
        # The catalogue's TClass is its second half, which is given the table that a fold shares.
        return Algorithm(path, path, input="series", tasks=("classification",))
    name = path.rpartition(".")[2]
    uses = [
        known
        for known in CATALOGUE.values()
        if known.estimator.startswith("metaselect.") and known.estimator.endswith(f".{name}")
    ]
    if not (uses and path.startswith("metaselect.")):
        return None
    tasks = tuple(task for task in BOTH_TASKS if any(task in known.tasks for known in uses))
    return replace(
        uses[0], estimator=path, params={}, series_only=False, regressor=None, tasks=tasks
    )
