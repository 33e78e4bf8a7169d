"""This job cross-validates every algorithm on one dataset, reusing the runs that are stored."""

import functools
import importlib
import json
import sys
import time
from collections.abc import Generator, Iterable, Iterator
from typing import Any

from metaselect.algorithms.algorithm import Algorithm, as_text
from metaselect.base.files import write_text
from metaselect.data.dataset import Dataset
from metaselect.errors import InputError
from metaselect.evaluation.crossvalidation import cross_validate, limits_of
from metaselect.evaluation.run import Run
from metaselect.evaluation.scoring import score, yardstick
from metaselect.evaluation.splits import Design, design
from metaselect.evaluation.warmup import warm_up
from metaselect.preprocessing.width import width_of
from metaselect.study.code import users_paths
from metaselect.study.job import Job, Products
from metaselect.study.jobs.fetch import check_task, load_fetched, task_of
from metaselect.study.plan import Plan
from metaselect.study.runs import StoredRuns
from metaselect.study.tracing import Tracer, has_outside_cause
from metaselect.targets.losses import LOSSES, Loss, loss_named

PROGRESS_SECONDS = 20


@functools.cache
def preload(plan: Plan) -> None:
    """Load or compile the algorithms once for all the jobs."""
    print("Loading the algorithms, which compile on first use.", file=sys.stderr)
    importlib.import_module("sklearn.model_selection")
    task = next(filter(None, (task_of(plan, name) for name in plan.datasets)), "classification")
    warm_up([spec.resolve() for spec in plan.config.for_task(task).algorithms], task)


def run(job: Job) -> Products:
    """Write the dataset's scores to runs.json, fitting only what the store lacks."""
    plan, name, started = job.plan, job.spec.name, time.monotonic()
    print(f"Cores: {job.threads}", flush=True)
    protocol = plan.protocols[str(job.dataset)]
    data = design(load_fetched(job), protocol, plan.config.seed)
    target = data.dataset.target
    check_task(job, target.task)
    algorithms = [spec.resolve() for spec in plan.config.for_task(target.task).algorithms]
    reason = "" if data.choice.kind in ("random", "test") else data.choice.reason
    for sentence in filter(None, (reason, data.choice.caveat, *data.notes)):
        job.say(f"{name}: {sentence}")
    stored = StoredRuns(job, data, limits_of(protocol))

    further = _further_losses(data.dataset, plan.config.own_loss)
    ranking = (
        further[-1] if plan.config.own_loss else LOSSES[plan.config.rank_by or target.metrics[0]]
    )
    rows, tuning, fitted, is_final, last_report = {}, {}, 0, True, started
    for algorithm, run, is_new in _runs(job, data, algorithms, stored):
        row = rows[algorithm.name] = {"algorithm": algorithm.name} | score(
            run, data, further, ranking
        )
        if run.status == "ok":
            row["predictions"] = stored.files[algorithm.name].relative_to(job.results).as_posix()
        tuning[algorithm.name] = _tuning_rows(algorithm, run, data)
        fitted += is_new
        is_final &= not has_outside_cause(run.traceback)
        if is_new and run.status in ("failed", "timeout"):
            job.say(f"{name}: {algorithm.name} has no result: {run.reason}")
        if run.note:
            job.say(f"{name}: {algorithm.name}: {run.note}")
        print(run.traceback, end="", file=sys.stderr)
        if time.monotonic() - last_report > PROGRESS_SECONDS:
            last_report = time.monotonic()
            job.say(f"{name}: {len(rows)} of {len(algorithms)} algorithms done")

    record = {
        "about": _about(data, stored.checksum)
        | {"cross_validation": yardstick(rows.values(), data, ranking)},
        "repeats": [int(split.repeat) for split in data.splits],
        "runs": [rows[algorithm_name] for algorithm_name in sorted(rows)],
        "tuning": [row for algorithm_name in sorted(rows) for row in tuning[algorithm_name]],
    }
    write_text(job.outputs[0], json.dumps(record))
    best = _best(rows.values(), LOSSES[target.metrics[0]])
    counts = f"{fitted} fitted, {len(rows) - fitted} reused"
    job.say(f"{name}: {counts} in {time.monotonic() - started:.1f} s{best}")
    return Products(stored=stored.files.values(), helpers=stored.helpers, is_final=is_final)


