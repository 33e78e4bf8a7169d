"""A plan gives each job that a config asks for a key: a checksum of its settings and code."""

import platform
from functools import partial
from pathlib import Path
from typing import Any

from metaselect.algorithms.algorithm import Algorithm
from metaselect.errors import InputError
from metaselect.metafeatures.groups import GROUPS
from metaselect.metalearning.catalogue import META_LEARNERS
from metaselect.study.checksums import key_of
from metaselect.study.code import OWN, Code, can_find, code_behind, source_checksum
from metaselect.study.config import Config
from metaselect.study.layout import Layout, path_safe
from metaselect.study.libraries import version_of

JOBS = "metaselect.study.jobs"
TEMPORAL = "metaselect.temporal"
TUNING = "metaselect.evaluation.tuning"
# A `Dataset` imports these to describe its source, and they import the parsers of cells. Stored
# runs and measures need not count them, since their keys hold the values that were parsed.
READING = "metaselect.data.schema", "metaselect.data.spec"
# A `Target` imports these to score predictions, which is done whenever a stored run is read.
SCORING = tuple(
    f"metaselect.targets.classes.{name}" for name in ("metrics", "decision", "operating_point")
)

# The rules that span all datasets, and the config keys that each reads.
STUDY_RULES = {
    "tabulate": ["datasets", "rank_by", "applicability_threshold", "imported_table", "openml"],
    "select": [
        *("meta_learners", "meta_evaluation", "applicability_threshold", "seed"),
        *("imported_table", "openml", "rank_by"),
    ],
    "cluster": ["clusters", "seed"],
    "portfolio": [],
    "provenance": [],  # It records the whole config.
    "report": [],  # It finds the config in provenance.json.
}


class Plan:
    """A plan is made without reading any dataset or importing any numerical library."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.layout = Layout(config.results)
        self.datasets = {path_safe(str(spec.name)): spec for spec in config.datasets}
        self.protocols = {name: config.protocol_of(spec) for name, spec in self.datasets.items()}
        self.algorithms = [spec.resolve() for spec in config.algorithms]
        learners = [spec.estimator for spec in config.meta_learners if "." in spec.estimator]
        _refuse_missing_modules(config, learners)

        self.code = Code()  # All that any key covers.
        work_key = partial(self._code_key, leaving_out=(*READING, *SCORING))
        fitting = work_key(
            "metaselect.evaluation.fitting", leaving_out=(*READING, *SCORING, TEMPORAL, TUNING)
        )
        tuning = work_key(TUNING, leaving_out=(*READING, TEMPORAL))
        self.algorithm_keys = {
            a.name: key_of(_settings(a), work_key(*a.import_paths()), fitting, a.tune and tuning)
            for a in (spec.resolve() for spec in config.algorithms_of_any_task)
        }
        self.group_keys = {
            group: work_key(GROUPS[group], "metaselect.metafeatures.extract")
            for group in config.groups
        } | {
            own.name: key_of(vars(own), work_key(own.function, "metaselect.metafeatures.own"))
            for own in config.own_measures
        }
        self.temporal_key = work_key(f"{TEMPORAL}.features")
        self._work = Code(dict(self.code.sources), dict(self.code.libraries))

        settings = canonical(config)
        parts: dict[str, list[Any]] = {
            "fetch": [config.openml.server],
            "measure": [self.group_keys, config.seed, config.store],
            "evaluate": [self.algorithm_keys, config.seed, config.store, config.rank_by],
            **{rule: [settings[name] for name in names] for rule, names in STUDY_RULES.items()},
        }
        parts["evaluate"].append(config.learning_curves)
        if config.own_loss:  # The stored runs are scored again, and none is fitted.
            parts["evaluate"].append(self._code_key(config.own_loss))
        parts["select"].append(self._code_key(*META_LEARNERS.values(), *learners))
        parts["report"].append(_template_checksums())
        for rule, part in parts.items():
            part.append(self._code_key(f"{JOBS}.{rule}"))
        self.provenance = {
            "config": settings,
            "versions": _versions(self.code),
            "sources": {name: source_checksum(path) for name, path in self.users_modules.items()},
        }
        parts["provenance"].append(self.provenance)
        # The report also reads files that the other rules do not declare.
        parts["report"] += [parts[rule] for rule in STUDY_RULES if rule != "report"]
        self._rule_keys = {rule: key_of(part) for rule, part in parts.items()}
        self._source_times = {path: path.stat().st_mtime_ns for path in self.code.sources.values()}

    def key(self, rule: str, dataset: str | None = None) -> str:
        """Return the checksum of all that determines a job's results, besides its input files."""
        if dataset is None:
            return self._rule_keys[rule]
        if rule == "fetch":
            spec = self.datasets[dataset]
            entry = spec.model_dump(exclude={"family", "evaluation"}, exclude_defaults=True)
            return key_of(self._rule_keys[rule], entry | {"ignore": sorted(spec.ignore)})
        is_limited = rule == "evaluate" or self.config.own_measures
        limits = None if is_limited else {"timeout_s", "memory_mb"}
        return key_of(self._rule_keys[rule], self.protocols[dataset].model_dump(exclude=limits))

    def sources(self, dataset: str | None) -> list[Path]:
        """Return the user's files behind a dataset, or for None those of the imported table."""
        if dataset is not None:
            return list(self.datasets[dataset].files().values())
        return self.config.imported_table.files() if self.config.imported_table else []

    @property
    def work_record(self) -> dict[str, dict[str, str]]:
        """The keys of the fits and of the measures, and the modules and libraries behind them."""
        sources = sorted(self._work.sources.items())
        return {
            "code": self.algorithm_keys,
            "measures_code": self.group_keys | {"temporal": self.temporal_key},
            "modules": {n: source_checksum(p) for n, p in sources if n.partition(".")[0] == OWN},
            "libraries": dict(sorted(self._work.libraries.items())),
        }

    @property
    def users_modules(self) -> dict[str, Path]:
        """The files of the user's own modules, by module name."""
        return {
            name: path
            for name, path in sorted(self.code.sources.items())
            if name.partition(".")[0] not in (OWN, "sklearn")
        }

    def refuse_edited_sources(self) -> None:
        """Raise an error if any source has changed, so that no result gets an outdated key."""
        for path, time in self._source_times.items():
            if path.stat().st_mtime_ns != time:
                raise InputError(f"{path} changed while the study was running. Run it again.")

    def _code_key(self, *paths: str, leaving_out: tuple[str, ...] = ()) -> str:
        code = code_behind(*paths, leaving_out=leaving_out)
        self.code.sources |= code.sources
        self.code.libraries |= code.libraries
        return code.key


