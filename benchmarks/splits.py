"""What each detector of the automatic split is worth, by leaving it out.

    python benchmarks/splits.py

Each set-aside modern table is turned into four whose rows are related, and a fifth in which the
class drifts with a date. The last case is a series without a date, which only the alternative can
warn of. A forest is cross-validated on the split that is chosen, and then tested on next
rows. The figure is its error on them less the printed error, or less the worse of the two printed
errors where there is an alternative. Near 0 is right, and above 0 flatters.
"""

from contextlib import nullcontext
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pandas as pd
from common import DATA, is_set_aside
from sklearn.ensemble import ExtraTreesClassifier

from metaselect.data.load import load
from metaselect.evaluation.choice import choose_split
from metaselect.evaluation.protocol import Protocol
from metaselect.evaluation.splits import design
from metaselect.study.config import read_config

ENTITIES, VISITS = 400, 4
DETECTORS = (
    *("copies.find", "entities.by_column", "entities.by_fixed_attributes", "clumps.find"),
    *("drift.by_date", "drift.runs_in_file"),
)


def revisited(table, change):
    """Each of the first entities several times, changed a little, and then the other entities."""
    known = table.take(np.tile(np.arange(ENTITIES), VISITS))
    later = table.take(np.arange(ENTITIES, len(table.y)))
    entity = np.r_[np.tile(np.arange(ENTITIES), VISITS), ENTITIES + np.arange(len(later.y))]
    X = change(pd.concat([known.X, later.X], ignore_index=True), entity)
    return replace(known, X=X, y=np.r_[known.y, later.y]), len(known.y)


def noise(X, share, random):
    numbers = X.select_dtypes("number")
    return X.assign(
        **numbers + share * numbers.std().to_numpy() * random.normal(size=numbers.shape)
    )


def drifting(table, random, dated):
    """In each of twenty periods the classes have other shares, and a sensor wanders."""
    weights = np.exp(random.normal(0, 1.5, (20, table.target.width)))
    odds = weights[:, table.y] / weights[:, table.y].sum(axis=1, keepdims=True)
    periods = (odds.cumsum(axis=0) > random.random(len(table.y)) * odds.sum(axis=0)).argmax(axis=0)
    rows = np.argsort(periods, kind="stable")
    table, times = table.take(rows), periods[rows] + np.sort(random.random(len(rows)))
    X = table.X.assign(when=times if dated else np.cumsum(random.normal(size=len(rows))))
    X.attrs["dates"] = ["when"] * dated
    known = 2 * len(rows) // 3
    # With a date, the file need not be in its order.
    listed = np.r_[random.permutation(known) if dated else np.arange(known), known : len(rows)]
    return replace(table, X=X).take(listed), known


CASES = {
    "copies": lambda table, random: revisited(table, lambda X, entity: X),
    "visits with an id": lambda table, random: revisited(
        table, lambda X, entity: noise(X, 0.3, random).assign(id=pd.Categorical(entity.astype(str)))
    ),
    "visits without one": lambda table, random: revisited(
        table, lambda X, entity: X.assign(balance=random.normal(size=len(X)))
    ),
    "replicates": lambda table, random: revisited(table, lambda X, _: noise(X, 0.02, random)),
    "drift with a date": lambda table, random: drifting(table, random, True),
    "drift without one": lambda table, random: drifting(table, random, False),
}


def error(dataset, splits):
    X = dataset.X.apply(lambda c: c if c.dtype.kind == "f" else pd.Categorical(c).codes).to_numpy()
    forest, y = ExtraTreesClassifier(20, random_state=0), dataset.y
    wrong = [forest.fit(X[fit], y[fit]).predict(X[test]) != y[test] for fit, test, *_ in splits]
    return np.concatenate(wrong).mean()


def optimism(table, known):
    """Yield each detector that is left out, with the optimism that remains."""
    training, printed = table.take(np.arange(known)), {}
    found = error(table, [(np.arange(known), np.arange(known, len(table.y)))])
    for detector in ("none", *DETECTORS):
        path = f"metaselect.evaluation.structure.{detector}"
        with nullcontext() if detector == "none" else patch(path, return_value=None):
            dataset, choice = choose_split(training)
        futures = [dataset, *([choice.alternative.dataset] if choice.alternative else [])]
        if (key := (choice.reason, choice.caveat)) not in printed:
            designs = [design(each, Protocol(folds=4, split="random"), 0) for each in futures]
            printed[key] = max(error(each.dataset, each.splits) for each in designs)
        yield detector, found - printed[key]


if __name__ == "__main__":
    rows = []
    for spec in read_config({"datasets": [{"sheet": str(DATA / "modern/datasets.tsv")}]}).datasets:
        if is_set_aside(spec.family) and len((whole := load(spec)).y) > 3 * ENTITIES:
            random = np.random.default_rng(0)
            table = whole.take(random.permutation(len(whole.y))[:2400])
            table = replace(table, X=table.X.iloc[:, :40])
            for case, make in CASES.items():
                rows += [(spec.name, case, *pair) for pair in optimism(*make(table, random))]
    table = pd.DataFrame(rows, columns=["table", "case", "left out", "optimism"])
    print(f"{table['table'].nunique()} tables")
    print(table.pivot_table("optimism", "left out", "case", sort=False).round(3).to_string())
