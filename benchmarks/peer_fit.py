"""Fits one peer on train.csv, and predicts test.csv. Runs in the peers' own environment.

    python peer_fit.py TOOL METRIC

It prints the time at which the model was ready, so that predicting is not counted.
"""

import sys
import time

import pandas as pd


def autogluon(train, metric, preset, seconds, **more):
    from autogluon.tabular import TabularPredictor

    task = "regression" if metric == "rmse" else None
    predictor = TabularPredictor("class", task, metric, path="autogluon", verbosity=0)
    predictor.fit(train, presets=preset, time_limit=seconds, num_cpus=1, **more)
    print(*predictor.model_names(), sep="+")  # A member can fail in silence.
    if task:
        return lambda rows: predictor.predict(rows).to_frame("predicted")
    return lambda rows: predictor.predict_proba(rows).add_prefix("score_")


TOOLS = {
    "medium": lambda *given: autogluon(*given, "medium", 30),
    # TabArena's "GBM (default)", over whose loss its scale is taken.
    "gbm": lambda *given: autogluon(
        *given,
        "medium",
        None,
        hyperparameters={"GBM": {}},
        num_bag_folds=8,
        fit_weighted_ensemble=False,
        ag_args_ensemble={"fold_fitting_strategy": "sequential_local"},
    ),
}

if __name__ == "__main__":
    tool, metric = sys.argv[1], sys.argv[2].replace("auroc", "roc_auc")
    predict = TOOLS[tool](pd.read_csv("train.csv"), metric)
    print(time.time())
    predict(pd.read_csv("test.csv")).to_csv("scores.csv", index=False)
