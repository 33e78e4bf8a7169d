"""Whether the scores that `recommend --verify` prints are those that the next rows get.

    python benchmarks/expected.py [--record FILE] [--design] [TABLE ...]

A third of each set-aside table is held out as its chosen split would, and again as its alternative
would. The rest is verified with no flags, and with its family left out of the study. The model is
also set beside the one that the right explicit flag gives. `--design` takes the other families.
Results go to the record as they come, and a second call goes on from there.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from common import DATA, ROOT, is_set_aside

from metaselect.advice.forecasting.evidence import read_evidence
from metaselect.advice.options import Options
from metaselect.advice.recommendation import advise
from metaselect.data.load import load
from metaselect.evaluation.choice import choose_split
from metaselect.numerics.resampling import hold_out
from metaselect.race.budget import Clock
from metaselect.study.config import read_config
from metaselect.targets.losses import LOSSES

METRICS = "error", "auroc", "log_loss"


def without_family(evidence, family):
    table = evidence.table.take((evidence.table.families != family).to_numpy())
    return replace(
        evidence, table=table, cases=evidence.cases.take(table.losses.index, table.losses.columns)
    )


def verified(dataset, evidence, split="auto"):
    return advise(dataset, Options(verify=True, n_jobs=1, split=split), Clock(None), evidence)


def judge(plain, future, kind, evidence):
    """`future` is the dataset with the groups and order by which its next rows are held out."""
    held = hold_out(future.y, 1 / 3, np.random.default_rng(0), future.dependence)
    train, test = np.flatnonzero(~held), future.take(np.flatnonzero(held))
    advice = verified(plain.take(train), evidence)
    model, other, rows = advice.model, advice.alternative, np.arange(len(test.y))
    outcomes = test.outcomes(rows, model.classify(test.X))
    is_other = other and advice.split["kind"] != kind == other["split"]["kind"]
    row = {"split": kind, "has alternative": bool(other), "cost of caution": 1.0}
    if other or advice.split["kind"] != kind:
        # Each of the model's two blends is the one that an explicit flag gives.
        if is_other:
            told = model.switch.blend.predict(test.X)
        elif advice.split["kind"] == kind:
            told = replace(model, switch=None).classify(test.X)
        else:
            told = verified(future.take(train), evidence, "random").model.classify(test.X)
        own, right = (LOSSES["log_loss"].value(o) for o in (outcomes, test.outcomes(rows, told)))
        row["cost of caution"] = own / right
    for name in METRICS:
        printed = (other["expected"] if is_other else advice.expected)[name]
        found = LOSSES[name].estimate(outcomes)
        # Each interval's reach toward the other value. The held-out value has noise of its own.
        if found.value > printed["value"]:
            reaches = printed["high"] - printed["value"], found.value - found.low
        else:
            reaches = printed["value"] - printed["low"], found.high - found.value
        covered = abs(found.value - printed["value"]) <= np.hypot(*reaches)
        row |= {f"{name} printed": printed["value"], f"{name} held out": found.value}
        row |= {
            f"{name} covered": float(covered),
            f"{name} width": printed["high"] - printed["low"],
        }
    return row


def judge_each_future(spec, evidence):
    plain, evidence = load(spec), without_family(evidence, spec.family)
    dataset, choice = choose_split(plain)
    futures = {"expected": (dataset, choice.kind)}
    if other := choice.alternative:
        futures["alternative"] = other.dataset, other.kind
    about = {"dataset": spec.name, "family": spec.family}
    return [about | {"future": k} | judge(plain, *f, evidence) for k, f in futures.items()]


def summarise(rows):
    rows["error optimism"] = rows["error held out"] - rows["error printed"]
    parts = {"all": rows, **dict(list(rows.groupby("future"))), **dict(list(rows.groupby("split")))}
    means = {
        f"{name} ({len(part)})": part.filter(regex="covered|width|optimism").mean()
        for name, part in parts.items()
    }
    print(pd.DataFrame(means).round(3).to_string())
    costs = rows[rows["has alternative"] | (rows["cost of caution"] != 1)]
    print(costs["cost of caution"].describe().round(3).to_string())
    print(costs.loc[costs["cost of caution"] > 1.1, ["dataset", "split", "cost of caution"]])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--record", type=Path, default=ROOT / "results" / "expected.csv")
    parser.add_argument("--design", action="store_true")
    parser.add_argument("tables", nargs="*")
    args = parser.parse_args()
    evidence = read_evidence(None, LOSSES["log_loss"])
    sheets = [{"sheet": str(DATA / part / "datasets.tsv")} for part in ("corpus", "modern")]
    for spec in read_config({"datasets": sheets}).datasets:
        is_done = args.record.exists() and spec.name in set(pd.read_csv(args.record)["dataset"])
        is_named = spec.name in (args.tables or [spec.name])
        if is_named and is_set_aside(spec.family) != args.design and not is_done:
            rows = pd.DataFrame(judge_each_future(spec, evidence))
            rows.to_csv(args.record, mode="a", header=not args.record.exists(), index=False)
    summarise(pd.read_csv(args.record))
