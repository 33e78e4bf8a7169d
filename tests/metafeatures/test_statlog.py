import numpy as np
import pandas as pd
import pytest
from support.measures import dataset, measure, overlapping
from support.reference import reference

from metaselect.data.dataset import Split
from metaselect.metafeatures.extract import extract

NAMES = (  # noqa: SIM905
    "T N p k Bin Cost SDratio correl cancor1 cancor2 fract1 fract2 skewness kurtosis "
    "Hc Hx MCx EnAtr NSRatio"
).split()


def published(name):
    lines = reference("statlog/meta.arff").read_text().splitlines()
    fields = next(line for line in lines if line.startswith(f"{name},")).split(",")[1:]
    return {n: None if v == "?" else float(v) for n, v in zip(NAMES, fields, strict=False)}


def measured(file):
    table = pd.read_csv(reference(f"statlog/{file}.csv"))
    return measure(table.iloc[:, :-1], table.iloc[:, -1], "statlog")


def test_the_measures_are_the_1994_tables_in_its_order():
    assert list(measure(*overlapping(), "statlog")) == NAMES


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("australian", "Aust_Credit"),
        ("diabetes", "Diabetes"),
        ("german", "German_Credit"),
        ("heart", "Heart"),
        ("vehicle", "Vehicle"),
    ],
)
def test_statistical_measures_match_1994(file, name):
    ours, theirs = measured(file), published(name)
    for key in ["T", "N", "p", "k", "SDratio", *NAMES[8:14]]:
        assert ours[key] == pytest.approx(theirs[key], abs=0.0002), key


@pytest.mark.parametrize(
    ("file", "name"),
    [("dna-train", "DNA"), ("satimage-train", "SatImage"), ("letter-train", "Letters")],
)
def test_entropies_match_1994_where_values_are_their_own_bins(file, name):
    ours, theirs = measured(file), published(name)
    for key in ("Hc", "Hx", "MCx"):
        assert ours[key] == pytest.approx(theirs[key], abs=0.001), key


def test_sd_ratio_is_boxs_formula_in_any_units_and_with_redundant_columns():
    X, y = overlapping()
    (n, p), k, freedom = X.shape, 3, np.bincount(y) - 1
    each = [np.cov(X[y == c].T) for c in range(k)]
    pooled = np.average(each, axis=0, weights=freedom)
    gamma = 1 - (2 * p**2 + 3 * p - 1) / (6 * (p + 1) * (k - 1)) * (sum(1 / freedom) - 1 / (n - k))
    box = gamma * freedom @ (np.log(np.linalg.det(pooled)) - np.log(np.linalg.det(each)))
    awkward = np.column_stack([X * [1e-150, 1, 1e150, 1, 1], X[:, 0] + X[:, 1], np.ones(n)])
    assert measure(awkward, y, "statlog")["SDratio"] == pytest.approx(np.exp(box / p / (n - k)))


def test_correl_averages_over_all_classes():
    X, y = overlapping()
    pairs = [np.corrcoef(X[y == c].T)[np.triu_indices(5, 1)] for c in range(3)]
    assert measure(X, y, "statlog")["correl"] == pytest.approx(np.abs(pairs).mean())


def test_a_fixed_split_is_measured_on_its_training_rows():
    X, y = overlapping()
    test = np.arange(len(y)) % 3 == 0
    split = Split(np.flatnonzero(~test), np.flatnonzero(test))
    found = extract(dataset(X, y, splits=(split,)), ["statlog"])["statlog"].values
    assert found == measure(X[~test], y[~test], "statlog") | {"T": test.sum(), "N": len(y)}


def test_costs_and_a_stated_number_tested_are_recorded():
    data = dataset(*overlapping(), costs=1 - np.eye(3))
    found = extract(data, ["statlog"], tested=40)["statlog"].values
    assert (found["Cost"], found["T"], found["N"]) == (1, 40, 147)
