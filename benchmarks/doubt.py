"""Whether `recommend --verify` is anywhere far behind the best single algorithm in the catalogue.

    python benchmarks/doubt.py generated [--set-aside]
    python benchmarks/doubt.py shared [--set-aside]

On a generated table, the model and all the algorithms are judged on the same held-out rows. On a
shared table, the race's cross-fitted loss is set against the shipped study's calibrated losses,
on the same folds, and the table's family is left out of its knowledge. Where the study has a table
at two sizes, the smaller is used. Each race is run twice: as it is, and trusting its forecast.

Fits are kept in results/doubt/, so a call goes on where the last one stopped, and two races of one
table share their fits and those fits' times. Delete that folder when an algorithm changes.
"""

import argparse
import shelve
import time
from dataclasses import replace
from functools import partial
from itertools import product
from unittest.mock import patch

import generated
import numpy as np
import pandas as pd
from common import DATA, ROOT, is_set_aside
from expected import without_family
from joblib import Memory
from threadpoolctl import threadpool_limits

from metaselect.advice.forecasting.evidence import SHIPPED, read_evidence
from metaselect.advice.forecasting.forecast import forecast_of
from metaselect.advice.forecasting.metafeatures import measure
from metaselect.advice.options import Options
from metaselect.advice.verification import planning
from metaselect.data.dataset import Split
from metaselect.data.load import from_memory, load
from metaselect.evaluation.crossvalidation import cross_validate
from metaselect.evaluation.protocol import Protocol
from metaselect.evaluation.splits import design
from metaselect.race.budget import Clock
from metaselect.race.doubt import is_in_doubt
from metaselect.race.fitter import Fit, Fitter
from metaselect.study.config import read_config
from metaselect.targets.losses import LOSSES
from metaselect.targets.outcomes import Outcomes

RESULTS = ROOT / "results" / "doubt"
METRICS = "log_loss", "error"
LIMIT = 1.15  # Times the best algorithm's loss.
NOISE, LEAST_NOISE = 2, 0.005  # Standard errors of that loss, and a floor for flawless algorithms.
SECONDS = (
    5  # On a generated table, an algorithm that is forecast or found to need more is left out.
)
EVIDENCE = read_evidence(None, LOSSES["log_loss"])
remembered = partial(Memory(RESULTS, verbose=0).cache, ignore=["dataset"])


class RememberingFitter(Fitter):
    """A fitter that makes no fit twice, and lists the seconds of those that it hands out."""

    def __init__(self, store, seconds, keeps_models, *arguments):
        super().__init__(*arguments)
        self.store, self.seconds, self.keeps_models = store, seconds, keeps_models

    def run(self, wanted, likely=()):
        outcomes = []
        for task in wanted:
            if (key := f"{task} of {len(self.design.rows)}") not in self.store:
                [found] = super().run([task])
                is_lean = isinstance(found, Fit) and not self.keeps_models
                self.store[key] = replace(found, model=None) if is_lean else found
            outcomes.append(self.store[key])
            if not isinstance(outcomes[-1], Fit):
                break
            self.seconds.append(outcomes[-1].seconds)
        return outcomes


@remembered
def features_of(name, dataset):
    return measure(dataset, EVIDENCE, 0)


def races(name, dataset, evidence, keeps_models):
    """Yield the kind, verification and processor seconds of a doubting and of a trusting race."""
    candidates = evidence.candidates_for(None, has_budget=False)
    forecast = forecast_of(dataset, candidates, features_of(name, dataset), 0)
    is_same = False
    for kind, rule in ("doubting", is_in_doubt), ("trusting", lambda *_: False):
        if not is_same:
            found, seconds, is_same = race(name, forecast, rule, keeps_models)
        yield kind, found, seconds


def race(name, forecast, rule, keeps_models):
    """Return the verification, its seconds, and whether the race never doubted."""
    seconds, doubts, start = [], [], time.process_time()

    def doubting(*arguments):
        doubts.append(rule(*arguments))
        return doubts[-1]

    with (
        shelve.open(RESULTS / f"fits-{name}") as store,
        patch.object(planning, "Fitter", partial(RememberingFitter, store, seconds, keeps_models)),
        patch("metaselect.race.race.is_in_doubt", doubting),
    ):
        found, _ = planning.verify(forecast, Options(verify=True, n_jobs=1), Clock(None), str)
    return found, sum(seconds) + time.process_time() - start, not any(doubts)


@remembered
def sweep(name, dataset):
    """Return every algorithm's losses on the held-out rows, which also calibrate it."""
    protocol, target = Protocol(split="random", timeout_s=SECONDS), dataset.target
    truth, losses = dataset.y[dataset.splits[0].test], {}
    shape = len(dataset.splits[0].train), dataset.X.shape[1], target.width
    is_quick = EVIDENCE.timing.expected(*shape) < SECONDS
    algorithms = [each for each in EVIDENCE.algorithms.values() if is_quick[each.name]]
    for algorithm, run in cross_validate(design(dataset, protocol, 0), algorithms, protocol, 0):
        if found := run.predictions:
            scores = target.calibrate(found, truth, False).apply(found.scores)
            outcomes = Outcomes.of(target, truth, target.predictions(scores))
            estimates = {metric: LOSSES[metric].estimate(outcomes) for metric in METRICS}
            losses[algorithm.name] = {m: e.value for m, e in estimates.items()}
            losses[algorithm.name] |= {f"{m}_se": e.standard_error for m, e in estimates.items()}
    return pd.DataFrame(losses).T


