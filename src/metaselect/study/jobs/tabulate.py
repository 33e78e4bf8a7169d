"""This job makes the study's tables, from its datasets' records or from an imported table."""

import json
import shutil

from metaselect.base.files import SHIPPED
from metaselect.results.folder import ResultsFolder
from metaselect.results.store import Store
from metaselect.results.tables import (
    DatasetRecord,
    Tables,
    imported_tables,
    study_tables,
    with_datasets,
    write_tables,
)
from metaselect.study.config import Config
from metaselect.study.job import Job, Products
from metaselect.study.tasks import DEFAULT_LOSSES, one_task
from metaselect.targets.losses import loss_named


def run(job: Job) -> Products:
    """Write the tables. Under --forceall, also delete what the config no longer uses."""
    config = job.plan.config
    if config.imported_table:
        tables = _imported(config)
    else:
        records = [_record(job, dataset) for dataset in job.plan.datasets]
        task = one_task({record.name: record.about["task"] for record in records}, config.rank_by)
        rank_by = loss_named(config.rank_by or DEFAULT_LOSSES[str(task)]).on(str(task))
        tables = study_tables(records, rank_by, config.applicability_threshold)
        if job.flags.forceall:
            _free_unused(job)
    return Products(write_tables(tables, job.results), _summary(tables))


def _record(job: Job, dataset: str) -> DatasetRecord:
    spec, folder = job.plan.datasets[dataset], job.plan.layout.dataset(dataset)
    evaluated, measured = (
        json.loads((folder / name).read_bytes()) for name in ("runs.json", "measures.json")
    )
    about = {"family": spec.family} | evaluated["about"]
    details = {key: evaluated[key] for key in ("runs", "tuning", "repeats", "curves")}
    return DatasetRecord(str(spec.name), about, measures=measured, **details)


def _imported(config: Config) -> Tables:
    from metaselect.metalearning.imported import read_imported

    source = config.imported_table
    assert source is not None
    table = read_imported(source, config.openml, config.rank_by)
    parts = table.losses, table.norm_errors, table.seconds, table.features, table.families
    tables = imported_tables(*parts, config.applicability_threshold)
    if not source.shipped:
        return tables
    datasets = ResultsFolder(SHIPPED / source.shipped).table("datasets")
    rank_by = loss_named(config.rank_by or DEFAULT_LOSSES[source.shipped])
    return with_datasets(tables, datasets, rank_by)


def _free_unused(job: Job) -> None:
    """Delete the records, runs and measures that the config no longer asks for."""
    layout, datasets = job.plan.layout, job.plan.datasets
    receipts = [layout.read_receipt(rule, d) for rule in ("measure", "evaluate") for d in datasets]
    used = {job.results / name for receipt in receipts if receipt for name in receipt.stored}
    Store(layout.store).keep_only(used)
    for folder in layout.datasets.glob("*/"):
        if folder.name not in datasets:
            shutil.rmtree(folder)


def _summary(tables: Tables) -> list[str]:
    errors = tables["errors.csv"]
    statuses = ", ".join(f"{n} {status}" for status, n in errors["status"].value_counts().items())
    size = f"{errors['dataset'].nunique()} datasets x {errors['algorithm'].nunique()} algorithms"
    shares = (errors["applicable"] == "Applicable").groupby(errors["algorithm"]).sum()
    leaders = errors.groupby("algorithm")["norm_error"].mean().to_frame().assign(applies=shares)
    leaders = leaders.dropna().sort_values(["applies", "norm_error"], ascending=[False, True])
    names = ", ".join(f"{name} ({n})" for name, n in leaders["applies"].head(3).items())
    return [
        f"{size}: {statuses}.",
        *([f"Applicable on the most datasets: {names}."] if names else []),
    ]
