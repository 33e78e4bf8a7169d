"""The study's tables, from the datasets' receipts or from an imported table."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

from metaselect.base.files import write_text
from metaselect.evaluation.ranking import applicability, error_table
from metaselect.study.config import Config
from metaselect.study.jobs.job import Job
from metaselect.tables import write_csv

Tables = dict[str, pd.DataFrame]  # By file name.


def run(job: Job) -> None:
    config = job.plan.config
    tables = _imported(config) if config.imported_table else _measured(job)
    job.publish(lambda: _write(tables, job.results), lambda: _summary(tables))


def _measured(job: Job) -> Tables:
    config, store = job.plan.config, job.plan.store
    specs = {name: config.datasets[position] for name, position in job.plan.datasets.items()}
    runs, measures, notes, datasets = [], [], [], []
    for name, spec in sorted(specs.items(), key=lambda item: str(item[1].name)):
        done, label = store.read_receipt(store.receipt("evaluate", name)), {"dataset": spec.name}
        runs += [label | row for row in done["runs"]]
        datasets.append(label | {"family": spec.family} | done["about"])
        groups = done["measures"]
        measures.append(label | {k: v for g in groups.values() for k, v in g["values"].items()})
        for group, result in groups.items():
            remarks = [*result["reasons"].items(), *(("", note) for note in result["notes"])]
            notes += [(spec.name, group, measure, note) for measure, note in remarks]
    errors = error_table(runs, config.rank_by, config.applicability_threshold)
    features = pd.DataFrame(measures)
    return {
        "errors.csv": errors,
        "metafeatures.csv": features,
        "metafeature_notes.csv": pd.DataFrame(
            notes, columns=["dataset", "group", "measure", "note"]
        ),
        "datasets.csv": pd.DataFrame(datasets),
        "meta.csv": _statlog_table(errors, features[["dataset", *groups["statlog"]["values"]]]),
    }


def _statlog_table(errors: pd.DataFrame, measures: pd.DataFrame) -> pd.DataFrame:
    names = {"dataset": "DS_Name", "algorithm": "Alg_Name", "norm_error": "Norm_error"}
    table = errors[list(names)].merge(measures, on="dataset", how="left")
    return table[[*measures.columns[1:], *names]].rename(columns=names)


def _imported(config: Config) -> Tables:
    from metaselect.metalearning.imported import read_imported

    assert config.imported_table is not None
    table = read_imported(config.imported_table, config.openml)
    errors = pd.DataFrame({"loss": table.losses.stack(), "norm_error": table.norm_errors.stack()})
    errors = errors.rename_axis(["dataset", "algorithm"]).reset_index()
    missing = errors["loss"].isna()
    errors.insert(2, "status", missing.map({False: "ok", True: "failed"}))
    errors["applicable"] = applicability(errors["norm_error"], config.applicability_threshold)
    errors["reason"] = missing.map({False: "", True: "the imported table has no result"})
    return {
        "errors.csv": errors,
        "metafeatures.csv": table.features.rename_axis("dataset").reset_index(),
        "datasets.csv": table.families.rename_axis("dataset").reset_index(name="family"),
    }


def _write(tables: Tables, folder: Path) -> list[Path]:
    files = [write_csv(table, folder / name) for name, table in tables.items()]
    if "meta.csv" in tables:
        records = tables["meta.csv"].itertuples(index=False)
        text = "".join(" ".join(map(_field, record)) + "\n" for record in records)
        files.append(write_text(folder / "meta.data", text))
    return files


def _field(value: Any) -> str:
    """As `sort -n` and `awk` expect it: no space inside, and no exponent."""
    if isinstance(value, str):
        return re.sub(r"\s", "_", value)
    return "?" if pd.isna(value) else f"{value:.6f}".rstrip("0").rstrip(".")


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
