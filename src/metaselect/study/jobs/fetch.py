"""This job downloads one dataset, if need be, and reads it. Later rules need no network."""

import json

from metaselect.base.files import write_text
from metaselect.data.dataset import Dataset
from metaselect.data.load import load
from metaselect.data.sources.listing import fingerprint
from metaselect.errors import InputError
from metaselect.study.job import Job, Products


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
        "classes": dataset.target.classes,
        "notes": dataset.notes,
    }
    write_text(job.outputs[0], json.dumps(record, indent=1))
    return Products()


def load_fetched(job: Job) -> Dataset:
    """Read the job's dataset again, since a results folder holds no copy of the user's data."""
    return _load(job, json.loads(job.inputs[0].read_bytes())["source"])


def _load(job: Job, source: dict[str, str]) -> Dataset:
    dataset = load(job.spec, job.plan.config.openml)
    if fingerprint(job.spec, job.plan.config.openml) != source:
        raise InputError("its file changed while the study was running. Run it again.")
    return dataset
