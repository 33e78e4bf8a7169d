"""How well the meta-learners choose: on a study's results, the 1994 table and an ASlib scenario.

    python benchmarks/selection.py RESULTS

RESULTS is a study's folder. The peer is scikit-learn's random forest regressing the losses, the
usual baseline in algorithm selection.
"""

import importlib
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from common import DATA, cpu_seconds, is_set_aside
from sklearn.ensemble import RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

from metaselect.data.spec import OpenMLSettings
from metaselect.metafeatures.groups import GROUPS
from metaselect.metalearning.catalogue import DEFAULT
from metaselect.metalearning.forecast import forecast_ranking
from metaselect.metalearning.imported import read_imported
from metaselect.metalearning.selection.comparison import compare
from metaselect.metalearning.selection.outputs import write_selection
from metaselect.metalearning.selection.scores import hindsight_regret
from metaselect.metalearning.selection.summary import summarise
from metaselect.metalearning.settings import (
    DEFAULT_META_LEARNERS,
    ImportedTable,
    MetaEvaluation,
    MetaLearnerSpec,
)
from metaselect.metalearning.table import read_results
from metaselect.metalearning.targets import impute

ADVICE_GROUPS = ["statlog", "general", "landmarking"]
PEER = MetaLearnerSpec(name="peer", estimator="__main__.ForestRegression")
ONLY_DEFAULT = [MetaLearnerSpec(name=DEFAULT)]
UNTESTED = MetaEvaluation(permutations=0)
SHOWN = [
    *(
        "regret",
        "gap_closed",
        "gap_closed_hindsight",
        "gap_closed_hindsight_low",
        "gap_closed_hindsight_high",
    ),
    *("rank_correlation", "top_k"),
]


class ForestRegression:
    def __init__(self, random_state=0):
        forest = RandomForestRegressor(max_features="sqrt", random_state=random_state)
        self.model = make_pipeline(SimpleImputer(keep_empty_features=True), forest)

    def fit(self, table):
        self.algorithms = table.losses.columns
        self.model.fit(table.features.clip(-1e30, 1e30), impute(table.losses.to_numpy()))
        return self

    def predict(self, features):
        scores = self.model.predict(features.clip(-1e30, 1e30))
        return pd.DataFrame(scores, features.index, self.algorithms)


def with_groups(table, groups):
    names = {name for group in groups for name in importlib.import_module(GROUPS[group]).MEASURES}
    return replace(table, features=table.features.loc[:, table.features.columns.isin(names)])


def show(title, frame):
    frame = frame.rename(columns=lambda name: name.replace("gap_closed_hindsight", "hindsight"))
    print(f"\n{title}\n{frame.to_string(float_format='{:.4f}'.format)}", flush=True)


def figures(found, extra=()):
    return pd.DataFrame(found.rows.values(), found.rows)[[*SHOWN, *extra]]


def learners_on_corpus(table):
    found = compare(table, [*DEFAULT_META_LEARNERS, PEER], UNTESTED, seed=0)
    show(f"All {len(table.losses)} datasets, one family left out at a time", figures(found))
    aside = table.families.map(is_set_aside).to_numpy(bool)
    baseline = found.choices["single_best"]
    for title, rows in (("design", ~aside), ("set-aside", aside)):
        hindsight = hindsight_regret(table.losses[rows].to_numpy())
        parts = {
            n: summarise(c[rows], baseline[rows], hindsight, 2000, 0)
            for n, c in found.choices.items()
        }
        show(f"The {rows.sum()} datasets of the {title} families", pd.DataFrame(parts).T[SHOWN])


def default_by_group(table):
    sets = [["statlog"], ["statlog", "general"], ["landmarking"], ADVICE_GROUPS]
    if with_groups(table, ADVICE_GROUPS).features.shape != table.features.shape:
        sets.append(list(GROUPS))
    rows = {}
    for groups in sets:
        found = compare(with_groups(table, groups), ONLY_DEFAULT, MetaEvaluation(), seed=0)
        name = "all" if len(groups) == len(GROUPS) else " + ".join(groups)
        rows[name] = figures(found, ["p_value"]).loc[DEFAULT]
    show(f"{DEFAULT}, by groups of measures", pd.DataFrame(rows).T)


def calibration(table):
    forecasts, unlike = [], []
    for name, family in table.families.items():
        others = table.take((table.families != family).to_numpy())
        found = forecast_ranking(others, table.features.loc[name])
        usual = (others.norm_errors < table.threshold).sum() / others.norm_errors.count()
        actual = table.norm_errors.loc[name]
        forecasts.append(found.table.assign(norm_error=actual, usual=usual).dropna())
        unlike.append(found.unlike)
    runs = pd.concat(forecasts).eval(f"applicable = norm_error < {table.threshold}")
    for stated, outcome, edges in (
        ("chance_applicable", "applicable", [0, 0.1, 0.3, 0.5, 0.7, 0.9, 1]),
        ("expected_norm_error", "norm_error", [0, 1, 2, 4, 8, 16, 64, np.inf]),
    ):
        bands = runs.groupby(pd.cut(runs[stated], edges))
        show("Held-out forecasts", bands[[stated, outcome]].mean().assign(runs=bands.size()))
    brier = runs[["chance_applicable", "usual"]].sub(runs["applicable"], axis=0).pow(2).mean()
    print("Brier score {:.3f}; of each algorithm's usual rate {:.3f}".format(*brier))
    print(f"Unlike all others: {table.families.index[unlike].tolist()}")


def cost(table):
    seconds, _ = cpu_seconds(lambda: forecast_ranking(table, table.features.iloc[0]), 3)
    print(f"\nOne forecast: {seconds:.3f} CPU-seconds")
    for size in (40, len(table.losses)):
        part = table.take(np.arange(len(table.losses))[:size])
        with tempfile.TemporaryDirectory() as folder:
            arguments = part, DEFAULT_META_LEARNERS, MetaEvaluation(), 8, 0, Path(folder)
            seconds, _ = cpu_seconds(lambda arguments=arguments: write_selection(*arguments))
        print(f"The default stage on {part.losses.shape}: {seconds:.0f} CPU-seconds")


def mean_figures(table, learners, settings, seeds):
    return sum(figures(compare(table, learners, settings, seed)) for seed in range(seeds)) / seeds


def imported_tables():
    learners, openml = [*DEFAULT_META_LEARNERS, PEER], OpenMLSettings()
    aslib = read_imported(ImportedTable(aslib=DATA / "aslib/OPENML-WEKA-2017"), openml)
    redrawn = replace(aslib, folds=None), learners, MetaEvaluation(permutations=0, max_folds=10)
    show("OPENML-WEKA-2017, over twenty draws of ten folds", mean_figures(*redrawn, 20))
    show("The same, in its own folds", mean_figures(aslib, ONLY_DEFAULT, UNTESTED, 1))
    statlog = read_imported(ImportedTable(statlog=DATA / "statlog/meta.arff"), openml)
    show("The 1994 table, in units of Norm_error", mean_figures(statlog, learners, UNTESTED, 1))


if __name__ == "__main__":
    corpus = read_results(Path(sys.argv[1])).with_results()
    advice = with_groups(corpus, ADVICE_GROUPS)
    learners_on_corpus(advice)
    default_by_group(corpus)
    calibration(advice)
    cost(advice)
    if DATA.exists():
        imported_tables()
