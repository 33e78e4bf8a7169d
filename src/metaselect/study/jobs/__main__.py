"""Runs one job of the plan. Rules call this, since a `script:` would import Snakemake again."""

import argparse
import importlib
import os
import sys
import threading
import time
import traceback
from pathlib import Path

import psutil

from metaselect.errors import InputError
from metaselect.study.jobs.job import Job
from metaselect.study.plan import Plan
from metaselect.study.store import Store

INTERRUPTED = 130


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("receipt", type=Path)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--attempt", type=int, default=1)
    parser.add_argument("--owner", type=int, help="stop when this process ends")
    args = parser.parse_args()
    # Set before NumPy loads. Work is spread over processes, which keeps results exact.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    if args.owner:
        threading.Thread(target=_end_with, args=(args.owner,), daemon=True).start()

    store, rule, name = Store(args.receipt.parents[3]), args.receipt.parent.name, args.receipt.stem
    terminal = os.dup(sys.stderr.fileno())

    def say(line: str) -> None:
        os.write(terminal, f"{line}\n".encode())

    try:
        _send_output_to(store.log(rule, name))
        plan = Plan.model_validate_json(store.plan.read_bytes())
        job = Job(plan, rule, name, args.threads, args.attempt <= plan.retries, say)
        importlib.import_module(f"{__package__}.{rule}").run(job)
    except KeyboardInterrupt:
        return INTERRUPTED
    except (InputError, OSError) as error:
        message = f"Error: {' '.join(str(error).splitlines())}"
    except Exception as error:
        traceback.print_exc()
        message = f"Error: {rule} met a bug, {error!r}. Details: {store.log(rule, name)}"
    else:
        return 0
    say(message)
    sys.stdout.flush()
    os.write(sys.stderr.fileno(), f"{message}\n".encode())
    return 1


def _send_output_to(log: Path) -> None:
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("wb") as file:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())


def _end_with(pid: int) -> None:
    """Snakemake cannot stop its jobs when it is itself killed."""
    try:
        owner = psutil.Process(pid)
        while owner.is_running() and owner.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.1)
    finally:
        os._exit(INTERRUPTED)


if __name__ == "__main__":
    sys.exit(main())
