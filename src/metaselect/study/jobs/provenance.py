"""This job records what made the results: the config, checksums and versions."""

import json

from metaselect.base.files import file_checksum, write_text
from metaselect.results.folder import FORMAT, ResultsFolder
from metaselect.study.job import Job, Products
from metaselect.study.pins import requirements_text
from metaselect.study.plan import canonical
from metaselect.study.tasks import DEFAULT_LOSSES


def run(job: Job) -> Products:
    """Write provenance.json and requirements.txt."""
    plan = job.plan
    datasets, sources = {}, dict(plan.provenance["sources"])
    for dataset in sorted(plan.datasets, key=lambda name: str(plan.datasets[name].name)):
        fetched = json.loads((plan.layout.dataset(dataset) / "dataset.json").read_bytes())
        datasets[fetched["name"]] = fetched["source"]
        for rule in ("measure", "evaluate"):
            if receipt := plan.layout.read_receipt(rule, dataset):
                sources |= receipt.helpers
    if plan.config.imported_table:
        datasets["imported_table"] = {str(path): file_checksum(path) for path in job.sources}
    task = ResultsFolder(job.results).task
    config = canonical(plan.config.for_task(task))
    config["rank_by"] = plan.config.rank_by or DEFAULT_LOSSES[task]
    found = {"config": config, "datasets": datasets, "sources": sources}
    record = {"format": FORMAT, "task": task} | plan.provenance | found
    write_text(job.outputs[0], json.dumps(record, indent=1) + "\n")
    libraries = plan.provenance["versions"].keys() - {"python"}
    return Products([write_text(job.results / "requirements.txt", requirements_text(libraries))])
