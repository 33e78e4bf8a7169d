"""This job cross-validates every algorithm on one dataset, reusing the runs that are stored."""

import functools
import importlib
import json
import math
import sys
import time
from collections.abc import Iterable
from typing import Any

from metaselect.algorithms.algorithm import Algorithm, as_text
from metaselect.base.files import write_text
from metaselect.data.dataset import Dataset
from metaselect.errors import InputError
from metaselect.evaluation.learning_curves import full_size, smaller_designs
from metaselect.evaluation.run import Run
from metaselect.evaluation.scoring import score, yardstick
from metaselect.evaluation.splits import Design, design
from metaselect.evaluation.warmup import warm_up
from metaselect.preprocessing.width import width_of
from metaselect.results.store import content_checksum
from metaselect.study.incremental import Evaluator
from metaselect.study.job import Job, Products
from metaselect.study.jobs.fetch import check_task, load_fetched, task_of
from metaselect.study.plan import Plan
from metaselect.study.tracing import has_outside_cause
from metaselect.targets.losses import LOSSES, Loss, loss_named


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
    checksum = content_checksum(data)
    evaluator = Evaluator(job, checksum)

    further = _further_losses(data.dataset, plan.config.own_loss)
    ranking = (
        further[-1] if plan.config.own_loss else LOSSES[plan.config.rank_by or target.metrics[0]]
    )
    smaller = smaller_designs(data, plan.config.learning_curves, plan.config.seed)
    rows, tuning, curves, fitted, is_final = {}, {}, [], 0, True
    for size, sized in {full_size(data): data, **smaller}.items():
        label = f"{name}" if sized is data else f"{name} at {size:,} rows"
        for algorithm, run, is_new, file in evaluator.results(sized, algorithms, label):
            row = {"algorithm": algorithm.name} | score(run, sized, further, ranking)
            curves.append((algorithm.name, size, ranking.as_loss(row.get(ranking.name, math.nan))))
            if sized is data:
                if file and run.status == "ok":
                    row["predictions"] = file.relative_to(job.results).as_posix()
                rows[algorithm.name] = row
                tuning[algorithm.name] = _tuning_rows(algorithm, run, data)
            fitted += is_new
            is_final &= not has_outside_cause(run.traceback)
            if is_new and run.status in ("failed", "timeout"):
                job.say(f"{label}: {algorithm.name} has no result: {run.reason}")
            if run.note:
                job.say(f"{label}: {algorithm.name}: {run.note}")
            print(run.traceback, end="", file=sys.stderr)

    record = {
        "about": _about(data, checksum)
        | {"cross_validation": yardstick(rows.values(), data, ranking)},
        "repeats": [int(split.repeat) for split in data.splits],
        "runs": [rows[algorithm_name] for algorithm_name in sorted(rows)],
        "tuning": [row for algorithm_name in sorted(rows) for row in tuning[algorithm_name]],
        "curves": sorted(curves) if plan.config.learning_curves else [],
    }
    write_text(job.outputs[0], json.dumps(record))
    best = _best(rows.values(), LOSSES[target.metrics[0]])
    counts = f"{fitted} fitted, {len(curves) - fitted} reused"
    job.say(f"{name}: {counts} in {time.monotonic() - started:.1f} s{best}")
    return Products(stored=evaluator.files, helpers=evaluator.helpers, is_final=is_final)


def _further_losses(dataset: Dataset, own: str | None) -> list[Loss]:
    """Return the losses that `rank_by` may name besides the target's metrics."""
    task, labels = dataset.target.task, dataset.schema.labels() if own and dataset.classes else None
    if own and not loss_named(own).applies_to(task):
        raise InputError(f"rank_by: {own} takes scores of classes, but the target is a number.")
    losses = [LOSSES["accuracy"], *([loss_named(own)] if own else [])]
    return [loss.on(task, labels) for loss in losses if loss.applies_to(task)]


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
