"""This module checks a study's config before any work starts."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Discriminator, Field, Tag, ValidationError, field_validator, model_validator

from metaselect.algorithms.spec import ALL, AlgorithmSpec
from metaselect.base.settings import Settings
from metaselect.data.sources.listing import expand
from metaselect.data.spec import DatasetSpec, OpenMLSettings
from metaselect.errors import InputError, did_you_mean
from metaselect.evaluation.protocol import APPLICABILITY_THRESHOLD, Protocol
from metaselect.metafeatures.groups import GROUPS, check_groups
from metaselect.metafeatures.settings import OwnMeasures
from metaselect.metalearning.catalogue import DEFAULT
from metaselect.metalearning.clusters.settings import ClusterSettings
from metaselect.metalearning.settings import (
    DEFAULT_META_LEARNERS,
    ORACLE,
    ROPE,
    ImportedTable,
    MetaEvaluation,
    MetaLearnerSpec,
)
from metaselect.study.tasks import DEFAULT_LOSSES, declared_task, one_task
from metaselect.targets.losses import LOSSES, is_import_path

# Told apart first, so that a mistake in one form is not also reported as a failure of the other.
Group = Annotated[
    Annotated[str, Tag("built-in")] | Annotated[OwnMeasures, Tag("own")],
    Discriminator(lambda given: "built-in" if isinstance(given, str) else "own"),
]


class AdviceSettings(Settings):
    """These settings say what `recommend --study` takes from the study."""

    meta_learner: str = DEFAULT


class Config(Settings):
    """A config holds every setting of a study. docs/configuration.md describes the keys."""

    results: Path = Path("results")
    store: Path | None = None  # Runs and measures that several studies share.
    seed: int = Field(0, ge=0, lt=2**32, strict=True)
    datasets: list[DatasetSpec] = Field(default_factory=list)
    algorithms: list[AlgorithmSpec] = Field([ALL], validate_default=True)
    evaluation: Protocol = Protocol()
    learning_curves: list[Annotated[int, Field(strict=True, ge=2)]] = Field(default_factory=list)
    rank_by: str | None = None  # By default, the error of the datasets' task.
    applicability_threshold: float = Field(APPLICABILITY_THRESHOLD, gt=0, allow_inf_nan=False)
    focus: list[str] = Field(default_factory=list)  # Algorithms or meta-learners to test.
    rope: float = Field(ROPE, gt=0, allow_inf_nan=False)
    metafeatures: list[Group] = Field(list(GROUPS))
    meta_learners: list[MetaLearnerSpec] = DEFAULT_META_LEARNERS
    meta_evaluation: MetaEvaluation = MetaEvaluation()
    advice: AdviceSettings = AdviceSettings()
    clusters: ClusterSettings = ClusterSettings()
    imported_table: ImportedTable | None = None  # In place of datasets and algorithms.
    openml: OpenMLSettings = OpenMLSettings()
    _entries: list[AlgorithmSpec] | None = None  # The algorithms as written, once expanded.

    @property
    def own_loss(self) -> str | None:
        """The import path of the user's function that ranks, if there is one."""
        return self.rank_by if self.rank_by not in LOSSES else None

    @field_validator("rank_by")
    @classmethod
    def _check_loss(cls, name: str | None) -> str | None:
        if name is not None and name not in LOSSES and not is_import_path(name):
            raise ValueError(f"should be one of {', '.join(LOSSES)}, or your own module.function")
        return name

    @field_validator("algorithms", mode="before")
    @classmethod
    def _accept_all_alone(cls, given: Any) -> Any:
        return [ALL] if given == ALL else given

    @field_validator("algorithms")
    @classmethod
    def _check_algorithms(cls, entries: list[AlgorithmSpec]) -> list[AlgorithmSpec]:
        for entry in entries:
            if entry.tune_by not in LOSSES:
                raise ValueError(f"{entry.name}: tune_by should be one of {', '.join(LOSSES)}.")
        for task in DEFAULT_LOSSES:
            cls._refuse_repeated_names(_single_algorithms(entries, task))
        return entries

    @field_validator("meta_learners")
    @classmethod
    def _expand_grids(cls, entries: list[MetaLearnerSpec]) -> list[MetaLearnerSpec]:
        return [member for entry in entries for member in entry.members()]

    @field_validator("meta_learners", "metafeatures")
    @classmethod
    def _refuse_repeated_names(cls, specs: list[Any]) -> list[Any]:
        for name, count in Counter(s.name for s in specs if not isinstance(s, str)).items():
            if count > 1:
                raise ValueError(f"{count} entries are called {name!r}. Give each its own name.")
        return specs

    @field_validator("metafeatures")
    @classmethod
    def _put_groups_in_order(cls, groups: list[Group]) -> list[Group]:
        check_groups(group for group in groups if isinstance(group, str))
        own = sorted((g for g in groups if isinstance(g, OwnMeasures)), key=lambda g: g.name)
        # meta.data is made of the StatLog measures, so they are always extracted.
        return [*(group for group in GROUPS if group in groups or group == "statlog"), *own]

    @field_validator("learning_curves")
    @classmethod
    def _put_sizes_in_order(cls, sizes: list[int]) -> list[int]:
        return sorted(set(sizes))

    @model_validator(mode="after")
    def _need_data_for_curves(self) -> Self:
        if self.learning_curves and self.imported_table:
            raise ValueError("learning_curves: an imported_table has no rows to train on.")
        return self

    @field_validator("results")
    @classmethod
    def _refuse_braces(cls, folder: Path) -> Path:
        if set("{}") & set(str(folder)):
            raise ValueError("Snakemake reads braces in a path as a wildcard. Choose another name.")
        return folder

    @field_validator("results", "store")
    @classmethod
    def _be_a_folder(cls, folder: Path | None) -> Path | None:
        folder = folder and folder.expanduser()
        if folder and folder.exists() and not folder.is_dir():
            raise ValueError(f"{folder} is a file, not a folder.")
        return folder

    @model_validator(mode="after")
    def _need_work(self) -> Self:
        for key, example in {"datasets": "{builtin: wine}", "algorithms": "C4.5"}.items():
            if not getattr(self, key) and self.imported_table is None:
                raise ValueError(f"{key}: the list is empty. Add an entry such as {example}.")
        return self

    @field_validator("focus", mode="before")
    @classmethod
    def _accept_one_name(cls, given: Any) -> Any:
        return [given] if isinstance(given, str) else given

    @model_validator(mode="after")
    def _focus_on_known_algorithms(self) -> Self:
        """The members of a grid, and an imported table's algorithms, are checked by the report."""
        known = {spec.name.partition("[")[0] for spec in self.algorithms_of_any_task}
        known |= {spec.name.partition("[")[0] for spec in self.meta_learners} - {ORACLE}
        for name in () if self.imported_table else self.focus:
            if name.partition("[")[0] not in known:
                raise ValueError(
                    f"focus: {name!r} is not in algorithms or meta_learners."
                    f"{did_you_mean(name, known)}"
                )
        return self

    @model_validator(mode="after")
    def _advise_by_a_listed_meta_learner(self) -> Self:
        name, listed = self.advice.meta_learner, [spec.name for spec in self.meta_learners]
        if name not in (DEFAULT, *listed) or name == ORACLE:
            usable = ", ".join(each for each in listed if each != ORACLE)
            raise ValueError(
                f"advice.meta_learner: {name!r} is not among the meta_learners that can advise: "
                f"{usable}."
            )
        return self

    def for_task(self, task: str) -> Self:
        """Return the config with `all` and grids as the single algorithms of this task."""
        entries = self._entries or self.algorithms
        config = self.model_copy(update={"algorithms": _single_algorithms(entries, task)})
        config._entries = entries
        return config

    @property
    def algorithms_of_any_task(self) -> list[AlgorithmSpec]:
        """The algorithms that may run. Which do is known only when the datasets have been read."""
        lists = (self.for_task(task).algorithms for task in DEFAULT_LOSSES)
        return list({spec.name: spec for specs in lists for spec in specs}.values())

    @property
    def groups(self) -> list[str]:
        """The built-in groups of measures."""
        return [group for group in self.metafeatures if isinstance(group, str)]

    @property
    def own_measures(self) -> list[OwnMeasures]:
        """The groups of measures that the user's own functions compute."""
        return [group for group in self.metafeatures if isinstance(group, OwnMeasures)]

    def protocol_of(self, dataset: DatasetSpec) -> Protocol:
        """Return the study's `evaluation`, overridden by the dataset's own."""
        given = self.evaluation.model_dump() | dataset.evaluation
        try:
            return Protocol.model_validate(given) if dataset.evaluation else self.evaluation
        except ValidationError as error:
            place = f"datasets ({dataset.name}): evaluation"
            raise InputError(_describe(error, given, place)) from None


