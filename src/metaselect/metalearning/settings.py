"""Validate the config's meta-level sections.

Planning loads this module, so it imports no numerical library.
"""

import inspect
import pkgutil
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import Field, PositiveInt, field_validator, model_validator

from metaselect.algorithms.spec import Values, check_values_to_try, grid_members, read_as_meant
from metaselect.base.files import SHIPPED
from metaselect.base.settings import Settings
from metaselect.errors import InputError, did_you_mean
from metaselect.metalearning.catalogue import META_LEARNERS

if TYPE_CHECKING:
    from metaselect.metalearning.table import MetaLearner

# Every evaluation has these two rows: the ends of the gap that the other learners try to close.
SINGLE_BEST, ORACLE = "single_best", "oracle"
CROSS_VALIDATION = "cross_validation"  # The yardstick: a row, but no learner.

ROPE = 0.01  # The region of practical equivalence: a smaller difference in loss does not matter.

ASLIB_FILES = ("description.txt", "algorithm_runs.arff", "feature_values.arff")
ASLIB_FOLDS = "cv.arff"  # Optional in a scenario.


class MetaLearnerSpec(Settings):
    """This names a meta-learner of the catalogue, or gives its `name`, `estimator` and `params`."""

    name: str = Field(min_length=1)
    estimator: str = ""
    params: dict[str, Any] = Field(default_factory=dict)
    grid: dict[str, Values] = Field(default_factory=dict)  # A meta-learner for each combination.
    measures: list[str] | None = Field(None, min_length=1)  # Groups or measures; by default, all.

    @field_validator("params", "grid", mode="before")
    @classmethod
    def _read_as_meant(cls, given: Any) -> Any:
        return read_as_meant(given)

    @field_validator("measures", mode="before")
    @classmethod
    def _accept_one_name(cls, given: Any) -> Any:
        return [given] if isinstance(given, str) else given

    @model_validator(mode="before")
    @classmethod
    def _resolve(cls, given: Any) -> Any:
        given = {"name": given} if isinstance(given, str) else given
        if not isinstance(given, dict) or not isinstance(given.get("name"), str):
            return given
        name, estimator = given["name"], given.get("estimator")
        known = META_LEARNERS | {ORACLE: ORACLE}
        wanted = str(estimator or name)
        if wanted not in known and "." not in wanted:
            hint = did_you_mean(wanted, known) or f" Known: {', '.join(known)}."
            raise ValueError(
                f"unknown meta-learner {wanted!r}.{hint} "
                "For one of your own, give its import path as `estimator`."
            )
        path = known.get(wanted, wanted)
        if name in (SINGLE_BEST, ORACLE) and path != known[name]:
            raise ValueError(f"the name {name!r} belongs to a baseline. Choose another.")
        if name == CROSS_VALIDATION:
            raise ValueError(f"the name {name!r} belongs to the yardstick. Choose another.")
        if path == ORACLE and name != ORACLE:
            raise ValueError(f"the oracle cannot be renamed. List it as {ORACLE!r}.")
        return given | {"estimator": path}

    @model_validator(mode="after")
    def _check_variants(self) -> Self:
        if self.name in (SINGLE_BEST, ORACLE) and (self.grid or self.measures):
            raise ValueError(f"the baseline {self.name!r} takes neither grid nor measures.")
        check_values_to_try(self.params, grid=self.grid)
        return self

    def members(self) -> list[Self]:
        """Return the single meta-learners that it stands for: those of its grid, or itself."""
        if not self.grid:
            return [self]
        return [self.model_copy(update=m) for m in grid_members(self.name, self.params, self.grid)]

    def build(self, seed: int) -> "MetaLearner":
        """Return an unfitted meta-learner, with the seed if it takes a `random_state`."""
        # Imported here, because these load the numerical libraries.
        from metaselect.metalearning.learners.narrowed import NarrowedLearner

        learner = self._estimator(seed)
        if hasattr(learner, "__sklearn_tags__") and _takes_targets(learner):
            from metaselect.metalearning.learners.regressor import RegressorLearner

            if learner.__sklearn_tags__().estimator_type != "regressor":
                raise InputError(
                    f"meta_learners ({self.name}): {self.estimator} is not a regressor. "
                    "Give one such as sklearn.linear_model.Ridge."
                )
            learner = RegressorLearner(learner)
        return NarrowedLearner(learner, self.measures) if self.measures else learner

    def _estimator(self, seed: int) -> Any:
        place = f"meta_learners ({self.name})"
        try:
            factory = pkgutil.resolve_name(self.estimator)
        except (ImportError, AttributeError, ValueError) as error:
            raise InputError(
                f"{place}: cannot import {self.estimator}: {error}. "
                "Give the path of an installed class, as in package.module.Class."
            ) from error
        try:
            seeded = "random_state" in inspect.signature(factory).parameters
            return factory(**({"random_state": seed} if seeded else {}) | self.params)
        except TypeError as error:
            raise InputError(f"{place}: {error}. Check its params.") from error


def _takes_targets(estimator: Any) -> bool:
    """Return whether it is fitted on `X` and `y`, whereas a meta-learner is fitted on a table."""
    names = {name.lower() for name in inspect.signature(estimator.fit).parameters}
    return {"x", "y"} <= names


DEFAULT_META_LEARNERS = [MetaLearnerSpec(name=name) for name in META_LEARNERS]


class MetaEvaluation(Settings):
    """These settings say how the meta-learners are judged."""

    bootstrap: int = Field(2000, ge=0, le=100_000)  # Resamples of the families; 0 for none.
    permutations: int = Field(39, ge=0, le=100_000)  # Shuffles of the meta-features; 0 for none.
    max_folds: int = Field(50, ge=2)  # With more families than this, several share a fold.
    top_k: PositiveInt = 3


class ImportedTable(Settings):
    """This locates a finished table of results, on which to judge the meta-learners."""

    shipped: Literal["classification", "regression"] | None = None  # What advice is learnt from.
    statlog: Path | None = None  # The 1994 table, as ARFF or CSV.
    openml: PositiveInt | None = None  # A table of that form on OpenML, such as 566.
    aslib: Path | None = None  # A scenario's folder.
    long: Path | None = None  # A row per dataset and algorithm. The other keys are about it.
    dataset: str = "dataset"
    algorithm: str = "algorithm"
    loss: str = "loss"
    maximize: bool = False  # The `loss` column is a score, such as accuracy.
    seconds: str | None = None
    fold: str | None = None
    family: str | None = None
    features: Path | None = None  # A row per dataset.

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        given = self.model_dump(exclude_defaults=True).keys()
        if len(given & {"shipped", "long", "statlog", "openml", "aslib"}) != 1:
            raise ValueError(
                "give exactly one of long (a file), statlog (a file), openml (an id), "
                "aslib (a folder), shipped (a task)"
            )
        if self.long is None and len(given) > 1:
            raise ValueError("only a `long` table takes further keys")
        named = self.dataset, self.algorithm, self.loss, self.seconds, self.fold, self.family
        for column in filter(None, named):
            if named.count(column) > 1:
                raise ValueError(f"the column {column!r} is named for two purposes")
        return self

    def files(self) -> list[Path]:
        """Return the local files that the table is read from."""
        if self.shipped:
            return sorted((SHIPPED / self.shipped).rglob("*.csv"))
        if self.aslib is None:
            return [path for path in (self.statlog, self.long, self.features) if path]
        folds = self.aslib / ASLIB_FOLDS
        return [self.aslib / name for name in ASLIB_FILES] + ([folds] if folds.exists() else [])
