import ast
import importlib.util
import json
import subprocess
import sys
from pathlib import Path
from unittest import mock

from support.reference import ROOT

from metaselect.study import code
from metaselect.study.code import _statements, code_behind
from metaselect.study.config import read_config
from metaselect.study.plan import STUDY_RULES, Plan

RULES = ["fetch", "measure", "evaluate", *STUDY_RULES]


def test_picking_out_our_imports_misses_none():
    def imports(path, is_ours):
        nodes = _statements(path, is_ours)
        return {ast.dump(n) for n in nodes if isinstance(n, ast.Import | ast.ImportFrom)}

    for path in (ROOT / "src").rglob("*.py*"):
        if path.suffix in (".py", ".pyi"):
            assert imports(path, is_ours=True) >= imports(path, is_ours=False), path


def test_an_algorithms_code_covers_what_it_imports_and_no_other_algorithm():
    behind = code_behind("metaselect.classifiers.trees.c45.C45")
    assert "metaselect.classifiers.trees.growth" in behind.sources
    assert "metaselect.classifiers.trees.cart" not in behind.sources
    assert "numba" in behind.libraries


def keys(config, edited=None):
    """Every key of a study, as it would be if this module's source had been edited."""
    file = edited and Path(importlib.util.find_spec(edited).origin)
    unedited = code.source_checksum
    with mock.patch.object(code, "source_checksum", lambda p: "" if p == file else unedited(p)):
        plan = Plan(config)
    jobs = {rule: plan.key(rule) for rule in RULES}
    return jobs | plan.algorithm_keys | plan.group_keys | {"temporal": plan.temporal_key}


def outdated_by(module):
    tuned = {"name": "tuned", "estimator": "kNN", "tune": {"k": [1, 3]}}
    config = read_config({"datasets": [{"builtin": "iris"}], "algorithms": ["all", tuned]})
    before = keys(config)
    return {name for name, key in keys(config, module).items() if key != before[name]}


def test_editing_a_metric_scores_again_and_refits_only_what_tunes():
    outdated = outdated_by("metaselect.targets.classes.metrics")
    assert {"evaluate", "portfolio"} <= outdated
    assert outdated - set(RULES) == {"tuned"}


def test_editing_a_parser_reads_again_but_neither_fits_nor_measures():
    outdated = outdated_by("metaselect.data.cells.dates")
    assert {"fetch", "evaluate", "measure"} <= outdated <= set(RULES)


def test_every_module_that_a_job_loads_is_in_its_key(study):
    study.config["algorithms"] += [
        "SVM",
        {"name": "tuned", "estimator": "kNN", "tune": {"k": [1, 3]}},
    ]
    study.config["metafeatures"].append("general")
    study.config["focus"] = ["tuned"]
    study.save()
    script = Path(__file__).with_name("loaded_modules.py")
    done = subprocess.run([sys.executable, script], cwd=study.path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    jobs = [json.loads(line) for line in done.stdout.splitlines()]
    assert {job["rule"] for job in jobs} == set(RULES)
    assert all(f"metaselect.study.jobs.{job['rule']}" in job["loaded"] for job in jobs)
    assert [(job["rule"], job["outside_key"]) for job in jobs if job["outside_key"]] == []
