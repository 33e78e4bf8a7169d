"""This job extracts one dataset's meta-features, reusing the groups that are stored."""

import functools
import importlib
import json
import sys

import numpy as np
import pandas as pd

from metaselect.base.files import write_text
from metaselect.data.dataset import Dataset
from metaselect.evaluation.crossvalidation import limits_of
from metaselect.evaluation.pool import Failure, Pool
from metaselect.evaluation.run import Limits
from metaselect.evaluation.splits import Design, design
from metaselect.metafeatures.extract import GroupResult, extract
from metaselect.metafeatures.own import extract_own
from metaselect.metafeatures.settings import OwnMeasures
from metaselect.results.store import Store, content_checksum, dependence_checksum, splits_checksum
from metaselect.study.checksums import key_of
from metaselect.study.code import users_paths
from metaselect.study.job import Job, Products
from metaselect.study.jobs.fetch import load_fetched
from metaselect.study.plan import Plan
from metaselect.study.tracing import Tracer, checksums_of, has_outside_cause
from metaselect.targets.classes.target import Classes


@functools.cache
def preload(plan: Plan) -> None:
    """Measure a toy dataset, so that Numba loads or compiles its code once for all the jobs."""
    importlib.import_module("sklearn.model_selection")
    y = np.arange(60) % 3
    numbers = np.random.default_rng(0).normal(y, size=(2, len(y)))
    X = pd.DataFrame({"a": numbers[0], "b": numbers[1], "c": pd.Categorical(y.astype(str))})
    extract(Dataset(X, y, Classes(("0", "1", "2"))), plan.config.groups)


def run(job: Job) -> Products:
    """Write the dataset's measures to measures.json, extracting only what the store lacks."""
    plan, protocol = job.plan, job.plan.protocols[str(job.dataset)]
    store = Store(plan.layout.store, plan.config.store, job.forced_since_ns)
    data = design(load_fetched(job), protocol, plan.config.seed)
    table = functools.cache(lambda: _as_table(data.dataset, plan.config.seed))
    keys, helpers, is_final = _keys(plan, data), dict[str, str](), True

    def keep(key: str, result: GroupResult) -> None:
        plan.refuse_edited_sources()
        # A dataset with the same content may have got there first, and noted the file's size.
        if not store.read_measures(key):
            store.write_measures(key, result)

    results = {group: store.read_measures(keys[group]) for group in plan.config.groups}
    if missing := [group for group, result in results.items() if result is None]:
        for group, extracted in extract(table(), missing, plan.config.seed, data.tested).items():
            keep(keys[group], extracted)
            results[group] = extracted

    for own in plan.config.own_measures:
        key = keys.pop(own.name)
        loaded = checksums_of(store.read_helpers(key))
        result: GroupResult | Failure | None = store.read_measures(key_of(key, loaded))
        if result is None:
            result, loaded = _extract_isolated(table(), own, limits_of(protocol), plan.config.seed)
        helpers |= loaded
        if isinstance(result, Failure):
            job.say(f"{job.spec.name}: the measures {own.name} are undefined: {result.reason}")
            print(result.traceback, end="", file=sys.stderr)
            is_final &= not has_outside_cause(result.traceback)
            results[own.name] = GroupResult(reasons={own.name: result.reason})
        else:
            store.write_helpers(key, loaded)
            keys[own.name], results[own.name] = key_of(key, loaded), result
            keep(keys[own.name], result)

    write_text(job.outputs[0], json.dumps({group: vars(r) for group, r in results.items()}))
    stored = map(store.measures_file, keys.values())
    return Products(stored=stored, helpers=helpers, is_final=is_final)


def _extract_isolated(
    table: Dataset, own: OwnMeasures, limits: Limits, seed: int
) -> tuple[GroupResult | Failure, dict[str, str]]:
    """Return the user's measures, from a process that may crash or hang, and their helpers."""
    tracer = Tracer(users_paths([own.function]))
    with Pool[None, GroupResult](lambda _: extract_own(table, own, seed), 1) as pool:
        pool.submit(None, *limits)
        ended = pool.wait()
    assert ended is not None
    return ended[1], tracer.helpers()


def _keys(plan: Plan, data: Design) -> dict[str, str]:
    dataset = data.dataset
    content = content_checksum(data), plan.config.seed, dataset.is_temporal and plan.temporal_key
    # Measures depend on how rows are split only through the source's own splits.
    shape = data.tested, dataset.target.costs is None, dataset.splits and splits_checksum(data)
    given = key_of(content, shape, dependence_checksum(data))
    return {group: key_of(given, key) for group, key in plan.group_keys.items()}


def _as_table(dataset: Dataset, seed: int) -> Dataset:
    if not dataset.is_temporal:
        return dataset
    from metaselect.temporal.features import as_table

    return as_table(dataset, seed)
