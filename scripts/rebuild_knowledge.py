"""Rebuild the figures that `metaselect recommend` ships with, from sheets of datasets.

    python scripts/rebuild_knowledge.py CORPUS/datasets.tsv MODERN/datasets.tsv [--cores N]

It is one Snakemake study in results-knowledge/, so a second call does only what is left or stale.
A `sources.tsv` beside a sheet gives its datasets' credits. With `--search N` it runs the first N
configurations of the search space in place of the catalogue, and prints their portfolio.
"""

import argparse
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd

from metaselect.advice.evidence import GROUPS, SHIPPED
from metaselect.algorithms.catalogue import MODERN, STANDARD
from metaselect.algorithms.search_space import configuration
from metaselect.data.load import load
from metaselect.portfolio.figures import DISTANCES_FILE
from metaselect.results.folder import ResultsFolder
from metaselect.study.config import read_config
from metaselect.study.plan import Plan
from metaselect.tables import write_csv

ROOT = Path(__file__).resolve().parents[1]
SMALL = {"max_rows": 2000}
LARGE = {"max_rows": 25_000, "folds": 5, "timeout_s": 60}
LARGE_FROM = 4500  # Rows. Such a dataset is in the study twice, once as a small sample.
TESTED_ROWS = 4000  # A large one runs only enough folds to test about this many.
MAX_CELLS = 400_000  # Beyond this, a small one runs two folds.
PROBES = {"cleveland": "heart", "zoo": "zoo"}  # With families. A test can refit these anywhere.
KEPT_COLUMNS = {
    "errors": "dataset algorithm loss norm_error fit_seconds_per_1000 predict_seconds_per_1000",
    "datasets": "dataset family rows attributes classes tested protocol",
}


def entries(sheets):
    """A config entry for each dataset at each of its sizes."""
    for spec in read_config({"datasets": [{"sheet": str(s.resolve())} for s in sheets]}).datasets:
        entry = spec.model_dump(mode="json", exclude_defaults=True)
        rows, attributes = load(spec).X.shape
        is_wide = min(rows, SMALL["max_rows"]) * attributes > MAX_CELLS
        small = SMALL | ({"max_folds": 2} if is_wide else {})
        if rows < LARGE_FROM:
            yield entry | {"evaluation": small}
        else:
            folds = (
                1 if is_wide else max(round(5 * TESTED_ROWS / min(rows, LARGE["max_rows"]) / 2), 1)
            )
            yield entry | {"name": f"{spec.name}-2000", "evaluation": small}
            yield entry | {"evaluation": {"max_folds": folds}}
    for name, family in PROBES.items():
        yield {"name": f"builtin-{name}", "builtin": name, "family": family, "evaluation": SMALL}


def configurations(count):
    for number in range(count):
        estimator, params = configuration(number)
        yield {"name": f"#{number}", "estimator": estimator, "params": params}


def run_study(sheets, algorithms, results, cores):
    config = {
        "results": str(results),
        "datasets": list(entries(sheets)),
        "algorithms": list(algorithms),
        "evaluation": LARGE,
        "metafeatures": list(GROUPS),
    }
    results.mkdir(parents=True, exist_ok=True)
    (results / "config.json").write_text(json.dumps(config))
    command = ["portfolio", "provenance", "--cores", cores, "--configfile", results / "config.json"]
    subprocess.run([sys.executable, "-m", "snakemake", *command], cwd=ROOT, check=True)
    return config


def ship(config, sheets):
    folder = ResultsFolder(config["results"])
    for name in (
        "errors",
        "datasets",
        "metafeatures",
        "calibrated",
        "portfolio",
        "portfolio_evaluation",
    ):
        table = folder.table(name)
        table = table[KEPT_COLUMNS[name].split()] if name in KEPT_COLUMNS else table
        for column in table.select_dtypes("float"):
            digits = 3 if "seconds" in column or "norm" in column else 5
            table[column] = table[column].map(f"{{:.{digits}g}}".format).astype(float)
        write_csv(table, SHIPPED / f"{name}.csv")
    shutil.copyfile(folder.path / DISTANCES_FILE, SHIPPED / DISTANCES_FILE)
    record = folder.provenance | {"code": Plan(read_config(config)).algorithm_keys}
    for dataset in record["config"]["datasets"]:
        dataset.pop("path", None)
    (SHIPPED / "provenance.json").write_text(json.dumps(record, separators=(",", ":")) + "\n")
    sources = [file for sheet in sheets if (file := sheet.with_name("sources.tsv")).exists()]
    if sources:
        credits = pd.concat(pd.read_csv(file, sep="\t") for file in sources)
        write_csv(credits[["name", "credit"]], SHIPPED / "credits.csv")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sheets", type=Path, nargs="+")
    parser.add_argument("--cores", default="all")
    parser.add_argument("--results", type=Path, default=ROOT / "results-knowledge")
    parser.add_argument("--search", type=int, metavar="N")
    args = parser.parse_args()
    algorithms = configurations(args.search) if args.search else STANDARD | MODERN
    config = run_study(args.sheets, algorithms, args.results.resolve(), args.cores)
    if args.search:
        print(ResultsFolder(args.results).table("portfolio").to_string(index=False))
    else:
        ship(config, args.sheets)
