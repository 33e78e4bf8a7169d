"""The config's `evaluation` section."""

from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from metaselect.base.settings import Settings

Count = Annotated[int, Field(strict=True, gt=0)]
APPLICABILITY_THRESHOLD = 8.0  # The Norm_error below which an algorithm applies, as in StatLog.

SplitMode = Literal["auto", "detect", "order", "random"]


class Protocol(Settings):
    """The settings by which algorithms are cross-validated, and the limits that they run under."""

    split: SplitMode = "auto"
    folds: int | Literal["loo"] = 10
    repeats: Count = 1
    max_folds: Count | None = None  # Of each repeat's, only so many are run.
    max_rows: Annotated[int, Field(strict=True, ge=10)] | None = None
    imputation: Literal["simple", "knn"] = "simple"
    timeout_s: Annotated[float, Field(gt=0)] | None = 600  # Per algorithm, over all its folds.
    memory_mb: Count | None = None  # Per fit; by default, half of the machine's memory.

    @field_validator("folds", mode="before")
    @classmethod
    def _check_folds(cls, folds: Any) -> Any:
        if folds != "loo" and not (type(folds) is int and folds >= 2):
            raise ValueError(f"should be a whole number of 2 or more, or loo, not {folds!r}")
        return folds
