"""This job downloads one dataset, if need be, and reads it. Later rules need no network."""

import json
from contextlib import suppress

from metaselect.base.files import write_text
from metaselect.data.dataset import Dataset
from metaselect.data.load import load
from metaselect.data.sources.listing import fingerprint
from metaselect.data.spec import DatasetSpec
from metaselect.errors import InputError
from metaselect.study.job import Job, Products
from metaselect.study.plan import Plan
from metaselect.study.tasks import declared_task, one_task


def run(job: Job) -> Products:
    """Read the dataset, and write its shape and the checksums of its source to dataset.json."""
    source = fingerprint(job.spec, job.plan.config.openml)
    dataset = _load(job, source)
    for note in dataset.notes:
        job.say(f"{job.spec.name}: {note}")
    record = {
        "name": job.spec.name,
        "source": source,
        "key": job.plan.key("fetch", job.dataset),  # So that another reading is another file.
        "rows": len(dataset.y),
        "attributes": list(dataset.X),
        "task": dataset.target.task,
        "classes": dataset.target.classes,
        "notes": dataset.notes,
    }
    write_text(job.outputs[0], json.dumps(record, indent=1))
    return Products()


def load_fetched(job: Job) -> Dataset:
    """Read the job's dataset again, since a results folder holds no copy of the user's data."""
    return _load(job, json.loads(job.inputs[0].read_bytes())["source"])


def check_task(job: Job, task: str) -> None:
    """Refuse to go on if the job's dataset differs in its task from another, or from `rank_by`.

    No job waits for the other datasets, so that one which cannot be read does not stop the rest.
    """
    plan = job.plan
    tasks = {
        str(spec.name): task if name == job.dataset else task_of(plan, name) or _read_task(spec)
        for name, spec in plan.datasets.items()
    }
    one_task(tasks, plan.config.rank_by)


def task_of(plan: Plan, dataset: str) -> str | None:
    """Return a dataset's task, if the config declares it or an up-to-date record has it."""
    spec, file = plan.datasets[dataset], plan.layout.dataset(dataset) / "dataset.json"
    if task := declared_task(spec):
        return task
    with suppress(OSError, ValueError):
        record, written = json.loads(file.read_bytes()), file.stat().st_mtime_ns
        is_edited = any(path.stat().st_mtime_ns > written for path in plan.sources(dataset))
        if record.get("key") == plan.key("fetch", dataset) and not is_edited:
            return record["task"]
    return None


def _read_task(spec: DatasetSpec) -> str | None:
    """Return the task of a dataset that can be read without a download."""
    with suppress(InputError, OSError):  # Its own job reports the fault.
        return load(spec).target.task if spec.path or spec.builtin else None
    return None


def _load(job: Job, source: dict[str, str]) -> Dataset:
    dataset = load(job.spec, job.plan.config.openml)
    if fingerprint(job.spec, job.plan.config.openml) != source:
        raise InputError("its file changed while the study was running. Run it again.")
    return dataset
