"""Run a study's jobs in order without Snakemake, which takes seconds to start.

One server per test process loads the libraries. Each run is a fork of it, and so starts with no
memory of earlier runs. `Study` decides what is out of date and runs each job, as in the workflow.
"""

import argparse
import importlib
import multiprocessing
import os
import site
import sys
import threading
import traceback
from functools import cache, partial
from pathlib import Path
from unittest import mock

import yaml

from metaselect.study.forkserver import ForkServer
from metaselect.study.job import Flags, Request, send_output_to
from metaselect.study.study import JobError, Study

# Each rule's first output, and the rules that it follows.
RULES = {
    "fetch": ("datasets/{}/dataset.json", []),
    "measure": ("datasets/{}/measures.json", ["fetch"]),
    "evaluate": ("datasets/{}/runs.json", ["fetch"]),
    "tabulate": ("errors.csv", ["measure", "evaluate"]),
    "select": ("selection.csv", ["tabulate"]),
    "cluster": ("clusters.csv", ["tabulate"]),
    "portfolio": ("portfolio.csv", ["tabulate"]),
    "provenance": ("provenance.json", ["tabulate"]),
    "report": ("report.html", ["tabulate", "select", "cluster", "portfolio", "provenance"]),
}

FLAGS = argparse.ArgumentParser()
FLAGS.add_argument("-n", dest="dry_run", action="store_true")
FLAGS.add_argument("-R", dest="forced", nargs="+", default=[])
FLAGS.add_argument("--forceall", action="store_true")
_STARTING = threading.Lock()


@cache
def _server():
    started = ForkServer(str(Path(__file__).parents[1]))
    started.call(str, prepare=site.addsitedir)  # From now on it can import this module.
    return started


def run_study(folder, arguments, target, cores, log, before):
    """Return the run's exit status. All that it prints goes to `log`."""
    asked = FLAGS.parse_args(arguments)
    work = partial(_run, folder, dict(os.environ), asked, target, cores, log, before)
    with _STARTING:
        server = _server()
    return server.call(work, _load_libraries, timeout=900)


@cache
def _load_libraries(_):
    from metaselect.algorithms.spec import AlgorithmSpec
    from metaselect.evaluation.warmup import warm_up

    for rule in RULES:
        importlib.import_module(f"metaselect.study.jobs.{rule}")
    plan = mock.Mock(**{"config.groups": ["statlog"]})
    sys.modules["metaselect.study.jobs.measure"].preload(plan)
    warm_up([AlgorithmSpec(name=name).resolve() for name in ("Discrim", "kNN", "Default")])


class Forks:
    """Stands in for a study's own fork server, since this process has the libraries already."""

    def __init__(self, shared):
        self.shared = shared

    def call(self, work, prepare=None, timeout=None):
        if prepare:
            prepare(self.shared)
        ours, theirs = multiprocessing.Pipe()
        fork = multiprocessing.get_context("fork").Process
        process = fork(target=lambda: theirs.send(work(self.shared)))
        process.start()
        theirs.close()
        try:
            return ours.recv()
        except EOFError:
            raise ChildProcessError from None
        finally:
            process.join()


def _run(folder, environment, asked, target, cores, log, before, _):
    os.chdir(folder)
    os.environ.update(environment)
    sys.path[0] = str(folder)
    send_output_to(log)
    try:
        if before:
            before()
        with mock.patch("metaselect.study.study.ForkServer", Forks):
            study = Study(yaml.safe_load(Path("config/config.yaml").read_text()))
        study.require_sources(is_made=lambda _: False)
        return _run_jobs(study, asked, "report" if target == "all" else target, cores)
    except SystemExit as stop:
        print(stop)
    except Exception:
        traceback.print_exc()
    return 1


def _jobs(study, target):
    """Return the jobs that the target needs, in order, each with those that it follows."""
    rules = {target}
    for rule in reversed(RULES):
        rules |= set(RULES[rule][1]) if rule in rules else set()
    jobs = [
        (rule, dataset)
        for rule, (output, _) in RULES.items()
        if rule in rules
        for dataset in (study.plan.datasets if "{}" in output else [None])
    ]
    return {
        (rule, dataset): [(r, d) for r, d in jobs if r in RULES[rule][1] and dataset in (d, None)]
        for rule, dataset in jobs
    }


def _run_jobs(study, asked, target, cores):
    def output(rule, dataset):
        return study.layout.results / RULES[rule][0].format(dataset)

    outdated = {}
    for job, earlier in _jobs(study, target).items():
        is_forced = asked.forceall or {job[0], str(output(*job))} & set(asked.forced)
        if is_forced or outdated.keys() & earlier or not study.is_current(*job):
            outdated[job] = earlier
    if asked.dry_run or not outdated:
        print(list(outdated) or "Nothing to be done")
        return 0

    study.start(Flags(forceall=asked.forceall, forced=asked.forced))
    failed = set()
    for (rule, dataset), earlier in outdated.items():
        if failed.intersection(earlier):
            failed.add((rule, dataset))
            continue
        log = study.layout.logs / f"{rule}-{dataset}.log"
        log.parent.mkdir(exist_ok=True)
        files = study.plan.sources(dataset), [output(*e) for e in earlier], [output(rule, dataset)]
        threads = study.local_threads(dataset, cores) if rule == "evaluate" else 1
        try:
            study.run(Request(rule, rule, dataset, *files, log, threads, attempt=1))
        except JobError as error:
            print(error)
            failed.add((rule, dataset))
    print(study.failures() if failed else study.summary())
    return int(bool(failed))
