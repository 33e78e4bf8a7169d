"""How well the meta-learners choose: on the shipped study, the 1994 table and an ASlib scenario.

    python benchmarks/selection.py

The peer is scikit-learn's random forest regressing the losses, the usual baseline in algorithm
selection.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from common import DATA, is_set_aside
from sklearn.ensemble import RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

from metaselect.data.spec import OpenMLSettings
from metaselect.metalearning.catalogue import DEFAULT
from metaselect.metalearning.forecast import forecast_ranking
from metaselect.metalearning.imported import read_imported
from metaselect.metalearning.selection.comparison import compare
from metaselect.metalearning.selection.scores import hindsight_regret
from metaselect.metalearning.selection.summary import summarise
from metaselect.metalearning.selection.yardstick import cost_share, yardstick_regret
from metaselect.metalearning.settings import (
    DEFAULT_META_LEARNERS,
    ImportedTable,
    MetaEvaluation,
    MetaLearnerSpec,
)
from metaselect.metalearning.targets import impute

ADVICE_GROUPS = ["statlog", "general", "landmarking"]
PEER = MetaLearnerSpec(name="peer", estimator="__main__.ForestRegression")
ONLY_DEFAULT = [MetaLearnerSpec(name=DEFAULT)]
UNTESTED = MetaEvaluation(permutations=0)
SHARES = ["regret", "gain_share", "gain_share_low", "gain_share_high"]
GAPS = ["gap_closed_hindsight", "gap_closed_hindsight_low", "gap_closed_hindsight_high"]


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
    names = [name for name in table.features if table.measure_groups[name] in groups]
    return replace(table, features=table.features[names])


def show(title, frame):
    frame = frame.rename(columns=lambda name: name.replace("gap_closed_hindsight", "hindsight"))
    print(f"\n{title}\n{frame.to_string(float_format='{:.4f}'.format)}", flush=True)


def on_rows(found, table, rows):
    """Each learner's figures on some datasets, beside the single best on those very datasets."""
    part = table.take(rows)
    hindsight, yardstick = hindsight_regret(part.losses.to_numpy()), yardstick_regret(part)
    chosen = {name: each[rows].reset_index(drop=True) for name, each in found.choices.items()}
    figures = {
        name: summarise(each, chosen["single_best"], hindsight, 2000, 0, yardstick)
        for name, each in chosen.items()
    }
    return pd.DataFrame(figures).T[SHARES + GAPS]


def learners_on_study(title, table, learners):
    found = compare(table, learners, UNTESTED, seed=0)
    aside = table.families.map(is_set_aside).to_numpy(bool)
    large = (table.features["N"] > 2000).to_numpy()
    parts = {"set aside": aside, "set aside, large": aside & large, "design": ~aside}
    for name, rows in (parts | {"all": aside | ~aside, "all, large": large}).items():
        about = f"{rows.sum()} datasets, cost {cost_share(table.take(rows)):.3f}"
        show(f"{title}; {name} ({about})", on_rows(found, table, rows))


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


def mean_figures(table, learners, settings, seeds):
    found = (compare(table, learners, settings, seed).rows for seed in range(seeds))
    return sum(pd.DataFrame(rows.values(), rows)[GAPS] for rows in found) / seeds


def imported_tables():
    learners, openml = [*ONLY_DEFAULT, PEER], OpenMLSettings()
    aslib = read_imported(ImportedTable(aslib=DATA / "aslib/OPENML-WEKA-2017"), openml)
    redrawn = replace(aslib, folds=None), learners, MetaEvaluation(permutations=0, max_folds=10)
    show("OPENML-WEKA-2017, over five draws of ten folds", mean_figures(*redrawn, 5))
    statlog = read_imported(ImportedTable(statlog=DATA / "statlog/meta.arff"), openml)
    show("The 1994 table, in units of Norm_error", mean_figures(statlog, learners, UNTESTED, 1))


if __name__ == "__main__":
    for task, metric, learners in (
        ("classification", "error", [*DEFAULT_META_LEARNERS, PEER]),
        ("classification", "log_loss", [*DEFAULT_META_LEARNERS, PEER]),
        ("regression", "rmse", ONLY_DEFAULT),
    ):
        study = read_imported(ImportedTable(shipped=task), OpenMLSettings(), metric).with_results()
        learners_on_study(metric, with_groups(study, ADVICE_GROUPS), learners)
        if metric == "error":
            learners_on_study("Every measure", study, ONLY_DEFAULT)
            learners_on_study("No landmarks", with_groups(study, ADVICE_GROUPS[:2]), ONLY_DEFAULT)
            calibration(with_groups(study, ADVICE_GROUPS))
    if DATA.exists():
        imported_tables()
