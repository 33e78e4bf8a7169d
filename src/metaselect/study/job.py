"""This module runs one job, and defines what its function is given and what it returns."""

import importlib
import json
import os
import sys
import traceback
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from metaselect.base.files import file_checksum, write_text
from metaselect.data.spec import DatasetSpec
from metaselect.errors import InputError
from metaselect.study.layout import Layout, Receipt
from metaselect.study.plan import JOBS, Plan
from metaselect.study.tasks import TaskError

ERROR_PREFIX = "Error: "  # The closing summary finds a job's failure in its log by this.


@dataclass(frozen=True)
class Flags:
    """Flags record what the command line asked for, which a job on a cluster is not told."""

    retries: int = 0
    forceall: bool = False
    forced: Collection[str] = ()  # Rules and files.
    time_ns: int = 0

    def write(self, layout: Layout) -> None:
        """Save the flags in the results folder."""
        write_text(layout.flags, json.dumps([self.retries, self.forceall, sorted(self.forced)]))

    @classmethod
    def read(cls, layout: Layout) -> Self:
        """Return the flags of the present run, or the defaults if none were saved."""
        try:
            retries, forceall, forced = json.loads(layout.flags.read_bytes())
        except (OSError, ValueError):
            return cls()
        # The file system's clock, since stored files are dated by it.
        return cls(retries, forceall, forced, layout.flags.stat().st_mtime_ns)


@dataclass(frozen=True)
class Request:
    """A request describes a job as Snakemake sees it."""

    rule: str
    alias: str  # The rule's name in the user's workflow, where a module may have renamed it.
    dataset: str | None  # The wildcard.
    sources: list[Path]  # The user's files among its inputs.
    inputs: list[Path]  # Other rules' outputs.
    outputs: list[Path]
    log: Path
    threads: int
    attempt: int


@dataclass(frozen=True)
class Job(Request):
    """A job is a request together with the study's plan and the run's flags."""

    plan: Plan
    flags: Flags
    terminal: int  # A file descriptor. All other output goes to the log.

    @property
    def results(self) -> Path:
        """The results folder."""
        return self.plan.layout.results

    @property
    def spec(self) -> DatasetSpec:
        """The config's entry for the job's dataset."""
        return self.plan.datasets[str(self.dataset)]

    @property
    def forced_since_ns(self) -> int:
        """The time before which no stored result counts. It is 0 unless the job is forced."""
        is_named = not {self.alias, *map(str, self.outputs)}.isdisjoint(self.flags.forced)
        return self.flags.time_ns if self.flags.forceall or is_named else 0

    def say(self, line: str) -> None:
        """Print a line on the user's terminal."""
        os.write(self.terminal, f"{line}\n".encode())


@dataclass(frozen=True)
class Products:
    """A job returns this account of what it made, from which its receipt is written."""

    files: Iterable[Path] = ()  # Written by the job. They are deleted before it next runs.
    summary: list[str] = field(default_factory=list)  # For the end of the run.
    stored: Iterable[Path] = ()  # Files of the store that it needs to stay whole.
    helpers: dict[str, str] = field(default_factory=dict)  # Checksums of modules traced in it.
    is_final: bool = True  # Otherwise the next run tries the job again.


def preload(plan: Plan, rule: str) -> None:
    """Import a rule's module, and let it load what all its jobs need."""
    module = importlib.import_module(f"{JOBS}.{rule}")
    if hasattr(module, "preload"):
        module.preload(plan)


def execute(plan: Plan, request: Request) -> str | None:
    """Run a job, with this process's output in its log, and return the cause if it fails."""
    terminal = os.dup(sys.stderr.fileno())
    try:
        send_output_to(request.log)
        _run(Job(**vars(request), plan=plan, flags=Flags.read(plan.layout), terminal=terminal))
    except TaskError as error:
        return str(error)
    except (InputError, OSError) as error:
        name = f"dataset {plan.datasets[request.dataset].name!r}: " if request.dataset else ""
        return name + " ".join(str(error).splitlines())
    except Exception as error:
        traceback.print_exc()
        return f"{request.rule} met a bug, {error!r}. Details: {request.log}"
    return None


def send_output_to(log: Path) -> None:
    """Redirect this process's standard output and standard error to a file."""
    with log.open("wb") as file:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())


def _run(job: Job) -> None:
    layout = job.plan.layout

    def within(path: Path) -> str:
        return path.relative_to(job.results).as_posix()

    def sizes(paths: Iterable[Path]) -> dict[str, int]:
        return {within(path): path.stat().st_size for path in paths}

    # No file of the job's may outlive the config that asked for it.
    if earlier := layout.read_receipt(job.rule, job.dataset):
        for name in earlier.files:
            (job.results / name).unlink(missing_ok=True)
    layout.receipt(job.rule, job.dataset).unlink(missing_ok=True)

    sources = {str(path): file_checksum(path) for path in job.sources}
    inputs = {within(path): file_checksum(path) for path in job.inputs}
    products = importlib.import_module(f"{JOBS}.{job.rule}").run(job)
    job.plan.refuse_edited_sources()
    receipt = Receipt(
        key=job.plan.key(job.rule, job.dataset) if products.is_final else None,
        sources=sources,
        helpers=products.helpers,
        inputs=inputs,
        files=sizes([*(path for path in job.outputs if not path.is_dir()), *products.files]),
        stored=sizes(products.stored),
        summary=products.summary,
    )
    layout.write_receipt(job.rule, job.dataset, receipt)
