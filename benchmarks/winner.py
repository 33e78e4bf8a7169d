"""Whether the winner of `recommend --verify` is the best algorithm by an independent sweep.

    python benchmarks/winner.py classic [--set-aside] [--single] [--record FILE]
    python benchmarks/winner.py default [--set-aside] [--single] [--record FILE]

`classic` races the 29 classic algorithms by their error, on up to 1,000 rows. It is judged by a
ten-fold sweep of them all, which is kept in results/winner/. `default` races the usual candidates
by log loss, and is judged by the shipped study's calibrated losses. Either way the race has other
folds than the sweep, and the table's family is left out of its knowledge. Results go to the record
as they come, and a second call goes on from there.
"""

import argparse
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from common import DATA, ROOT, is_set_aside
from expected import without_family

from metaselect.advice.forecasting.evidence import SHIPPED, read_evidence
from metaselect.advice.options import Options
from metaselect.advice.recommendation import advise
from metaselect.algorithms.catalogue import STANDARD
from metaselect.data.load import load
from metaselect.evaluation.api import evaluate
from metaselect.evaluation.protocol import Protocol
from metaselect.numerics.sampling import stratified_sample
from metaselect.race.budget import Clock
from metaselect.study.config import read_config
from metaselect.targets.losses import LOSSES

RESULTS = ROOT / "results" / "winner"
FEWEST_ROWS, MOST_ATTRIBUTES = 150, 65
CLASSIC_ROWS, DEFAULT_ROWS = 1000, 12_000
SWEEP_SEED, RACE_SEED = 1, 2  # The shipped study has seed 0.
FLOOR = 0.005  # So that the ratio of two tiny losses is not all noise.


def tables():
    """Yield the first table of each family in the corpus that is neither tiny nor wide."""
    sheet, families = {"sheet": str(DATA / "corpus" / "datasets.tsv")}, set()
    for spec in read_config({"datasets": [sheet]}).datasets:
        if spec.family not in families:
            dataset = load(spec)
            if len(dataset.y) >= FEWEST_ROWS and dataset.X.shape[1] <= MOST_ATTRIBUTES:
                families.add(spec.family)
                yield spec, dataset


def classic(name, dataset):
    """Return a sample of the table, and each classic algorithm's error on it."""
    sample = dataset.take(stratified_sample(dataset.y, CLASSIC_ROWS, 0))
    if not (file := RESULTS / f"{name}.csv").exists():
        evaluate(sample, STANDARD, Protocol(split="random"), SWEEP_SEED).to_csv(file, index=False)
    return sample, pd.read_csv(file, index_col="algorithm")["error"]


def default(name, dataset):
    """Return the table and the shipped log losses, if the study split the whole of it at random."""
    shipped = pd.read_csv(SHIPPED / "classification/datasets.csv", index_col="dataset").loc[name]
    is_random = shipped["protocol"].split(",")[0] == "5-fold"
    if is_random and shipped["rows"] == len(dataset.y) <= DEFAULT_ROWS:
        losses = pd.read_csv(
            SHIPPED / "classification/calibrated.csv", index_col=["dataset", "algorithm"]
        )
        return dataset, losses.loc[name, "log_loss"]
    return None


SETTINGS = {"classic": (classic, "error", list(STANDARD)), "default": (default, "log_loss", None)}


def judge(dataset, sweep, evidence, options):
    """Run the race, and return the sweep's losses for its winner and for the yardsticks."""
    start = sum(os.times()[:4])
    advice = advise(dataset, options, Clock(None), evidence)
    seconds = sum(os.times()[:4]) - start
    forecast = advise(dataset, replace(options, verify=False), Clock(None), evidence).chosen
    sweep = sweep.reindex(advice.ranking["algorithm"]).fillna(sweep.max())
    return {
        "rows": len(dataset.y),
        "chosen": advice.chosen,
        "winner": sweep[advice.chosen],
        "forecast": sweep[forecast],
        "forest": sweep["RandomForest"],
        "best": sweep.min(),
        "model's log loss": advice.expected["log_loss"]["value"],
        "CPU seconds": seconds,
    }


def summary(rows):
    """Return the shares of the gap from a random forest to the best that are closed."""
    losses, figures = rows[["winner", "forecast", "forest", "best"]], {"tables": len(rows)}
    for scale, means in ("", losses.mean()), (", in logarithms", np.log(losses + FLOOR).mean()):
        closed = (means["forest"] - means) / (means["forest"] - means["best"])
        figures |= {f"{name}{scale}": closed[name] for name in ("winner", "forecast")}
    return figures | rows[["model's log loss", "CPU seconds"]].mean().to_dict()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("setting", choices=SETTINGS)
    parser.add_argument("--set-aside", action="store_true", help="run only those families")
    parser.add_argument("--single", action="store_true")
    parser.add_argument("--record", type=Path)
    args = parser.parse_args()
    RESULTS.mkdir(parents=True, exist_ok=True)
    record = args.record or RESULTS / f"record-{args.setting}{'-single' * args.single}.csv"
    prepare, metric, algorithms = SETTINGS[args.setting]
    options = Options(
        verify=True,
        metric=metric,
        split="random",
        single=args.single,
        algorithms=algorithms,
        n_jobs=1,
        seed=RACE_SEED,
    )
    evidence = read_evidence(None, LOSSES[metric])
    done = set(pd.read_csv(record)["dataset"]) if record.exists() else set()
    for spec, table in tables():
        is_due = spec.name not in done and (is_set_aside(spec.family) or not args.set_aside)
        if is_due and (prepared := prepare(spec.name, table)):
            row = judge(*prepared, without_family(evidence, spec.family), options)
            row = pd.DataFrame([{"dataset": spec.name, "family": spec.family} | row])
            row.to_csv(record, mode="a", header=not record.exists(), index=False)
    rows = pd.read_csv(record)
    parts = rows.groupby(np.where(rows["family"].map(is_set_aside), "set aside", "design"))
    print(pd.DataFrame({name: summary(part) for name, part in parts}).round(3).to_string())
