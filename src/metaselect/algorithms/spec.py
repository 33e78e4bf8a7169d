"""An entry of the config's `algorithms`: a catalogue name, or any estimator by import path."""

import re
from dataclasses import replace
from typing import Any, Literal, Self

from pydantic import Field, JsonValue, field_validator, model_validator

from metaselect.algorithms.algorithm import Algorithm
from metaselect.algorithms.catalogue import CATALOGUE
from metaselect.base.settings import Settings
from metaselect.errors import did_you_mean


class AlgorithmSpec(Settings):
    name: str = Field(min_length=1)
    estimator: str | None = None  # An import path or a catalogue name; by default, `name`.
    params: dict[str, JsonValue] = Field(default_factory=dict)
    input: Literal["encoded", "native"] | None = None

    @model_validator(mode="before")
    @classmethod
    def _accept_a_bare_name(cls, given: Any) -> Any:
        return {"name": given} if isinstance(given, str) else given

    @field_validator("params", mode="before")
    @classmethod
    def _read_as_meant(cls, given: Any) -> Any:
        """YAML takes 1e-3 and None for text, and a class called 1 for a number."""
        if isinstance(given, dict):
            return {str(key): cls._read_as_meant(value) for key, value in given.items()}
        if isinstance(given, list):
            return [cls._read_as_meant(item) for item in given]
        if isinstance(given, str) and re.fullmatch(r"[+-]?\d+\.?\d*[eE][+-]?\d+", given):
            return float(given)
        return None if given == "None" else given

    @model_validator(mode="after")
    def _refuse_unknown_names(self) -> Self:
        name = self.estimator or self.name
        parts = name.split(".")
        if name not in CATALOGUE and not (len(parts) > 1 and all(map(str.isidentifier, parts))):
            raise ValueError(
                f"{name!r} is neither in the catalogue nor an import path such as "
                f"sklearn.svm.SVC.{did_you_mean(name, CATALOGUE)}"
            )
        return self

    def resolve(self) -> Algorithm:
        """The algorithm in full, with the catalogue's defaults under this entry's own."""
        name = self.estimator or self.name
        known = CATALOGUE.get(name) or Algorithm(name, name, input=_input_of(name))
        params = known.params | self.params
        return replace(known, name=self.name, params=params, input=self.input or known.input)


def from_catalogue(name: str) -> Algorithm:
    return AlgorithmSpec(name=name).resolve()


def _input_of(path: str) -> Literal["encoded", "native", "raw"]:
    """One of our own classes gets the same input by its path as by its catalogue name."""

    def package_and_class(path: str) -> tuple[str, str]:
        return path.partition(".")[0], path.rpartition(".")[2]

    own = {
        package_and_class(known.estimator): known.input
        for known in CATALOGUE.values()
        if known.estimator.startswith("metaselect.")
    }
    return own.get(package_and_class(path), "encoded")
