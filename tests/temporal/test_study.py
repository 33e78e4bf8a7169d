import numpy as np
import pandas as pd
from support.study import StudyFolder

from metaselect.algorithms.catalogue import STANDARD


def long_table(X, y):
    """A row per frame, shuffled, with unequal lengths, gaps and a symbolic channel."""
    rng = np.random.default_rng(0)
    frames = [
        {"unit": i, "tick": t, "load": value, "mode": rng.choice(["idle", "busy"]), "class": y[i]}
        for i, series in enumerate(X)
        for t, value in enumerate(series[: len(series) - i % 5])
    ]
    return pd.DataFrame(frames).sample(frac=0.95, random_state=0)


def test_every_algorithm_gets_a_norm_error_on_time_series(tmp_path, bumps):
    algorithms = [*STANDARD, "TClass", "QUANT"]
    study = StudyFolder(tmp_path, algorithms=algorithms, evaluation={"folds": 2})
    study.add_dataset("bumps", long_table(*bumps(40)), series="unit", time="tick")
    study.run(target="report")

    errors = study.errors().loc["bumps"]
    assert errors["status"].to_dict() == dict.fromkeys(algorithms, "ok")
    assert errors["norm_error"].notna().all()
    assert errors.at["TClass", "error"] <= 0.05
    assert errors.at["Default", "error"] == 0.5
    inputs = study.table("tables/algorithms.csv").set_index("algorithm")["input"]
    assert inputs[["QUANT", "TClass", "C4.5"]].tolist() == ["series", "encoded", "native"]
    # The meta-features describe the constructed table: a row per series, and many attributes.
    measures = study.table("metafeatures.csv").iloc[0]
    assert measures["N"] == 40
    assert measures["p"] > 100