def _settings(algorithm: Algorithm) -> dict[str, Any]:
    blanked = {"name": None, "needs_budget": False}  # No fit depends on these.
    # The order of the params to tune decides a tie.
    return vars(algorithm) | blanked | {"tune": list(algorithm.tune.items())}


def _versions(code: Code) -> dict[str, str | None]:
    libraries = {name: v for name, v in sorted(code.libraries.items()) if ":" not in name}
    ours = {name: version_of(name) for name in (OWN, "snakemake")}
    return {"python": platform.python_version()} | ours | libraries


def canonical(config: Config) -> dict[str, Any]:
    """Return the config without what changes no result: the order of lists, and where it writes."""
    plain = config.model_dump(mode="json", exclude={"results", "store", "datasets"})
    plain["datasets"] = [s.model_dump(mode="json", exclude_defaults=True) for s in config.datasets]
    for entry in plain["datasets"]:
        entry.get("ignore", []).sort()
    for name in ("datasets", "algorithms", "meta_learners"):
        plain[name].sort(key=lambda entry: entry["name"])
    return plain


def _refuse_missing_modules(config: Config, learners: list[str]) -> None:
    places = dict.fromkeys(learners, "meta_learners: estimator")
    places |= {own.function: f"metafeatures ({own.name}): function" for own in config.own_measures}
    places |= {config.own_loss: "rank_by: function"} if config.own_loss else {}
    for spec in config.algorithms:
        places |= dict.fromkeys(spec.resolve().import_paths(), f"{spec.place}: estimator")
    for path, place in places.items():
        if not can_find(path):
            raise InputError(
                f"{place} {path!r} is in a module that cannot be found. "
                "Install it, or put it in the study folder."
            )


def _template_checksums() -> list[str]:
    files = (Path(__file__).parents[1] / "report").rglob("*")
    return [source_checksum(f) for f in sorted(files) if f.is_file() and ".py" not in f.suffix]
