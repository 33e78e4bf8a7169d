"""Run a study's jobs here, each in a fork, and print the modules of ours that each has loaded."""

import json
import multiprocessing
import os
import sys
from functools import cache
from pathlib import Path
from unittest import mock

import matplotlib.figure  # noqa: F401 - Loaded once for all the forks.
import pandas  # noqa: F401
import sklearn.ensemble  # noqa: F401
import yaml

from metaselect.study import code
from metaselect.study.config import read_config
from metaselect.study.job import Request, execute, preload
from metaselect.study.plan import STUDY_RULES, Plan

CONFIG = read_config(yaml.safe_load(Path("config/config.yaml").read_text()))
PLAN = Plan(CONFIG)
OUTPUTS = {
    "fetch": "datasets/{}/dataset.json",
    "measure": "datasets/{}/measures.json",
    "evaluate": "datasets/{}/runs.json",
    "provenance": "provenance.json",
    "report": "report.html",
}


def work(rule, dataset, connection):
    results = PLAN.layout.results
    inputs = [results / OUTPUTS["fetch"].format(dataset)] if dataset and rule != "fetch" else []
    outputs = [results / OUTPUTS[rule].format(dataset)] if rule in OUTPUTS else []
    preload(PLAN, rule)
    request = Request(rule, rule, dataset, [], inputs, outputs, Path(os.devnull), 1, 1)
    failure = execute(PLAN, request)
    ours = {name: m.__file__ for name, m in sys.modules.items() if name.startswith("metaselect.")}
    connection.send((failure, ours))


@cache
def plan_after_editing(file):
    unedited = code.source_checksum
    with mock.patch.object(code, "source_checksum", lambda p: "" if p == file else unedited(p)):
        return Plan(CONFIG)


jobs = [(rule, dataset) for rule in ("fetch", "measure", "evaluate") for dataset in PLAN.datasets]
for rule, dataset in [*jobs, *((rule, None) for rule in STUDY_RULES)]:
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.get_context("fork").Process(target=work, args=(rule, dataset, theirs)).start()
    theirs.close()
    failure, modules = ours.recv()
    assert failure is None, failure
    # A package's __init__ only offers names.
    files = {name: Path(file) for name, file in modules.items() if "__init__" not in file}
    outside = [n for n, f in files.items() if plan_after_editing(f).key(rule) == PLAN.key(rule)]
    print(json.dumps({"rule": rule, "loaded": list(files), "outside_key": outside}), flush=True)
