"""A study as the Snakefile sees it: the files of each rule, and what happens around a run."""

import contextlib
import math
import shutil
import subprocess
import sys
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from filelock import FileLock, Timeout

from metaselect.base.files import write_text
from metaselect.errors import InputError
from metaselect.study import preflight
from metaselect.study.config import read_config
from metaselect.study.launch.client import ERROR_PREFIX, start_server
from metaselect.study.plan import make_plan
from metaselect.study.resources import Demand

NEEDS = {
    "evaluate": [],
    "tabulate": ["evaluate"],
    "select": ["tabulate"],
    "cluster": ["tabulate"],
    "report": ["tabulate", "select", "cluster"],
}


class Study:
    def __init__(self, config: dict[str, Any]) -> None:
        with _stopping_on_mistakes("Config error: "):
            self.plan = make_plan(read_config(config))
            self.store = self.plan.store
            self.unfinished = self._withdraw_false_receipts()

    def receipt(self, rule: str) -> str:
        return str(self.store.receipt(rule, self.plan.stages.get(rule, "{job}")))

    def inputs(self, rule: str) -> list[str]:
        return [str(receipt) for earlier in NEEDS[rule] for receipt in self.plan.receipts(earlier)]

    def log(self, rule: str) -> str:
        return str(self.store.log(rule, self.plan.stages.get(rule, "{job}")))

    def outputs(self, *names: str) -> list[str]:
        return [str(self.store.results / name) for name in names]

    def tables(self) -> list[str]:
        statlog = () if self.plan.config.imported_table else ("meta.csv", "meta.data")
        return self.outputs("errors.csv", "metafeatures.csv", "datasets.csv", *statlog)

    @cached_property
    def demands(self) -> dict[str, Demand]:
        config = self.plan.config
        return {
            job: Demand.of(spec, config.protocol_of(spec), len(config.algorithms))
            for job, spec in zip(self.plan.datasets, config.datasets, strict=True)
        }

    def local_threads(self, job: str, cores: int) -> int:
        """The job's share of the cores, so that one large dataset does not leave them idle."""
        return min(math.ceil(cores * self.demands[job].seconds / self._work_left), cores)

    @cached_property
    def _work_left(self) -> float:
        left = [job for rule, job in self.unfinished if rule == "evaluate"]
        return sum(self.demands[job].seconds for job in left or self.demands)

    def begin(self, recompute: bool, retries: int, is_local: bool) -> None:
        """Claim the results folder, and leave the plan there for the jobs."""
        with _stopping_on_mistakes(ERROR_PREFIX):
            self._lock()
            for leftover in self.store.results.rglob(".partial-*"):
                leftover.unlink(missing_ok=True)
            plan = self.plan.model_copy(update={"retries": retries})
            write_text(self.store.plan, plan.model_dump_json())
            self._build_estimators()
            if recompute:
                for folder in (self.store.runs, self.store.measures):
                    shutil.rmtree(folder, ignore_errors=True)
            if is_local and (recompute or any(rule == "evaluate" for rule, _ in self.unfinished)):
                print("Loading the algorithms, which compile on first use.", file=sys.stderr)
                start_server(self.store.plan)

    def summary(self) -> str:
        """What the finished stages have to say."""
        receipts = [r for rule in self.plan.stages for r in self.plan.receipts(rule) if r.exists()]
        lines = [line for receipt in receipts for line in self.store.read_receipt(receipt)["said"]]
        if self.plan.receipts("report")[0].exists():
            lines.append(f"Report: {self.store.results / 'report.html'}")
        return "\n".join(["", *lines, ""])

    def failures(self) -> str:
        """The causes again, since Snakemake's own messages will have buried them."""
        logs = [self.store.log(rule, job) for rule, job in sorted(self.unfinished)]
        lines = [
            line
            for log in logs
            if log.exists()
            for line in log.read_text("utf-8", "replace").splitlines()[-1:]
            if line.startswith(ERROR_PREFIX)
        ]
        advice = (
            f"The study did not finish, so the tables and report in {self.store.results} are not "
            "up to date. Finished work is kept: fix the cause and run the same command again."
        )
        return "\n".join(["", *lines, advice])

    def _withdraw_false_receipts(self) -> set[tuple[str, str]]:
        """The rule and name of each job left to do. Snakemake goes by the receipts alone."""
        left: set[tuple[str, str]] = set()
        for rule, needs in NEEDS.items():
            waits = any(earlier in needs for earlier, _ in left)
            for receipt in self.plan.receipts(rule):
                if waits or not self.store.is_true(receipt):
                    receipt.unlink(missing_ok=True)
                    left.add((rule, receipt.stem))
        return left

    def _lock(self) -> None:
        # Unlike Snakemake's lock, this one ends with its process, even after SIGKILL.
        self.store.root.mkdir(parents=True, exist_ok=True)
        self._held = FileLock(self.store.root / "lock")
        try:
            self._held.acquire(blocking=False)
        except Timeout:
            raise InputError(
                f"another run is writing to {self.store.results}. Wait for it to end, "
                "or give this study its own `results` folder."
            ) from None

    def _build_estimators(self) -> None:
        if preflight.checks(self.plan.config):
            command = [sys.executable, "-m", preflight.__name__, str(self.store.plan)]
            # An estimator that crashes or hangs here is no config mistake, and will get its row.
            with contextlib.suppress(subprocess.TimeoutExpired):
                done = subprocess.run(command, capture_output=True, text=True, timeout=60)
                if done.returncode == preflight.MISTAKE:
                    sys.exit(f"Config error: {done.stdout.splitlines()[-1]}")


@contextlib.contextmanager
def _stopping_on_mistakes(prefix: str) -> Iterator[None]:
    """Snakemake would wrap an exception in a traceback of the Snakefile."""
    try:
        yield
    except (InputError, OSError) as error:
        sys.exit("\n".join(prefix + line for line in str(error).splitlines()))
