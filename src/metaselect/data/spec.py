"""Validate a dataset's entry in the config.

Planning loads this module, so it imports no numerical library.
"""

import codecs
import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, ValidationError, field_validator, model_validator

from metaselect.base.settings import Settings
from metaselect.errors import InputError

SOURCES = ("builtin", "path", "sheet", "openml", "openml_task", "openml_suite")

_CONTROL = r"[\x00-\x1f\x7f-\x9f\u2028\u2029]"

Kind = Literal["numeric", "nominal", "date", "text"]
Task = Literal["classification", "regression"]


def _as_text(value: Any) -> Any:
    # YAML reads a column called 2020, or a class called yes, as something other than text.
    return str(value) if isinstance(value, int | float | os.PathLike) else value


def _as_column(value: Any) -> Any:
    # A table's own names lose their padding when it is read.
    return " ".join(value.split()) if isinstance(value, str) else _as_text(value)


def _as_list(value: Any) -> Any:
    return [] if value is None else [value] if isinstance(value, str | int | float) else value


def _as_id(value: Any) -> Any:
    if isinstance(value, bool) or (isinstance(value, int) and value < 1):
        raise ValueError(f"{value} is not an OpenML id or name")
    return int(value) if isinstance(value, str) and value.isdecimal() else value


Text = Annotated[str, BeforeValidator(_as_text)]
Name = Annotated[str, Field(min_length=1), BeforeValidator(_as_text)]
ColumnName = Annotated[str, Field(min_length=1), BeforeValidator(_as_column)]
Texts = Annotated[list[Text], BeforeValidator(_as_list)]
IdOrName = Annotated[int | str, BeforeValidator(_as_id)]
Count = Annotated[int, Field(gt=0)]
Cost = Annotated[float, Field(ge=0, allow_inf_nan=False)]


def first_problem(error: ValidationError) -> str:
    """Return one line that names the first faulty key and what is wrong with it."""
    first = error.errors()[0]
    return ": ".join([*map(str, first["loc"]), first["msg"].removeprefix("Value error, ")])


class OpenMLSettings(Settings):
    """This holds the config's `openml` section."""

    server: str = "https://www.openml.org/api/v1/xml"
    cache: Name = "resources/openml"
    timeout_s: float = Field(default=30, gt=0, le=3600)

    @field_validator("server")
    @classmethod
    def _point_at_the_api(cls, server: str) -> str:
        if not server.startswith(("http://", "https://")):
            raise ValueError(f"{server!r} must start with https:// or http://")
        server = server.rstrip("/")
        return server if "/api/" in server else f"{server}/api/v1/xml"


class Expected(Settings):
    """This states what a source must hold, before any row or column is dropped."""

    name: Name | None = None  # On OpenML. For a suite, a part of its name.
    rows: Count | None = None
    columns: Count | None = None  # With the target.


class DatasetSpec(Settings):
    """This is one entry of the config's `datasets`. docs/datasets.md describes each key."""

    name: Name | None = None
    family: Name | None = None

    builtin: Name | None = None
    path: Name | None = None
    sheet: Name | None = None
    openml: IdOrName | None = None
    openml_task: Count | None = None
    openml_suite: IdOrName | None = None

    test_path: Name | None = None
    version: Count | None = None
    task_splits: bool = True
    allow_deactivated: bool = False
    exclude: Texts = Field(default_factory=list)
    expect: Expected | None = None

    target: ColumnName | None = None
    task: Task | None = None
    ignore: Texts = Field(default_factory=list)
    types: dict[Text, Kind] = Field(default_factory=dict)
    costs: dict[Text, dict[Text, Cost]] | None = None
    positive: Name | None = None
    group: ColumnName | None = None
    order: ColumnName | None = None
    weight: ColumnName | None = None
    series: ColumnName | None = None
    time: ColumnName | None = None

    # For files that are ambiguous. Each is worked out from the file where it is left out.
    missing: Texts | None = None
    header: bool | None = None
    skip_rows: int | None = Field(default=None, ge=0)
    delimiter: str | None = None
    decimal: Literal[".", ","] | None = None
    date_format: Name | None = None
    encoding: Name | None = None
    worksheet: Name | None = None

    evaluation: dict[str, Any] = Field(default_factory=dict)

    def files(self) -> dict[str, Path]:
        """Return the dataset's local files by key, with the training file first."""
        paths = {"path": self.path, "test_path": self.test_path}
        return {key: Path(path).expanduser() for key, path in paths.items() if path}

    @field_validator("name", "family")
    @classmethod
    def _fit_on_a_line(cls, name: str | None) -> str | None:
        if name is not None and (not name.strip() or re.search(_CONTROL, name)):
            raise ValueError(f"{name!r} must be visible text on one line")
        return name

    @field_validator("delimiter")
    @classmethod
    def _be_one_character(cls, delimiter: str | None) -> str | None:
        if delimiter is None:
            return None
        delimiter = {"tab": "\t", r"\t": "\t", "space": " "}.get(delimiter, delimiter)
        if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n':
            raise ValueError(f"{delimiter!r} must be one character, or tab or space")
        return delimiter

    @field_validator("encoding")
    @classmethod
    def _be_a_codec(cls, encoding: str | None) -> str | None:
        try:
            "".encode(encoding or "utf-8")
            return encoding and codecs.lookup(encoding).name
        except LookupError:
            raise ValueError(f"unknown encoding {encoding!r}. Try utf-8 or cp1252") from None

    @model_validator(mode="after")
    def _have_one_source(self) -> Self:
        given = [key for key in SOURCES if getattr(self, key) is not None]
        if not given:
            raise ValueError(f"says nothing of where the data is. Give one of {', '.join(SOURCES)}")
        if len(given) > 1:
            raise ValueError(f"has both {given[0]} and {given[1]}. Keep one")
        if self.test_path and not self.path:
            raise ValueError("test_path needs path, the file of training rows")
        if self.version and not isinstance(self.openml, str):
            raise ValueError("version goes with a dataset's name, as in {openml: iris, version: 1}")
        if self.exclude and not (self.sheet or self.openml_suite):
            raise ValueError("exclude goes with a sheet or a suite. For columns, use ignore")
        for key in ("group", "order"):
            if self.test_path and getattr(self, key):
                raise ValueError(f"test_path and {key} both decide the split. Keep one")
        return self


def checked_spec(**keys: Any) -> DatasetSpec:
    """Return a spec from a user's keys, or raise a one-line error if they are wrong."""
    try:
        return DatasetSpec(**keys)
    except ValidationError as error:
        raise InputError(first_problem(error)) from None
