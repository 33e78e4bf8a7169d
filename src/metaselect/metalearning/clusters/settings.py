"""Validate the config's `clusters` section."""

from typing import Self

from pydantic import Field, model_validator

from metaselect.base.settings import Settings


class ClusterSettings(Settings):
    """This is the range of cluster counts among which the Davies–Bouldin index chooses."""

    min_k: int = Field(default=2, ge=2, le=20)
    max_k: int = Field(default=5, ge=2, le=20)

    @model_validator(mode="after")
    def _refuse_an_empty_range(self) -> Self:
        if self.min_k > self.max_k:
            raise ValueError(f"min_k ({self.min_k}) is above max_k ({self.max_k}). Raise max_k.")
        return self