def _further_losses(dataset: Dataset, own: str | None) -> list[Loss]:
    """Return the losses that `rank_by` may name besides the target's metrics."""
    task, labels = dataset.target.task, dataset.schema.labels() if own and dataset.classes else None
    if own and not loss_named(own).applies_to(task):
        raise InputError(f"rank_by: {own} takes scores of classes, but the target is a number.")
    losses = [LOSSES["accuracy"], *([loss_named(own)] if own else [])]
    return [loss.on(task, labels) for loss in losses if loss.applies_to(task)]


def _runs(
    job: Job, data: Design, listed: list[Algorithm], stored: StoredRuns
) -> Iterator[tuple[Algorithm, Run, bool]]:
    """Yield each algorithm with its run, and whether that had to be fitted."""

    def reuse(algorithms: list[Algorithm]) -> Generator[tuple, None, list[Algorithm]]:
        missing = []
        for algorithm in algorithms:
            if run := stored.read(algorithm):
                yield algorithm, run, False
            else:
                missing.append(algorithm)
        return missing

    left = yield from reuse(listed)
    # What another study is fitting at this moment comes last, and is then likely to be stored.
    for wait in (False, True):
        with stored.claim(left, wait) as claimed:
            missing = yield from reuse(claimed)
            yield from ((a, run, True) for a, run in _fit(job, data, missing, stored))
        left = [algorithm for algorithm in left if algorithm not in claimed]


def _fit(
    job: Job, data: Design, algorithms: list[Algorithm], stored: StoredRuns
) -> Iterator[tuple[Algorithm, Run]]:
    plan, batches = job.plan, dict[tuple[str, ...], list[Algorithm]]()
    # A worker loads a module only once, so each of the user's estimators gets its own workers.
    for algorithm in algorithms:
        batches.setdefault(users_paths(algorithm.import_paths()), []).append(algorithm)
    protocol, seed = plan.protocols[str(job.dataset)], plan.config.seed
    for paths, batch in sorted(batches.items()):
        tracer = Tracer(paths)
        for algorithm, run in cross_validate(data, batch, protocol, seed, job.threads):
            if run.cause == "killed" and job.attempt <= job.flags.retries:
                raise InputError(f"{algorithm.name} was {run.reason}.")
            plan.refuse_edited_sources()
            if not has_outside_cause(run.traceback):
                stored.write(algorithm, run, tracer.helpers())
            yield algorithm, run


def _tuning_rows(algorithm: Algorithm, run: Run, data: Design) -> list[list[Any]]:
    return [
        [algorithm.name, data.splits[fold].repeat, fold, parameter, as_text(value)]
        for fold, chosen in enumerate(run.tuned)
        for parameter, value in chosen.items()
    ]


def _about(data: Design, checksum: str) -> dict[str, Any]:
    dataset = data.dataset
    return {
        "rows": len(dataset.y),
        "attributes": dataset.X.shape[1],
        "width": width_of(dataset),
        "weighted": dataset.weights is not None,
        "frames": round(dataset.frames, 1),
        "classes": len(dataset.target.classes),
        "tested": data.tested,
        "protocol": data.description,
        "split": data.choice.kind,
        "split_reason": data.choice.reason,
        "split_caveat": data.choice.caveat,
        "fits": len(data.splits),
        "costs": dataset.target.costs is not None,
        "task": dataset.target.task,
        "scale": dataset.target.scale,
        "checksum": checksum,
        "notes": " ".join([*dataset.notes, *data.notes]),
    }


def _best(rows: Iterable[dict[str, Any]], error: Loss) -> str:
    ranked = sorted((row[error.name], row["algorithm"]) for row in rows if row["status"] == "ok")
    return f"; least error {error.text(ranked[0][0])}, by {ranked[0][1]}" if ranked else ""
