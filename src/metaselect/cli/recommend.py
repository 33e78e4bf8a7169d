"""Rank the algorithms for one dataset, and on request measure them and save a blend of the best."""

import argparse
import sys
import time
from pathlib import Path

from metaselect.cli.options import add_dataset_arguments, load_dataset
from metaselect.evaluation.losses import LOSSES

EXIT_SECONDS = 0.3  # For Python to start and end, which a budget for the command must cover too.
REPORT_SECONDS = 1.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--verify", action="store_true", help="cross-validate and blend the promising candidates")
    add("--budget", type=float, metavar="SECONDS", help="verify, for at most this long")
    add("--metric", metavar="M", type=str.lower, help=f"{', '.join(LOSSES)} (the default)")
    add("--save", type=Path, metavar="MODEL", help="store the model")
    add("--report", type=Path, metavar="FILE.html", help="write a page about the data and model")
    add("--single", action="store_true", help="keep the best algorithm alone, not a blend")
    add("--algorithms", metavar="A,B", help="consider only these")
    add(
        "--split", choices=["auto", "random"], default="auto", help="random: plain stratified folds"
    )
    add("--study", type=Path, metavar="RESULTS", help="learn from your own study's results folder")
    add("--json", action="store_true", help="print JSON")
    add(
        "--memory",
        type=int,
        metavar="MB",
        help="for all processes (default: half of the machine's)",
    )
    add("--jobs", type=int, metavar="N", help="processes (default: one per core, up to 8)")
    add("--seed", type=int, default=0, metavar="N")
    add_dataset_arguments(parser)


def run(args: argparse.Namespace) -> None:
    started = time.monotonic() - EXIT_SECONDS
    from metaselect.advice.budget import Clock
    from metaselect.advice.evidence import read_evidence
    from metaselect.advice.options import Options
    from metaselect.advice.recommendation import advise
    from metaselect.cli.advice_text import as_text

    shared = (
        "study",
        "verify",
        "budget",
        "metric",
        "split",
        "single",
        "algorithms",
        "memory",
        "seed",
    )
    given = {name: getattr(args, name) for name in shared}
    options = Options(**given, n_jobs=args.jobs, needs_model=bool(args.save))
    clock = Clock(args.budget, started)
    if args.save:
        from metaselect.models.file import check_destination, save_model

        check_destination(args.save)
    if args.report:
        _check_report(args)
    dataset = load_dataset(args)
    if args.study:  # Its own estimators live beside its results.
        sys.path += [str(Path.cwd()), str(args.study.resolve().parent)]
    evidence = read_evidence(options.study, options.loss_for(dataset))
    with clock.reserving(REPORT_SECONDS if args.report else 0):
        advice = advise(dataset, options, clock, evidence)
    # Files come first, since whoever reads the output may stop reading.
    if args.save and advice.model:
        save_model(advice.model, args.save)
    if args.report:
        from metaselect.report.advice.page import write_page

        write_page(advice, dataset, evidence, args.file.name, args.seed, args.report)
    for note in advice.notes[len(dataset.notes) :]:
        print(f"Note: {note}", file=sys.stderr)
    print(advice.to_json() if args.json else as_text(advice), flush=True)
    if args.save:
        print(f"Saved the model as {args.save}", file=sys.stderr)
    if args.report:
        print(f"Wrote the report as {args.report}", file=sys.stderr)


def _check_report(args: argparse.Namespace) -> None:
    """Refuse a path that cannot be written, or where the page would replace data or a model."""
    from metaselect.base.files import check_writable
    from metaselect.errors import InputError

    if args.report.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--report {args.report}: give a file name that ends in .html.")
    if args.report.resolve() in {path.resolve() for path in (args.file, args.save) if path}:
        raise InputError(f"--report {args.report} would replace the data or the model.")
    check_writable(args.report)
