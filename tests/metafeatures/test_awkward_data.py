import json
import math
import tracemalloc
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.measures import dataset, measure, overlapping
from support.reference import reference

from metaselect.data.load import load_file
from metaselect.metafeatures import complexity, multivariate, neighbourhood
from metaselect.metafeatures.api import describe_dataset
from metaselect.metafeatures.extract import extract
from metaselect.metafeatures.groups import GROUPS
from metaselect.targets.classes.target import Classes

pytestmark = pytest.mark.filterwarnings("error")

KINDS = {
    "normal": lambda random, n: random.normal(size=n),
    "counts": lambda random, n: random.integers(3, size=n) * 1.0,
    "constant": lambda random, n: np.full(n, 0.1),
    "empty": lambda random, n: np.full(n, np.nan),
    "gappy": lambda random, n: np.where(random.random(n) < 0.5, np.nan, random.normal(size=n)),
    "huge": lambda random, n: random.normal(size=n) * 1e300,
    "tiny": lambda random, n: random.normal(size=n) * 1e-300,
    "nominal": lambda random, n: random.choice(np.array(["a", "b", "c", None]), n),
    "one word": lambda random, n: np.full(n, "a"),
    "identifier": lambda random, n: np.arange(n).astype(str),
}


def mixed(kinds, n, k, seed):
    random = np.random.default_rng(seed)
    X = pd.DataFrame({j: KINDS[kind](random, n) for j, kind in enumerate(kinds)})
    return X, random.integers(k, size=n)


def undefined(description):
    return {name.split(".")[0] for name in description.reasons}


@pytest.fixture(scope="module")
def names():
    return [
        name
        for result in extract(dataset(*overlapping()), list(GROUPS)).values()
        for name in result.values
    ]


def test_names_are_unique_even_ignoring_case(names):
    assert len({name.lower() for name in names}) == len(names)


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from(list(KINDS)), min_size=1, max_size=7),
    st.integers(1, 30),
    st.integers(1, 6),
    st.integers(0, 99),
)
def test_every_measure_is_a_finite_number_or_has_a_reason(names, kinds, n, k, seed):
    found = measure(*mixed(kinds, n, k, seed))
    assert list(found) == names
    for name, value in found.items():
        assert found.reasons.get(name) if value is None else math.isfinite(value)
    if not {"huge", "tiny"} & set(kinds):
        assert not [name for name, why in found.reasons.items() if "floating-point" in why]
    json.dumps([asdict(result) for result in found.groups.values()], allow_nan=False)


@given(st.integers(0, 999))
def test_the_order_of_rows_and_columns_and_the_class_names_change_nothing(seed):
    X, y = mixed(["normal", "counts", "counts", "gappy", "nominal", "nominal"], 60, 3, seed)
    random = np.random.default_rng(seed)
    rows, renamed = random.permutation(60), random.permutation(["x", "y", "z"])[y]
    assert measure(X.iloc[rows, random.permutation(6)], renamed[rows]) == measure(X, y)


def test_a_groups_values_do_not_depend_on_the_other_groups():
    X, y = mixed(["normal", "gappy", "nominal", "counts"], 80, 3, 0)
    alone = {name: value for group in GROUPS for name, value in measure(X, y, group).items()}
    assert alone == measure(X, y) == measure(X, y, list(GROUPS)[::-1])


def test_gaps_constants_copies_and_a_one_member_class_leave_every_measure_defined():
    X, y = mixed(["normal", "gappy", "nominal", "counts", "constant", "empty"], 120, 3, 0)
    X["copy"], y[0] = X[0], 3
    assert measure(X, y).reasons == {}


def test_an_all_nominal_table_lacks_only_its_ratio_to_numeric_attributes():
    assert undefined(measure(*mixed(["nominal"] * 4, 120, 3, 0))) == {"cat_to_num"}


