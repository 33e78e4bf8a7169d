"""Rank the algorithms for one dataset, and on request measure them and save a blend of the best."""

import argparse
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from metaselect.api.options import ADVICE, FILES, OPERATING_POINT
from metaselect.cli.options import add_dataset_arguments, add_flags, keywords_of, print_notes

EXIT_SECONDS = 0.3  # For Python to start and end, which a budget for the command must cover too.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_flags(parser, ADVICE | FILES)
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_flags(parser, OPERATING_POINT, "to set the model's threshold, one of")
    add_dataset_arguments(parser)


def run(args: argparse.Namespace) -> None:
    started = time.monotonic() - EXIT_SECONDS
    # Every fit keeps to one thread. OpenBLAS's idle ones would spin in each forked worker.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from metaselect.api.request import Request

    request = Request(args.file, None, keywords_of(args), started)
    dataset = request.load()
    print_notes(dataset.notes)
    # The files are written first, since whoever reads the output may stop reading.
    with _progress() as progress:
        advice = request.answer(dataset, progress)
    print_notes(advice.notes[len(dataset.notes) :])
    print(advice.to_json() if args.json else advice, flush=True)
    if args.save:
        print(f"Saved the model as {args.save}", file=sys.stderr)
    if args.report:
        print(f"Wrote the report as {args.report}", file=sys.stderr)


@contextmanager
def _progress() -> Iterator[Callable[[str], None]]:
    """Yield a callback that shows on a terminal which algorithm is being tried."""
    if not sys.stderr.isatty():
        yield lambda name: None
        return
    from tqdm import tqdm

    with tqdm(bar_format="{elapsed} {desc}", desc="Measuring the data", leave=False) as line:
        yield lambda name: line.set_description_str(f"Trying {name}")
