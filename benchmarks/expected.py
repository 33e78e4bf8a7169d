"""Whether the scores that `recommend --verify` prints are those that the next rows get.

    python benchmarks/expected.py [--record FILE]

A third of each corpus and modern table is held out, as the split chosen for it would: whole groups,
or the latest rows. The rest is verified with no flags, and with its family left out of the study.
Results go to the record as they come, and a second call goes on from there.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from common import DATA, ROOT, is_set_aside

from metaselect.advice.budget import Clock
from metaselect.advice.evidence import read_evidence
from metaselect.advice.options import Options
from metaselect.advice.recommendation import advise
from metaselect.data.load import load
from metaselect.evaluation.choice import choose_split
from metaselect.evaluation.losses import LOSSES
from metaselect.evaluation.outcomes import Outcomes
from metaselect.numerics.resampling import hold_out
from metaselect.study.config import read_config

METRICS = "error", "auroc", "log_loss"


def without_family(evidence, family):
    table = evidence.table.take((evidence.table.families != family).to_numpy())
    return replace(
        evidence, table=table, cases=evidence.cases.take(table.losses.index, table.losses.columns)
    )


def judge(spec, evidence):
    plain = load(spec)
    dataset, choice = choose_split(plain)
    held = hold_out(dataset.y, 1 / 3, np.random.default_rng(0), dataset.dependence)
    train, test = plain.take(np.flatnonzero(~held)), dataset.take(np.flatnonzero(held))
    options = Options(verify=True, n_jobs=1)
    advice = advise(train, options, Clock(None), without_family(evidence, spec.family))
    outcomes = Outcomes.of(test, np.arange(len(test.y)), advice.model.blend.predict(test.X))
    row = {"dataset": spec.name, "family": spec.family, "split": choice.kind}
    for name in METRICS:
        printed, found = advice.expected[name], LOSSES[name].estimate(outcomes)
        # Each interval's reach toward the other value. The held-out value has noise of its own.
        if found.value > printed["value"]:
            reaches = printed["high"] - printed["value"], found.value - found.low
        else:
            reaches = printed["value"] - printed["low"], found.high - found.value
        covered = abs(found.value - printed["value"]) <= np.hypot(*reaches)
        row |= {f"{name} printed": printed["value"], f"{name} held out": found.value}
        row[f"{name} covered"] = float(covered)
    return row


def summarise(rows):
    for name in METRICS:
        printed, found = (
            LOSSES[name].as_loss(rows[f"{name} {part}"]) for part in ("printed", "held out")
        )
        rows[f"{name} optimism"] = found - printed
    shown = ["error held out", *rows.filter(regex="covered|optimism")]
    parts = {
        "set aside": rows[rows["family"].map(is_set_aside)],
        "all": rows,
        **dict(list(rows.groupby("collection"))),
        **dict(list(rows.groupby("split"))),
    }
    means = {f"{name} ({len(part)})": part[shown].mean() for name, part in parts.items()}
    print(pd.DataFrame(means).round(4).to_string())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--record", type=Path, default=ROOT / "results" / "expected.csv")
    record = parser.parse_args().record
    evidence = read_evidence(None, LOSSES["log_loss"])
    for collection in ("corpus", "modern"):
        sheet = {"sheet": str(DATA / collection / "datasets.tsv")}
        for spec in read_config({"datasets": [sheet]}).datasets:
            if not record.exists() or spec.name not in set(pd.read_csv(record)["dataset"]):
                row = pd.DataFrame([judge(spec, evidence) | {"collection": collection}])
                row.to_csv(record, mode="a", header=not record.exists(), index=False)
    summarise(pd.read_csv(record))
