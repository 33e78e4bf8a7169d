"""An algorithm as plain data, and the estimator that it stands for."""

import contextlib
import itertools
import json
import pkgutil
import re
from dataclasses import dataclass, field, replace
from typing import Any, Self

BOTH_TASKS = "classification", "regression"


@dataclass(frozen=True)
class Algorithm:
    """An estimator with its settings, the input that it takes, and what it is able to do."""

    name: str
    estimator: str  # An import path.
    params: dict[str, Any] = field(default_factory=dict)
    input: str = "encoded"  # A name in `REPRESENTATIONS`.
    series_only: bool = False
    tune: dict[str, list[Any]] = field(default_factory=dict)  # Values to choose from in each fit.
    tune_by: str = "error"  # The name of a loss. The error of numbers is their RMSE.
    tasks: tuple[str, ...] = BOTH_TASKS  # Those that it can learn, unless its own tags say less.
    needs_compiling: bool = False  # Whether Numba must compile it before its first fit.
    is_modern: bool = False  # Whether it is of the families that usually lead a race.
    bags: bool = True  # Whether a model keeps its fold fits, or else one fit on all the rows.
    needs_budget: bool = False  # Whether advice runs it only within a budget, or if it is named.
    regressor: str | None = None  # The import path of what learns numbers, if it is another class.
    regressor_params: dict[str, Any] = field(default_factory=dict)  # Defaults for numbers alone.

    @property
    def family(self) -> str:
        """The estimator's path, or for a classic algorithm its package, such as `trees`."""
        classic = re.match(r"metaselect\.classifiers\.(?!modern|series)(\w+)\.", self.estimator)
        return classic[1] if classic else self.estimator

    def for_task(self, task: str) -> Self:
        """Return the algorithm with the estimator and the params that it has in this task."""
        if task != "regression":
            return self
        params, path = self.regressor_params | self.params, self.regressor or self.estimator
        # No regressor is compiled.
        return replace(self, estimator=path, params=params, needs_compiling=False)

    def with_params(self, values: dict[str, Any]) -> Self:
        """Return the algorithm with these params settled, and none left to tune."""
        return replace(self, params=self.params | values, tune={})

    def build(self, seed: int) -> Any:
        """Return a new estimator, with `seed` as every `random_state` that is left open."""
        estimator = _instantiate({"estimator": self.estimator, "params": self.params})
        params = estimator.get_params() if hasattr(estimator, "get_params") else {}
        unseeded = [k for k, v in params.items() if k.endswith("random_state") and v is None]
        if unseeded:
            estimator.set_params(**dict.fromkeys(unseeded, seed))
        return estimator

    def build_any(self, seed: int) -> Any:
        """Build an estimator with the first values in `tune` that its constructor accepts."""
        *others, last = combinations(self.tune)
        for values in others:
            with contextlib.suppress(Exception):
                return self.with_params(values).build(seed)
        return self.with_params(last).build(seed)

    def import_paths(self) -> list[str]:
        """Return the estimator's import path, its regressor's, and any nested in its params."""
        regressor = [self.regressor] if self.regressor else []
        return [self.estimator, *regressor, *_nested_paths([self.params, self.tune])]


def combinations(values: dict[str, list[Any]]) -> list[dict[str, Any]]:
    """Return each way to take one value of every parameter, the last parameter varying fastest."""
    return [dict(zip(values, each, strict=True)) for each in itertools.product(*values.values())]


def as_text(value: Any) -> str:
    """Return a parameter's value, as it reads in a name or a table."""
    return (
        json.dumps(value, separators=(",", ":")) if isinstance(value, list | dict) else str(value)
    )


def label_of(values: dict[str, Any]) -> str:
    """Write a combination of values as it reads in a name, such as `C=1,kernel=rbf`."""
    return ",".join(f"{name}={as_text(value)}" for name, value in values.items())


def _names_an_estimator(value: Any) -> bool:
    return (
        isinstance(value, dict)
        and isinstance(value.get("estimator"), str)
        and set(value) <= {"estimator", "params"}
    )


def _instantiate(value: Any) -> Any:
    if _names_an_estimator(value):
        params = {name: _instantiate(v) for name, v in value.get("params", {}).items()}
        return pkgutil.resolve_name(value["estimator"])(**params)
    if isinstance(value, list):
        return [_instantiate(item) for item in value]
    return value


def _nested_paths(value: Any) -> list[str]:
    own = [value["estimator"]] if _names_an_estimator(value) else []
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return own + [path for item in inner for path in _nested_paths(item)]
