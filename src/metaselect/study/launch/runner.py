"""One job of the plan, run in this process, with its output in its log."""

import argparse
import importlib
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path

import psutil

from metaselect.errors import InputError
from metaselect.results.store import Store
from metaselect.study.jobs.job import Job
from metaselect.study.launch.client import ERROR_PREFIX, INTERRUPTED
from metaselect.study.plan import JOBS, Plan


def run_job(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("receipt", type=Path)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--attempt", type=int, default=1)
    parser.add_argument("--owner", type=int, help="stop when this process ends")
    args = parser.parse_args(arguments)
    use_one_thread()
    if args.owner:
        end_when(partial(wait_for_exit, args.owner))

    store, rule, name = Store(args.receipt.parents[3]), args.receipt.parent.name, args.receipt.stem
    terminal = os.dup(sys.stderr.fileno())

    def say(line: str) -> None:
        os.write(terminal, f"{line}\n".encode())

    try:
        _send_output_to(store.log(rule, name))
        print(f"Cores: {args.threads}", flush=True)
        plan = Plan.model_validate_json(store.plan.read_bytes())
        job = Job(plan, rule, name, args.threads, args.attempt <= plan.retries, say)
        importlib.import_module(f"{JOBS}.{rule}").run(job)
    except KeyboardInterrupt:
        return INTERRUPTED
    except (InputError, OSError) as error:
        message = f"{ERROR_PREFIX}{' '.join(str(error).splitlines())}"
    except Exception as error:
        traceback.print_exc()
        message = f"{ERROR_PREFIX}{rule} met a bug, {error!r}. Details: {store.log(rule, name)}"
    else:
        return 0
    say(message)
    sys.stdout.flush()
    os.write(sys.stderr.fileno(), f"{message}\n".encode())
    return 1


def use_one_thread() -> None:
    """Call before NumPy loads. Work is spread over processes, which keeps results exact."""
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")


def end_when(wait: Callable[[], object]) -> None:
    """End this process when `wait` returns. Snakemake cannot stop its jobs if it is killed."""

    def watch() -> None:
        try:
            wait()
        finally:
            os._exit(INTERRUPTED)

    threading.Thread(target=watch, daemon=True).start()


def wait_for_exit(pid: int) -> None:
    process = psutil.Process(pid)
    while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
        time.sleep(0.1)


def _send_output_to(log: Path) -> None:
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("wb") as file:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())
