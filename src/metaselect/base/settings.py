"""This module defines the base class of every section of a config."""

from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from metaselect.errors import did_you_mean


class Settings(BaseModel):
    """Settings are immutable, and an unknown key is an error that names the nearest known one."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                hint = did_you_mean(key, cls.model_fields, cutoff=0)
                raise ValueError(f"unknown key {key!r}.{hint}")
        return given
