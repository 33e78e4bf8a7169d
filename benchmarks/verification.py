"""How much of the gain from trying everything `--verify` keeps, and at what share of the time.

    python benchmarks/verification.py [RESULTS] [FRESH]

RESULTS is the corpus study (scripts/rebuild_knowledge.py), which is "trying everything". Every
choice is scored in FRESH, the same study on other folds, which is run if need be. Each dataset is
verified for real, on one core, with its whole family left out of the evidence.
"""

import resource
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from common import DATA, ROOT, is_set_aside

from metaselect.advice.evidence import read_evidence
from metaselect.advice.recommendation import advise
from metaselect.data.load import load
from metaselect.evaluation.warmup import warm_up
from metaselect.metalearning.table import read_results
from metaselect.numerics.sampling import stratified_sample
from metaselect.study.config import read_config

SHEET = DATA / "corpus/datasets.tsv"


def cpu_seconds_so_far():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def verify_each(tried, fresh):
    evidence = read_evidence()
    warm_up(evidence.algorithms.values())  # The study's times leave out loading code, too.
    for spec in read_config({"datasets": [{"sheet": str(SHEET)}]}).datasets:
        others = (evidence.table.families != spec.family).to_numpy()
        blind = replace(evidence, table=evidence.table.take(others), shapes=evidence.shapes[others])
        dataset = load(spec)
        dataset = dataset.take(stratified_sample(dataset.y, evidence.max_rows, seed=0))
        start = cpu_seconds_so_far()
        advice = advise(
            dataset, blind, verify=True, budget=None, n_jobs=1, seed=0, started=time.monotonic()
        )
        seconds, scores = cpu_seconds_so_far() - start, fresh.losses.loc[spec.name]
        yield {
            "family": spec.family,
            "set_aside": is_set_aside(spec.family),
            "single_best": scores[blind.table.losses.mean().idxmin()],
            "best_fixed": scores[fresh.losses.mean().idxmin()],
            "forest": scores["RandomForest"],
            "forecast": scores[
                advice.ranking.set_index("algorithm")["expected_norm_error"].idxmin()
            ],
            "verified": scores[advice.chosen],
            "everything": scores[tried.losses.loc[spec.name].idxmin()],
            "seconds": seconds,
            "all_seconds": tried.seconds.loc[spec.name].sum(),
        }


def summarise(rows):
    families = rows.groupby("family").sum()
    draws = np.random.default_rng(0).integers(len(families), size=(2000, len(families)))
    gained = (families["single_best"] - families["verified"]).to_numpy()
    gap = (families["single_best"] - families["everything"]).to_numpy()
    low, high = np.quantile(gained[draws].sum(axis=1) / gap[draws].sum(axis=1), [0.025, 0.975])
    return {
        "datasets": len(rows),
        **rows[
            ["forest", "single_best", "best_fixed", "forecast", "verified", "everything"]
        ].mean(),
        "gap_closed": gained.sum() / gap.sum(),
        "low": low,
        "high": high,
        "from_best_fixed": (rows["best_fixed"] - rows["verified"]).sum()
        / (rows["best_fixed"] - rows["everything"]).sum(),
        "time_share": rows["seconds"].sum() / rows["all_seconds"].sum(),
        "median_share": (rows["seconds"] / rows["all_seconds"]).median(),
    }


def main(results=ROOT / "results-corpus", fresh=ROOT / "results-fresh"):
    if not (Path(fresh) / "errors.csv").exists():
        sys.path.append(str(ROOT / "scripts"))
        from rebuild_knowledge import run_study

        run_study(SHEET, Path(fresh).resolve(), "all", seed=1, groups=[])
    tried = read_results(Path(results))
    rows = pd.DataFrame(verify_each(tried, read_results(Path(fresh))))
    parts = {"all": rows, "design": rows[~rows["set_aside"]], "set aside": rows[rows["set_aside"]]}
    print(
        pd.DataFrame({name: summarise(part) for name, part in parts.items()}).T.round(4).to_string()
    )
    shares = tried.seconds.sum().sort_values(ascending=False) / tried.seconds.sum(axis=None)
    print("\nEach algorithm's share of the corpus's time")
    print(shares.map("{:.1%}".format).to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
