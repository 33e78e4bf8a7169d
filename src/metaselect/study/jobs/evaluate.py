"""One dataset: its runs and its measures, each taken from the store if it is there."""

import sys
import time
from pathlib import Path
from typing import Any

from metaselect.data.listing import fingerprint
from metaselect.data.load import load
from metaselect.data.spec import DatasetSpec
from metaselect.errors import InputError
from metaselect.evaluation.crossvalidation import cross_validate, limits_of
from metaselect.evaluation.protocol import Protocol
from metaselect.evaluation.run import Run
from metaselect.evaluation.scoring import score
from metaselect.evaluation.splits import Design, design
from metaselect.metafeatures.extract import extract
from metaselect.study import cache
from metaselect.study.checksums import key_of
from metaselect.study.jobs.job import Job
from metaselect.study.plan import Plan

PROGRESS_SECONDS = 20


def run(job: Job) -> None:
    plan, started = job.plan, time.monotonic()
    spec = plan.config.datasets[plan.datasets[job.name]]
    protocol = plan.config.protocol_of(spec)
    laid_out = _load(plan, spec, protocol)
    dataset = laid_out.dataset
    for note in dataset.notes:
        job.say(f"{spec.name}: {note}")

    temporal = plan.temporal_key if dataset.is_temporal else None
    checksum = cache.content_key(laid_out)
    content = key_of(checksum, plan.config.seed, temporal)
    splits = cache.splits_key(laid_out)
    run_files = {
        name: plan.store.runs / f"{key_of(content, splits, protocol.imputation, key)}.npz"
        for name, key in plan.algorithm_keys.items()
    }
    # Measures depend on how rows are split only through the source's own splits.
    shape = laid_out.tested, dataset.costs is None, dataset.splits and splits
    measure_files = {
        group: plan.store.measures / f"{key_of(content, shape, key)}.json"
        for group, key in plan.group_keys.items()
    }
    rows, fitted = _runs(job, str(spec.name), laid_out, protocol, run_files)
    measures = _measures(plan, laid_out, measure_files)
    job.finish(
        [*run_files.values(), *measure_files.values()],
        runs=rows,
        measures=measures,
        about={
            "rows": len(dataset.y),
            "attributes": dataset.X.shape[1],
            "classes": len(dataset.classes),
            "tested": laid_out.tested,
            "protocol": laid_out.description,
            "costs": dataset.costs is not None,
            "checksum": checksum,
            "notes": " ".join(dataset.notes),
        },
    )
    counts = f"{fitted} fitted, {len(rows) - fitted} reused"
    job.say(f"{spec.name}: {counts} in {time.monotonic() - started:.1f} s{_best(rows)}")


def _load(plan: Plan, spec: DatasetSpec, protocol: Protocol) -> Design:
    try:
        dataset = load(spec, plan.config.openml)
        if fingerprint(spec, plan.config.openml) != plan.provenance["datasets"][spec.name]:
            raise InputError("its file changed while the study was running. Run it again.")
        return design(dataset, protocol, plan.config.seed)
    except InputError as error:
        raise InputError(f"dataset {spec.name!r}: {error}") from None


def _runs(
    job: Job, name: str, laid_out: Design, protocol: Protocol, files: dict[str, Path]
) -> tuple[list[dict[str, Any]], int]:
    """A scored row per algorithm, and how many of them had to be fitted."""
    limits, rows, missing = limits_of(protocol), {}, []

    def stored(algorithm_name: str) -> Run | None:
        found = cache.read_run(files[algorithm_name])
        return found and found.under(limits)

    for spec in job.plan.config.algorithms:
        if earlier := stored(spec.name):
            rows[spec.name] = score(earlier, laid_out)
        else:
            missing.append(spec.resolve())
    last_word, seed = time.monotonic(), job.plan.config.seed
    for algorithm, outcome in cross_validate(laid_out, missing, protocol, seed, job.threads):
        if outcome.cause == "killed" and job.can_retry:
            raise InputError(f"dataset {name!r}: {algorithm.name} was {outcome.reason}.")
        job.plan.refuse_edited_sources()
        # A dataset with the same content may have got there first, and has the file on its receipt.
        if not stored(algorithm.name):
            cache.write_run(files[algorithm.name], outcome, laid_out)
        rows[algorithm.name] = score(outcome, laid_out)
        if outcome.status in ("failed", "timeout"):
            job.say(f"{name}: {algorithm.name} has no result: {outcome.reason}")
            print(outcome.traceback, end="", file=sys.stderr)
        if time.monotonic() - last_word > PROGRESS_SECONDS:
            last_word = time.monotonic()
            job.say(f"{name}: {len(rows)} of {len(files)} algorithms done")
    for algorithm_name, row in rows.items():
        row["algorithm"] = algorithm_name
        if row["status"] == "ok":
            row["predictions"] = files[algorithm_name].relative_to(job.results).as_posix()
    return list(rows.values()), len(missing)


def _measures(plan: Plan, laid_out: Design, files: dict[str, Path]) -> dict[str, Any]:
    results = {group: cache.read_measures(path) for group, path in files.items()}
    if missing := [group for group, result in results.items() if result is None]:
        table = laid_out.dataset
        if table.is_temporal:
            from metaselect.temporal.features import as_table

            table = as_table(table, plan.config.seed)
        for group, result in extract(table, missing, plan.config.seed, laid_out.tested).items():
            plan.refuse_edited_sources()
            if not cache.read_measures(files[group]):
                cache.write_measures(files[group], result)
            results[group] = result
    return {group: vars(result) for group, result in results.items()}


def _best(rows: list[dict[str, Any]]) -> str:
    ranked = sorted((row["error"], row["algorithm"]) for row in rows if row["status"] == "ok")
    return f"; least error {ranked[0][0]:.3f}, by {ranked[0][1]}" if ranked else ""
