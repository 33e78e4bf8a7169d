"""Read the user's own measures in the config. Planning loads this, so it imports no library."""

from typing import Literal

from pydantic import Field, field_validator

from metaselect.base.settings import Settings
from metaselect.metafeatures.groups import GROUPS


class OwnMeasures(Settings):
    """This names a function `f(X, y) -> {measure: number}`, whose columns are `name.measure`."""

    name: str = Field(min_length=1)
    function: str  # An import path.
    input: Literal["native", "encoded"] = "native"

    @field_validator("name")
    @classmethod
    def _refuse_our_names(cls, name: str) -> str:
        if name in GROUPS:
            raise ValueError(f"{name!r} is one of the built-in groups. Choose another name.")
        return name

    @field_validator("function")
    @classmethod
    def _be_an_import_path(cls, path: str) -> str:
        if "." not in path or not all(map(str.isidentifier, path.split("."))):
            raise ValueError(f"{path!r} is not an import path such as my_module.measures.")
        return path
