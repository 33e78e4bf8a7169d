"""Every algorithm cross-validated on one dataset, each run taken from the store if it is there."""

import builtins
import functools
import importlib
import json
import re
import sys
import time
from collections.abc import Iterator
from typing import Any

from metaselect.algorithms.algorithm import Algorithm
from metaselect.base.files import write_text
from metaselect.errors import InputError
from metaselect.evaluation.crossvalidation import cross_validate, limits_of
from metaselect.evaluation.run import Run
from metaselect.evaluation.scoring import score
from metaselect.evaluation.splits import Design, design
from metaselect.evaluation.warmup import warm_up
from metaselect.study.code import users_paths
from metaselect.study.job import Job, Products
from metaselect.study.jobs.fetch import load_fetched
from metaselect.study.plan import Plan
from metaselect.study.runs import StoredRuns
from metaselect.study.tracing import Tracer

PROGRESS_SECONDS = 20


@functools.cache
def preload(plan: Plan) -> None:
    print("Loading the algorithms, which compile on first use.", file=sys.stderr)
    importlib.import_module("sklearn.model_selection")
    warm_up(plan.algorithms)


def run(job: Job) -> Products:
    plan, name, started = job.plan, job.spec.name, time.monotonic()
    print(f"Cores: {job.threads}", flush=True)
    protocol = plan.protocols[str(job.dataset)]
    data = design(load_fetched(job), protocol, plan.config.seed)
    if data.choice.kind not in ("random", "test"):
        job.say(f"{name}: {data.choice.reason}")
    stored = StoredRuns(job, data, limits_of(protocol))
    rows = {a.name: score(run, data) for a in plan.algorithms if (run := stored.read(a))}
    missing = [algorithm for algorithm in plan.algorithms if algorithm.name not in rows]

    is_final, last_report = True, time.monotonic()
    for algorithm, run, helpers in _fit(job, data, missing):
        if run.cause == "killed" and job.attempt <= job.flags.retries:
            raise InputError(f"{algorithm.name} was {run.reason}.")
        plan.refuse_edited_sources()
        if _has_outside_cause(run):
            is_final = False
        else:
            stored.write(algorithm, run, helpers)
        rows[algorithm.name] = score(run, data)
        if run.status in ("failed", "timeout"):
            job.say(f"{name}: {algorithm.name} has no result: {run.reason}")
            print(run.traceback, end="", file=sys.stderr)
        if time.monotonic() - last_report > PROGRESS_SECONDS:
            last_report = time.monotonic()
            job.say(f"{name}: {len(rows)} of {len(plan.algorithms)} algorithms done")

    for algorithm_name, row in rows.items():
        row["algorithm"] = algorithm_name
        if row["status"] == "ok":
            row["predictions"] = stored.files[algorithm_name].relative_to(job.results).as_posix()
    runs = [rows[algorithm_name] for algorithm_name in sorted(rows)]
    record = {"about": _about(data, stored.checksum), "runs": runs, "helpers": stored.helpers}
    write_text(job.outputs[0], json.dumps(record))
    counts = f"{len(missing)} fitted, {len(rows) - len(missing)} reused"
    job.say(f"{name}: {counts} in {time.monotonic() - started:.1f} s{_best(runs)}")
    return Products(stored=stored.files.values(), helpers=stored.helpers, is_final=is_final)


def _fit(
    job: Job, data: Design, algorithms: list[Algorithm]
) -> Iterator[tuple[Algorithm, Run, dict[str, str]]]:
    """Each algorithm with its run, and the helper modules that it was seen to load."""
    plan, batches = job.plan, dict[tuple[str, ...], list[Algorithm]]()
    # A worker loads a module only once, so each of the user's estimators gets its own workers.
    for algorithm in algorithms:
        batches.setdefault(users_paths(algorithm.import_paths()), []).append(algorithm)
    protocol, seed = plan.protocols[str(job.dataset)], plan.config.seed
    for paths, batch in sorted(batches.items()):
        tracer = Tracer(paths)
        for algorithm, run in cross_validate(data, batch, protocol, seed, job.threads):
            yield algorithm, run, tracer.helpers()


def _has_outside_cause(run: Run) -> bool:
    """Whether the estimator missed a file, a package or a server, which no key can cover."""
    raised = re.findall(r"^(\w+)(?::|$)", run.traceback, re.MULTILINE)
    kinds = [getattr(builtins, name, None) for name in raised]
    return any(isinstance(k, type) and issubclass(k, (OSError, ImportError)) for k in kinds)


def _about(data: Design, checksum: str) -> dict[str, Any]:
    dataset = data.dataset
    return {
        "rows": len(dataset.y),
        "attributes": dataset.X.shape[1],
        "classes": len(dataset.classes),
        "tested": data.tested,
        "protocol": data.description,
        "split": data.choice.kind,
        "split_reason": data.choice.reason,
        "fits": len(data.splits),
        "costs": dataset.costs is not None,
        "checksum": checksum,
        "notes": " ".join(dataset.notes),
    }


def _best(rows: list[dict[str, Any]]) -> str:
    ranked = sorted((row["error"], row["algorithm"]) for row in rows if row["status"] == "ok")
    return f"; least error {ranked[0][0]:.3f}, by {ranked[0][1]}" if ranked else ""
