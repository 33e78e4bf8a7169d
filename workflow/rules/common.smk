import os
import sys
import time
from functools import cache
from pathlib import Path

from snakemake.cli import get_argument_parser

from metaselect.errors import did_you_mean
from metaselect.study.job import Flags, Request
from metaselect.study.study import open_study, require_shared_files

require_shared_files(workflow.storage_settings)
# A module's `prefix` moves the results folder alone. Other paths are marked `local` to escape it.
study = open_study(config, workflow.modifier.path_modifier.replace_prefix)
DATASETS = list(study.plan.datasets)
IS_IMPORTED = study.plan.config.imported_table is not None

# Snakemake refuses a rule with wildcards as a target. So for `snakemake fetch`, that name goes to
# a rule that gathers the datasets. A job that Snakemake spawns then asks for the other name.
FETCH = workflow.modifier.modify_rulename("fetch")
ONLY_FETCHING = workflow.modifier.modify_rulename("fetch_dataset") in sys.argv or (
    FETCH in sys.argv and FETCH in get_argument_parser().parse_known_args()[0].targets
)


def result(name):
    """Return a path in the config's results folder, to which Snakemake adds a module's prefix."""
    return study.configured_results / name


def results(*names):
    return [result(name) for name in names]


def of_each_dataset(name):
    return [result(f"datasets/{dataset}/{name}") for dataset in DATASETS]


def dataset_of(wildcards):
    dataset = wildcards.get("dataset")
    if dataset and dataset not in study.plan.datasets:
        sys.exit(f"The config has no dataset {dataset!r}.{did_you_mean(dataset, DATASETS)}")
    return dataset


def sources(wildcards):
    """Return the user's files behind the job's dataset, or behind the imported table."""
    files = study.plan.sources(dataset_of(wildcards))
    # One that no rule makes is judged by its checksum, not by its time.
    return [
        local(str(file) if is_made(file) else ancient(str(file)))
        for file in files
        if is_made(file) or is_plain(file)
    ]


def is_made(file):
    return any(rule.is_producer(str(file)) for rule in users_rules())


def is_plain(file):
    """Snakemake reads braces as a wildcard, and refuses an input that is dated in the future."""
    return "{" not in str(file) and file.exists() and file.stat().st_mtime <= time.time()


@cache
def users_rules():
    return [rule for rule in workflow.rules if rule.basedir != OUR_RULES]


OUR_RULES = workflow.current_basedir


def when_outdated(name):
    """Return an input that is newer than a job's outputs only if its receipt no longer holds.

    Snakemake cannot see imported code, library versions or a damaged file, and forgets `params`
    when a folder is copied without .snakemake/.
    """

    def marker(wildcards):
        prepare_once()
        if not workflow.is_main_process or is_current(name, dataset_of(wildcards)):
            return local(ancient(str(study.marker)))
        study.advance_marker()
        return local(str(study.marker))

    return marker


def is_current(name, dataset):
    # The results may have come from a machine whose OpenML cache did not.
    if ONLY_FETCHING and name == "fetch" and is_on_openml(study.plan.datasets[dataset]):
        return False
    return study.is_current(name, dataset)


def is_on_openml(spec):
    return bool(spec.openml or spec.openml_task)


def prepare_once():
    """Do what has to wait until the user's own rules and hooks are known."""
    if study.is_prepared:
        return
    study.is_prepared = True
    add_hooks()
    study.marker.mkdir(parents=True, exist_ok=True)
    study.require_sources(is_made)
    lift_default_rate_limit()
    # A shadow job changes its process's working directory, which all threads share.
    if workflow.is_main_process and shadow_rules():
        workflow.execution_settings.use_threads = False


def shadow_rules():
    return [rule.name for rule in workflow.rules if rule.shadow_depth]


def lift_default_rate_limit():
    """Under a limit, each finished job leaves a timer that reviews every waiting job each second.

    With a hundred datasets that takes a whole core, and no flag turns it off.
    """
    settings = workflow.scheduling_settings
    limit = settings and settings.max_jobs_per_timespan
    if limit and (limit.max_jobs, limit.timespan) == (100, 1):
        settings.max_jobs_per_timespan = None


def flags():
    asked = workflow.dag_settings
    forced = {*asked.forcerun, *(asked.targets if asked.forcetargets else ())}
    retries = workflow.execution_settings.retries
    return Flags(retries, asked.forceall, {os.path.normpath(name) for name in forced})


def run_job(name, alias, wildcards, input, output, log, threads=1, attempt=1):
    """Call `run` in metaselect/study/jobs/<name>.py."""
    if workflow.is_main_process:
        study.claim(flags())  # --no-hooks skips `onstart`.
    dataset = wildcards.get("dataset")
    sources = study.plan.sources(dataset)
    inputs = [path for path in map(Path, input) if path not in (study.marker, *sources)]
    outputs = [Path(file) for file in output]
    files = sources, inputs, outputs, Path(log[0])
    study.run(Request(name, alias, dataset, *files, threads, attempt))
