"""A column that only numbers the rows is left out, and a measurement or a time is not."""

import numpy as np
import pandas as pd
import pytest

from metaselect.data.load import from_memory

ROWS = 400
STEPS = np.arange(ROWS)
RANDOM = np.random.default_rng(0)
DAYS = pd.date_range("2023-01-01", periods=ROWS)

COUNTERS = {
    "from anywhere": STEPS + 1001,
    "from a billion": STEPS + 1_000_000_001,
    "after the year": STEPS + 2_024_000_001,
    "descending": 50 - STEPS,
    "in tens": 10 * STEPS + 5,
    "with most rows deleted": np.sort(RANDOM.choice(3 * ROWS, ROWS, replace=False)),
    "in two batches": STEPS + 900_000 * (STEPS > 150),
    "with a few rows twice": np.r_[STEPS[:-5], STEPS[:5]],
    "with a few blanks": np.where(STEPS % 50, STEPS, np.nan),
    "with a prefix": [f"INV-{n + 731:05}" for n in STEPS],
}
ATTRIBUTES = {
    "counts": RANDOM.integers(0, ROWS, ROWS),
    "prices that all differ": RANDOM.choice(100_000, ROWS, replace=False),
    "meter readings": RANDOM.integers(1, 40, ROWS).cumsum(),
    "fractions": STEPS / 8,
    "dates": DAYS,
    "dates as digits": DAYS.strftime("%Y%m%d").astype(int),
    "Unix seconds": STEPS + 1_700_000_000,
    "Unix milliseconds": 1000 * STEPS + 1_700_000_000_000,
    "Unix days in the nineties": 86_400 * STEPS + 700_000_000,
}


def is_kept(values, seed=0, **keys):
    """The seed decides the order of the rows and the column's place."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(len(values), 3)), columns=list("abc"))
    table.insert(seed % 4, "record", values)
    table = table.sample(frac=1, random_state=seed) if seed else table
    return "record" in from_memory(table, np.arange(len(values)) % 2, **keys).X


@pytest.mark.parametrize("name", [*COUNTERS, *ATTRIBUTES])
def test_only_counters_are_left_out_whatever_the_order_of_rows_and_columns(name):
    values = (COUNTERS | ATTRIBUTES)[name]
    assert {is_kept(values, seed) for seed in range(4)} == {name in ATTRIBUTES}


def test_a_counter_is_left_out_although_some_rows_were_pasted_twice():
    table = pd.DataFrame({"a": RANDOM.normal(size=ROWS), "record": STEPS + 1001})
    rows = np.r_[STEPS, STEPS[:80]]
    assert list(from_memory(table.take(rows), rows % 2).X) == ["a"]


def test_a_small_table_loses_its_counter_but_not_its_years():
    assert not is_kept(np.arange(101, 121)) and is_kept(np.arange(1960, 2024))


@pytest.mark.parametrize("keys", [{"order": "record"}, {"types": {"record": "numeric"}}])
def test_a_counter_that_the_user_names_is_kept(keys):
    assert is_kept(STEPS, **keys)


def test_counters_are_kept_where_there_is_nothing_else():
    assert from_memory(np.arange(100).reshape(50, 2), np.arange(50) // 25).X.shape == (50, 2)


@pytest.mark.parametrize("rows", [20, 60, 300])
def test_measurements_of_any_spread_are_not_taken_for_counters(rows):
    spreads = np.geomspace(rows, rows**2, 1000).astype(int)
    X = np.random.default_rng(rows).integers(0, spreads, (rows, len(spreads)))
    assert from_memory(X, np.arange(rows) % 2).X.shape == X.shape