def read_config(given: dict[str, Any], is_made: Callable[[Path], bool] = lambda _: False) -> Config:
    """Return the config with its defaults, and with its sheets and suites as single datasets.

    A data file need not exist yet if `is_made` says that a rule will make it.
    """
    try:
        config = Config.model_validate(given)
    except ValidationError as error:
        raise InputError(_describe(error, given)) from None
    if config.imported_table is not None:
        for path in config.imported_table.files():
            if not (path.is_file() or is_made(path)):
                raise InputError(f"imported_table: there is no file {path}.")
        return config.model_copy(update={"datasets": [], "algorithms": [], "metafeatures": []})
    datasets = expand(config.datasets, config.openml, is_made)
    task = one_task({str(spec.name): declared_task(spec) for spec in datasets}, config.rank_by)
    return config.model_copy(update={"datasets": datasets}).for_task(task or "classification")


def _single_algorithms(entries: list[AlgorithmSpec], task: str) -> list[AlgorithmSpec]:
    """Expand `all` and grids into algorithms. An entry replaces its namesake in `all`."""
    named = {entry.name for entry in entries}
    return [
        spec.at(position)
        for position, entry in enumerate(entries)
        for spec in entry.members(task)
        if entry.name != ALL or spec is entry or spec.name not in named
    ]


def _describe(error: ValidationError, given: Any, root: str = "") -> str:
    """Return a line per mistake, such as "datasets[3] (churn): unknown key ..."."""
    lines = []
    for mistake in error.errors():
        place, node = root, given
        absent = mistake["loc"][-1] if mistake["type"] == "missing" else None
        for step in mistake["loc"]:
            if isinstance(node, list) and isinstance(step, int):
                node = node[step]
                name = node.get("name") if isinstance(node, dict) else None
                place += f"[{step}] ({name})" if name else f"[{step}]"
            elif isinstance(node, dict) and (step in node or step == absent):
                node = node.get(step)
                place += f".{step}" if place else str(step)
        if mistake["type"] == "value_error":
            cause = mistake["msg"].removeprefix("Value error, ")
        elif mistake["type"] == "missing":
            cause = "this key is required."
        elif mistake["type"] == "model_type":
            cause = f"should be a mapping of keys to values, not {mistake['input']!r}."
        else:
            cause = f"{mistake['msg'].removeprefix('Input ')}, not {mistake['input']!r}."
        lines.append(f"{place}: {cause}" if place else cause)
    return "\n".join(dict.fromkeys(lines))
