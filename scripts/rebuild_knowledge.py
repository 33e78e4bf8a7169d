"""Rebuild the figures that `metaselect recommend` ships with, from sheets of datasets.

    python scripts/rebuild_knowledge.py CORPUS/datasets.tsv MODERN/datasets.tsv [--cores N]
    python scripts/rebuild_knowledge.py REGRESSION/datasets.tsv --study regression
    python scripts/rebuild_knowledge.py TEXT/datasets.tsv --study text
    python scripts/rebuild_knowledge.py SERIES/datasets.tsv --study series

It is one Snakemake study in results-knowledge/, so a second call does only what is left or stale.
A `sources.tsv` beside a sheet gives its datasets' credits. With `--search N` it runs the first N
configurations of the search space in place of the catalogue, and prints their portfolio.
"""

import argparse
import json
import math
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from shipped_benchmark import METRICS, benchmark_tables, measures_for_advice

from metaselect.algorithms.catalogue import MODERN, REGRESSION, SERIES, STANDARD, TEXT
from metaselect.algorithms.search_space import configuration
from metaselect.base.files import SHIPPED
from metaselect.data.load import load
from metaselect.metafeatures.groups import GROUPS
from metaselect.portfolio.summaries import DISTANCES_FILE
from metaselect.results.folder import ResultsFolder
from metaselect.study.config import read_config
from metaselect.study.plan import Plan
from metaselect.tables import write_csv

ROOT = Path(__file__).resolve().parents[1]
LARGE = {"max_rows": 25_000, "folds": 5}
SMALL, TWICE_FROM = 1500, 6000  # Rows. A dataset of the second size is also there at the first.
TESTED_ROWS, TESTED_CELLS = 1500, 100_000  # Enough to tell the algorithms apart.
MOST_WORK = 500_000  # Rows times classes times the root of the attributes, as boosting's time goes.


class Study(NamedTuple):
    """How one shipped study is run."""

    algorithms: dict
    task: str = "classification"
    probes: tuple = ()  # Built-in datasets with their families. A test can refit these anywhere.
    most_work: float = MOST_WORK
    timeout_s: int = 60


STUDIES = {
    "classification": Study(STANDARD | MODERN, probes=(("cleveland", "heart"), ("zoo", "zoo"))),
    "regression": Study(REGRESSION, "regression", (("diabetes", "diabetes-progression"),)),
    # The members that lead on text are quick in any number of classes, so no rows are left out.
    "text": Study(TEXT, most_work=1e12, timeout_s=20),
    "series": Study(SERIES),
}
KEPT_COLUMNS = {
    "errors": (
        "dataset algorithm loss relative_loss norm_error fit_seconds_per_1000 "
        "predict_seconds_per_1000"
    ),
    "datasets": "dataset family rows attributes width frames classes tested protocol task scale",
}


def entries(sheets, study):
    """A config entry for each dataset at each of its sizes."""
    for spec in read_config(
        {"datasets": [{"sheet": str(s.resolve()), "task": study.task} for s in sheets]}
    ).datasets:
        entry = spec.model_dump(mode="json", exclude_defaults=True)
        dataset = load(spec)
        (rows, attributes), classes = dataset.X.shape, dataset.target.width
        largest = min(rows, LARGE["max_rows"], int(study.most_work / classes / attributes**0.5))
        sizes = {spec.name: largest}
        if largest >= TWICE_FROM:
            sizes[f"{spec.name}-{SMALL}"] = SMALL
        for name, size in sizes.items():
            folds = math.ceil(LARGE["folds"] * min(TESTED_ROWS, TESTED_CELLS / attributes) / size)
            evaluation = {"max_rows": size, "max_folds": min(folds, LARGE["folds"])}
            yield entry | {"name": name, "evaluation": evaluation}
    for name, family in study.probes:
        yield {"name": f"builtin-{name}", "builtin": name, "family": family}


def configurations(count, task):
    for number in range(count):
        estimator, params = configuration(number, task)
        yield {"name": f"#{number}", "estimator": estimator, "params": params}


def run_study(datasets, algorithms, results, cores, timeout_s):
    config = {
        "results": str(results),
        "datasets": list(datasets),
        "algorithms": list(algorithms),
        "evaluation": LARGE | {"timeout_s": timeout_s},
        "metafeatures": list(GROUPS),
    }
    results.mkdir(parents=True, exist_ok=True)
    (results / "config.json").write_text(json.dumps(config))
    command = ["portfolio", "provenance", "--cores", cores, "--configfile", results / "config.json"]
    subprocess.run([sys.executable, "-m", "snakemake", *command], cwd=ROOT, check=True)
    return config


def ship(config, sheets, study):
    shipped = SHIPPED / study
    shipped.mkdir(exist_ok=True)
    folder, plan = ResultsFolder(config["results"]), Plan(read_config(config))
    names = "errors", "datasets", "calibrated", "portfolio", "portfolio_evaluation"
    tables = {name: folder.table(name) for name in names}
    tables["metafeatures"] = folder.table("metafeatures")[["dataset", *measures_for_advice(folder)]]
    if study in METRICS:
        (shipped / "benchmark").mkdir(exist_ok=True)
        benchmark = benchmark_tables(folder, plan)
        tables |= {f"benchmark/{name}": table for name, table in benchmark.items()}
    for name, table in tables.items():
        table = table.filter(KEPT_COLUMNS[name].split()) if name in KEPT_COLUMNS else table.copy()
        for column in table.select_dtypes("float"):
            digits = 3 if "seconds" in f"{name} {column}" or "norm_error" in column else 5
            table[column] = table[column].map(f"{{:.{digits}g}}".format).astype(float)
        write_csv(table, shipped / f"{name}.csv")
    shutil.copyfile(folder.path / DISTANCES_FILE, shipped / DISTANCES_FILE)
    record = folder.provenance | plan.work_record
    for dataset in record["config"]["datasets"]:
        dataset.pop("path", None)
    (shipped / "provenance.json").write_text(json.dumps(record, separators=(",", ":")) + "\n")
    sources = [file for sheet in sheets if (file := sheet.with_name("sources.tsv")).exists()]
    if sources:
        credits = pd.concat(pd.read_csv(file, sep="\t") for file in sources)
        used = credits["name"].isin(folder.table("datasets")["dataset"])
        write_csv(credits.loc[used, ["name", "credit"]], shipped / "credits.csv")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sheets", type=Path, nargs="+")
    parser.add_argument("--study", choices=STUDIES, default="classification")
    parser.add_argument("--cores", default="all")
    parser.add_argument("--results", type=Path, default=ROOT / "results-knowledge")
    parser.add_argument("--search", type=int, metavar="N")
    args = parser.parse_args()
    results = args.results.resolve() / args.study
    study = STUDIES[args.study]
    algorithms = configurations(args.search, study.task) if args.search else study.algorithms
    config = run_study(
        entries(args.sheets, study), algorithms, results, args.cores, study.timeout_s
    )
    if args.search:
        print(ResultsFolder(results).table("portfolio").to_string(index=False))
    else:
        ship(config, args.sheets, args.study)
