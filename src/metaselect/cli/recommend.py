"""Rank the algorithms for one dataset, and on request measure them and save a blend of the best."""

import argparse
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path

from metaselect.cli.options import add_dataset_arguments, load_dataset, reading_options
from metaselect.targets.losses import LOSSES

EXIT_SECONDS = 0.3  # For Python to start and end, which a budget for the command must cover too.
REPORT_SECONDS = 1.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--verify", action="store_true", help="cross-validate and blend the promising candidates")
    add("--budget", type=float, metavar="SECONDS", help="verify, for at most this long")
    add(
        "--metric",
        metavar="M",
        type=str.lower,
        help=f"{', '.join(LOSSES)} (default: log_loss, or for numbers rmse)",
    )
    add("--save", type=Path, metavar="MODEL", help="store the model")
    add("--report", type=Path, metavar="FILE.html", help="write a page about the data and model")
    add("--single", action="store_true", help="keep the best algorithm alone, not a blend")
    add("--algorithms", metavar="A,B", help="consider only these")
    add(
        "--split",
        choices=["auto", "detect", "random", "order"],
        default="auto",
        help="random: plain folds; order: the rows are in time order as they stand",
    )
    add("--test", type=Path, metavar="FILE", help="judge the model on these rows, and no more")
    add("--study", type=Path, metavar="RESULTS", help="learn from your own study's results folder")
    add("--json", action="store_true", help="print JSON")
    add("--memory", type=int, metavar="MB", help="a cap (default: half of the machine's)")
    add("--jobs", type=int, dest="n_jobs", metavar="N", help="default: one per core, up to 8")
    add("--seed", type=int, default=0, metavar="N")
    add_dataset_arguments(parser)


def run(args: argparse.Namespace) -> None:
    started = time.monotonic() - EXIT_SECONDS
    from metaselect.advice.options import Options
    from metaselect.advice.recommendation import advise
    from metaselect.advice.text import as_text
    from metaselect.race.budget import Clock

    given = {field.name: vars(args)[field.name] for field in fields(Options) if field.name in args}
    given |= {"verify": args.verify or bool(args.test), "needs_model": bool(args.save or args.test)}
    options = Options(**given)
    clock = Clock(args.budget, started)
    if args.save:
        from metaselect.models.file import check_destination, save_model

        check_destination(args.save)
    if args.report:
        _check_report(args)
    dataset = load_dataset(args, options.implied_task)
    test = None
    if args.test:  # Read now, so that a fault in it is found before the work.
        from metaselect.data.new_rows.reading import read_rows

        test = read_rows(args.test, dataset.schema, labelled=True, **reading_options(args))
    if args.study:  # Its own estimators live beside its results.
        sys.path += [str(Path.cwd()), str(args.study.resolve().parent)]
    with clock.reserving(REPORT_SECONDS if args.report else 0), _progress() as progress:
        advice = advise(dataset, options, clock, None, progress, test)
    # Files come first, since whoever reads the output may stop reading.
    if args.save and advice.model:
        save_model(advice.model, args.save)
    if args.report:
        from metaselect.report.advice.page import write_page

        assert advice.evidence
        write_page(advice, dataset, advice.evidence, args.file.name, args.seed, args.report)
    for note in advice.notes[len(dataset.notes) :]:
        print(f"Note: {note}", file=sys.stderr)
    print(advice.to_json() if args.json else as_text(advice), flush=True)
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


def _check_report(args: argparse.Namespace) -> None:
    """Refuse a path that cannot be written, or where the page would replace data or a model."""
    from metaselect.base.files import check_writable
    from metaselect.errors import InputError

    if args.report.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--report {args.report}: give a file name that ends in .html.")
    if args.report.resolve() in {
        path.resolve() for path in (args.file, args.save, args.test) if path
    }:
        raise InputError(f"--report {args.report} would replace the data or the model.")
    check_writable(args.report)
