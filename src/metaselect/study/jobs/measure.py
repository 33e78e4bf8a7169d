"""One dataset's meta-features, each group taken from the store if it is there."""

import functools
import importlib
import json

import numpy as np
import pandas as pd

from metaselect.base.files import write_text
from metaselect.data.dataset import Dataset
from metaselect.evaluation.splits import Design, design
from metaselect.metafeatures.extract import GroupResult, extract
from metaselect.results.store import Store, content_checksum, dependence_checksum, splits_checksum
from metaselect.study.checksums import key_of
from metaselect.study.job import Job, Products
from metaselect.study.jobs.fetch import load_fetched
from metaselect.study.plan import Plan


@functools.cache
def preload(plan: Plan) -> None:
    """Measure a toy dataset, so that Numba loads or compiles its code once for all the jobs."""
    importlib.import_module("sklearn.model_selection")
    y = np.arange(60) % 3
    numbers = np.random.default_rng(0).normal(y, size=(2, len(y)))
    X = pd.DataFrame({"a": numbers[0], "b": numbers[1], "c": pd.Categorical(y.astype(str))})
    extract(Dataset(X, y, ("0", "1", "2")), list(plan.group_keys))


def run(job: Job) -> Products:
    plan, store = job.plan, Store(job.plan.layout.store, job.forced_since_ns)
    data = design(load_fetched(job), plan.protocols[str(job.dataset)], plan.config.seed)
    keys = _keys(plan, data)
    results = {group: store.read_measures(key) for group, key in keys.items()}
    if missing := [group for group, result in results.items() if result is None]:
        for group, result in _extract(data, missing, plan.config.seed).items():
            plan.refuse_edited_sources()
            # A dataset with the same content may have got there first, and noted the file's size.
            if not store.read_measures(keys[group]):
                store.write_measures(keys[group], result)
            results[group] = result
    write_text(job.outputs[0], json.dumps({group: vars(r) for group, r in results.items()}))
    return Products(stored=map(store.measures_file, keys.values()))


def _keys(plan: Plan, data: Design) -> dict[str, str]:
    dataset = data.dataset
    content = content_checksum(data), plan.config.seed, dataset.is_temporal and plan.temporal_key
    # Measures depend on how rows are split only through the source's own splits.
    shape = data.tested, dataset.costs is None, dataset.splits and splits_checksum(data)
    given = key_of(content, shape, dependence_checksum(data))
    return {group: key_of(given, key) for group, key in plan.group_keys.items()}


def _extract(data: Design, groups: list[str], seed: int) -> dict[str, GroupResult]:
    table = data.dataset
    if table.is_temporal:
        from metaselect.temporal.features import as_table

        table = as_table(table, seed)
    return extract(table, groups, seed, data.tested)