def judge_generated(name, kind, shape):
    whole = from_memory(*generated.generate(kind, shape))
    train, test = np.split(np.arange(len(whole.y)), [shape[0]])
    held, losses = whole.take(test), sweep(name, replace(whole, splits=(Split(train, test),)))
    for race_kind, found, seconds in races(name, whole.take(train), EVIDENCE, keeps_models=True):
        outcomes = Outcomes.of(whole.target, held.y, found.blend.predict(held.X))
        yield compared(race_kind, found, seconds, outcomes, losses) | {"comparable": True}


@remembered
def studied(name, dataset, rows):
    """Return the rows of a dataset's source that the shipped study ran on."""
    return design(load(dataset), Protocol(folds=5, max_rows=rows), 0).dataset


def judge_shared(name, spec, shipped, losses):
    dataset = studied(name, spec, int(shipped["rows"]))
    evidence = without_family(EVIDENCE, spec.family)
    for kind, found, seconds in races(name, dataset, evidence, keeps_models=False):
        outcomes = found.outcomes.take(slice(shipped["tested"]))
        # A study that split the rows in another way has no loss that this one can be set against.
        is_comparable = found.design.description == shipped["protocol"].split(",")[0]
        yield compared(kind, found, seconds, outcomes, losses) | {"comparable": is_comparable}


def compared(kind, verification, seconds, outcomes, losses):
    row = {"race": kind, "seconds": seconds, "entrants": " ".join(verification.results.index)}
    for metric in METRICS:
        best = losses[metric].idxmin()
        row[metric] = LOSSES[metric].value(outcomes)
        row |= {f"{metric}_best": losses.loc[best, metric], f"{metric}_by": best}
        row[f"{metric}_se"] = losses[f"{metric}_se"][best]
    return row


def generated_tables(set_aside):
    for kind, shapes in (generated.SET_ASIDE if set_aside else generated.DESIGN).items():
        for shape in shapes:
            name = "-".join(map(str, [kind.__name__, *shape]))
            yield name, partial(judge_generated, name, kind, shape)


def shared_tables(set_aside):
    sheets = [{"sheet": str(DATA / part / "datasets.tsv")} for part in ("corpus", "modern")]
    shapes = pd.read_csv(SHIPPED / "classification/datasets.csv", index_col="dataset")
    losses = pd.read_csv(SHIPPED / "classification/calibrated.csv", index_col=[0, 1])
    for spec in read_config({"datasets": sheets}).datasets:
        name = small if (small := f"{spec.name}-1500") in shapes.index else spec.name
        if is_set_aside(spec.family) == set_aside:
            yield name, partial(judge_shared, name, spec, shapes.loc[name], losses.loc[name])


def print_summary(rows):
    """Print what doubt changes, and how each kind of race compares with the best algorithm."""
    wide = rows.pivot(columns="race", values=["seconds", *METRICS])
    doubted = wide[wide["seconds", "doubting"] != wide["seconds", "trusting"]]
    print(f"The forecast was doubted on {len(doubted)} of {len(wide)} tables.")
    print(doubted.round(3).to_string())
    print(rows.groupby("race")["seconds"].mean().round(2).to_string())
    for (kind, part), metric in product(rows[rows["comparable"]].groupby("race"), METRICS):
        own, best = part[metric], part[f"{metric}_best"]
        ratios = (own + LEAST_NOISE) / (best + LEAST_NOISE)
        is_behind = own > LIMIT * best + np.fmax(NOISE * part[f"{metric}_se"], LEAST_NOISE)
        print(
            f"{kind}, {metric}: {np.exp(np.log(ratios).mean()):.3f} times the best on {len(part)} "
            f"tables, over {LIMIT} on {(ratios > LIMIT).sum()}, and beyond noise on",
            ratios[is_behind].round(2).to_dict(),
        )


TABLES = {"generated": generated_tables, "shared": shared_tables}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", choices=TABLES)
    parser.add_argument("--set-aside", action="store_true", help="in place of the design tables")
    args = parser.parse_args()
    record = RESULTS / f"{args.tables}{'-set-aside' * args.set_aside}.csv"
    done = set(pd.read_csv(record)["table"]) if record.exists() else set()
    with threadpool_limits(1):
        for name, judge in TABLES[args.tables](args.set_aside):
            if name not in done:
                rows = pd.DataFrame([{"table": name} | row for row in judge()])
                rows.to_csv(record, mode="a", header=not record.exists(), index=False)
    print_summary(pd.read_csv(record, index_col="table"))