def test_classes_and_categories_without_rows_are_not_counted():
    X, y = mixed(["normal", "nominal"], 60, 2, 0)
    data = dataset(X, y)
    declared = data.X.assign(**{"1": data.X["1"].cat.set_categories(["_", "a", "b", "c"])})
    padded = replace(data, X=declared, y=2 * data.y, target=Classes(("0", "0.5", "1")))
    assert describe_dataset(padded) == describe_dataset(data)


def test_missing_values_are_left_out_of_an_attributes_statistics():
    found = measure([[1], [2], [6], [np.nan]], [0, 0, 1, 1], "statistical,general")
    assert (found["mean.mean"], found["median.mean"], found["var.mean"]) == (3, 2, 7)
    assert found["missing_share"] == 0.25


def test_a_wide_table_needs_no_matrix_of_attributes_by_attributes():
    X, y = overlapping((12, 12), p=3000)
    data = dataset(np.round(X, -2), y)
    groups = ["statlog", "information", "complexity", "neighbourhood", "landmarking"]
    extract(dataset(*overlapping()), groups)  # Imports and compilation are not counted.
    tracemalloc.start()
    found = describe_dataset(data, groups)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3000**2 * 8 / 2
    assert found["cancor1"] == 1
    assert found["F1v.mean"] < 1e-6
    assert "more examples than there are dimensions" in found.reasons["SDratio"]


def test_pairs_taken_in_blocks_are_all_the_pairs(monkeypatch):
    monkeypatch.setattr(multivariate, "BLOCK_CELLS", 40)
    X, y = overlapping(p=11)
    pairs = np.abs(np.corrcoef(X.T)[np.triu_indices(11, 1)])
    found = measure(X, y, "statistical")
    assert (found["cor.mean"], found["cor.sd"]) == pytest.approx((pairs.mean(), pairs.std(ddof=1)))


@pytest.mark.parametrize(
    ("module", "limit", "value", "group", "note"),
    [
        (neighbourhood, "MAX_ROWS", 100, "neighbourhood", "100 of 147 rows"),
        (multivariate, "MAX_COLUMNS", 4, "statistical", "4 of 5 columns"),
        (complexity, "MAX_CLASSES", 2, "complexity", "2 of 3 classes"),
        (complexity, "MAX_LINEARITY_ROWS", 40, "complexity", "40 rows per class"),
    ],
)
def test_past_a_limit_a_seeded_sample_is_used_and_said(
    monkeypatch, module, limit, value, group, note
):
    whole = measure(*overlapping(), group)
    monkeypatch.setattr(module, limit, value)
    sampled = measure(*overlapping(), group)
    assert whole.notes == []
    assert note in sampled.notes[0]
    assert whole != sampled == measure(*overlapping(), group)


def test_pixels_that_are_constant_in_a_class_do_not_spoil_the_averages():
    found = describe_dataset(load_file(reference("corpus/optdigits.arff")), "statlog,statistical")
    assert found.reasons == {}


def test_nominal_values_are_equally_far_apart():
    X = pd.DataFrame({"a": [*"aabbcc"], "b": [*"uvuvuv"]})
    found = measure(X, [*"xxyyzz"], "neighbourhood")
    assert found["N2"] == 1


def test_separated_classes_are_simple_and_interleaved_ones_are_complex():
    line = np.arange(40.0)[:, None] ** 1.1
    apart = measure(line + 500 * (line > 26), line[:, 0] > 26, "complexity,neighbourhood")
    woven = measure(line, np.arange(40) % 2, "complexity,neighbourhood")
    for name in ("F2.mean", "F3.mean", "F4.mean", "L1.mean", "L2.mean", "L3.mean", "N3", "N4"):
        assert apart[name] == 0
        assert woven[name] > 0.005
    assert (apart["N1"], apart["T1"], woven["N1"], woven["N3"]) == (2 / 40, 2 / 40, 1, 1)
    assert woven["L2.mean"] > 0.4
