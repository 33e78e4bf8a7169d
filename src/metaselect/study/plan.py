"""What a config asks for: every job, under a key made of all that determines its result."""

import platform
from pathlib import Path
from typing import Any

from metaselect.algorithms.algorithm import Algorithm
from metaselect.base.files import file_checksum
from metaselect.base.settings import Settings
from metaselect.data.listing import fingerprint
from metaselect.errors import InputError
from metaselect.metafeatures.groups import GROUPS
from metaselect.metalearning.catalogue import META_LEARNERS
from metaselect.results.store import FORMAT, Store, job_name
from metaselect.study.checksums import key_of
from metaselect.study.code import OWN, Code, can_find, code_behind, source_checksum
from metaselect.study.config import Config
from metaselect.study.libraries import version_of

JOBS = "metaselect.study.jobs"
TEMPORAL = "metaselect.temporal"


class Plan(Settings):
    """Jobs read this from the store, so that they agree with the run that started them."""

    config: Config
    datasets: dict[str, int]  # Job name to position in `config.datasets`.
    stages: dict[str, str]  # Rule to job name, for the rules that span all datasets.
    algorithm_keys: dict[str, str]
    group_keys: dict[str, str]
    temporal_key: str
    source_times: dict[Path, int]  # To notice an edit in mid-run.
    provenance: dict[str, Any]
    retries: int = 0  # Snakemake's, which a job on a cluster is not told.

    @property
    def store(self) -> Store:
        return Store(self.config.results)

    def receipts(self, rule: str) -> list[Path]:
        jobs = self.datasets if rule == "evaluate" else [self.stages[rule]]
        return [self.store.receipt(rule, job) for job in jobs]

    def refuse_edited_sources(self) -> None:
        """Call before storing a result, which must not come from other code than its key names."""
        for path, time in self.source_times.items():
            if path.stat().st_mtime_ns != time:
                raise InputError(f"{path} changed while the study was running. Run it again.")


def make_plan(config: Config) -> Plan:
    code = _CodeKeys()
    algorithms = [spec.resolve() for spec in config.algorithms]
    learners = [spec.estimator for spec in config.meta_learners if "." in spec.estimator]
    _refuse_missing_modules(algorithms, learners)

    fitting = code("metaselect.evaluation.fitting", leaving_out=TEMPORAL)
    algorithm_keys = {
        a.name: key_of(
            a.estimator, a.params, a.input, a.series_only, code(*a.import_paths()), fitting
        )
        for a in algorithms
    }
    groups = [] if config.imported_table else config.metafeatures
    group_keys = {group: code(GROUPS[group], "metaselect.metafeatures.extract") for group in groups}
    checksums = {str(spec.name): fingerprint(spec, config.openml) for spec in config.datasets}
    recorded = _canonical(config)

    shared = key_of(algorithm_keys, group_keys, config.seed, code(f"{JOBS}.evaluate"))
    datasets = {}
    for position, spec in enumerate(config.datasets):
        entry = spec.model_dump(mode="json", exclude={"family", "evaluation"})
        entry["ignore"] = sorted(entry["ignore"])
        protocol = config.protocol_of(spec).model_dump()
        key = key_of(entry, protocol, checksums[str(spec.name)], shared)
        datasets[job_name(str(spec.name), key)] = position

    def settings(*names: str) -> list[Any]:
        return [recorded[name] for name in names]

    if config.imported_table:
        files = {str(path): file_checksum(path) for path in config.imported_table.files()}
        checksums = {"imported_table": files}
    families = {spec.name: spec.family for spec in config.datasets}
    tabulate = key_of(
        sorted(datasets),
        families,
        checksums,
        settings("rank_by", "applicability_threshold", "imported_table", "openml"),
        code(f"{JOBS}.tabulate"),
    )
    select = key_of(
        tabulate,
        settings("meta_learners", "meta_evaluation", "seed"),
        code(f"{JOBS}.select", *META_LEARNERS.values(), *learners),
    )
    cluster = key_of(tabulate, settings("clusters", "seed"), code(f"{JOBS}.cluster"))
    report_code = code(f"{JOBS}.report"), _template_checksums()
    provenance = {
        "format": FORMAT,
        "config": recorded,
        "datasets": dict(sorted(checksums.items())),
        "versions": code.versions(),
        "sources": dict(sorted((name, source_checksum(p)) for name, p in code.users.items())),
    }
    keys = {"tabulate": tabulate, "select": select, "cluster": cluster}
    keys["report"] = key_of(select, cluster, provenance, report_code)
    return Plan.model_construct(
        config=config,
        datasets=datasets,
        stages={rule: job_name(rule, key) for rule, key in keys.items()},
        algorithm_keys=algorithm_keys,
        group_keys=group_keys,
        temporal_key=code(f"{TEMPORAL}.features"),
        source_times={path: path.stat().st_mtime_ns for path in code.met.sources.values()},
        provenance=provenance,
    )


class _CodeKeys:
    """Gives the key of the code behind modules, and remembers all that it has met."""

    def __init__(self) -> None:
        self.met = Code()

    def __call__(self, *paths: str, leaving_out: str | None = None) -> str:
        code = code_behind(*paths, leaving_out=leaving_out)
        self.met.sources |= code.sources
        self.met.libraries |= code.libraries
        return code.key

    @property
    def users(self) -> dict[str, Path]:
        return {
            name: path
            for name, path in self.met.sources.items()
            if name.partition(".")[0] not in (OWN, "sklearn")
        }

    def versions(self) -> dict[str, str | None]:
        libraries = {name: v for name, v in sorted(self.met.libraries.items()) if ":" not in name}
        ours = {name: version_of(name) for name in (OWN, "snakemake")}
        return {"python": platform.python_version()} | ours | libraries


def _canonical(config: Config) -> dict[str, Any]:
    """The config without what changes no result: the order of its lists, and where it writes."""
    plain = config.model_dump(mode="json", exclude={"results", "datasets"})
    plain["datasets"] = [s.model_dump(mode="json", exclude_defaults=True) for s in config.datasets]
    for entry in plain["datasets"]:
        entry.get("ignore", []).sort()
    for name in ("datasets", "algorithms", "meta_learners"):
        plain[name].sort(key=lambda entry: entry["name"])
    return plain


def _refuse_missing_modules(algorithms: list[Algorithm], learners: list[str]) -> None:
    places = dict.fromkeys(learners, "meta_learners")
    for position, algorithm in enumerate(algorithms):
        places |= dict.fromkeys(
            algorithm.import_paths(), f"algorithms[{position}] ({algorithm.name})"
        )
    for path, place in places.items():
        if not can_find(path):
            raise InputError(
                f"{place}: estimator {path!r} is in a module that cannot be found. "
                "Install it, or put it in the study folder."
            )


def _template_checksums() -> list[str]:
    files = (Path(__file__).parents[1] / "report").rglob("*")
    return [file_checksum(f) for f in sorted(files) if f.is_file() and ".py" not in f.suffix]
