"""Rank the algorithms for one dataset, and on request measure the best and save the winner."""

import argparse
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING

from metaselect.cli.options import add_dataset_arguments, load_dataset

if TYPE_CHECKING:
    from metaselect.advice.recommendation import Advice

EXIT_SECONDS = 0.8  # For Python to start and end, which a budget for the command must cover too.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--study", type=Path, metavar="RESULTS", help="learn from your own study's results folder")
    add("--verify", action="store_true", help="cross-validate the promising candidates")
    add("--budget", type=float, metavar="SECONDS", help="verify, for at most this long")
    add("--save", type=Path, metavar="MODEL", help="fit the winner on all rows and store it")
    add("--json", action="store_true", help="print JSON")
    add("--jobs", type=int, metavar="N", help="processes (default: one per core, up to 8)")
    add("--seed", type=int, default=0, metavar="N")
    add_dataset_arguments(parser)


def run(args: argparse.Namespace) -> None:
    started = time.monotonic() - EXIT_SECONDS
    from metaselect.advice.evidence import read_evidence
    from metaselect.advice.recommendation import advise

    if args.save:
        from metaselect.models.file import check_destination

        check_destination(args.save)
    evidence, dataset = read_evidence(args.study), load_dataset(args)
    if args.study:  # Its own estimators live beside its results.
        sys.path += [str(Path.cwd()), str(args.study.resolve().parent)]
    advice = advise(
        dataset,
        evidence,
        verify=args.verify,
        budget=args.budget,
        n_jobs=args.jobs,
        seed=args.seed,
        started=started,
    )
    print(advice.to_json() if args.json else _as_text(advice), flush=True)
    if args.save:
        from metaselect.models.file import save_model
        from metaselect.models.model import Model

        algorithm = evidence.algorithms[advice.chosen]
        save_model(Model.train(algorithm, dataset, evidence.imputation, args.seed), args.save)
        print(f"Saved {advice.chosen}, fitted on all rows, as {args.save}", file=sys.stderr)


def _as_text(advice: "Advice") -> str:
    import pandas as pd

    rows = advice.ranking
    shown = {"": range(1, len(rows) + 1), "algorithm": rows["algorithm"]}
    if advice.verified:
        measured = rows["error"].notna()
        interval = [f"{r.error_low:.3f} to {r.error_high:.3f}" for r in rows.itertuples()]
        shown |= {
            "estimate": rows["estimate"].map("{:.3f}".format).where(measured, ""),
            "measured error": rows["error"].map("{:.3f}".format).where(measured, ""),
            "95% interval": pd.Series(interval).where(measured, ""),
            "folds": rows["folds"],
        }
    shown |= {
        "expected Norm_error": rows["expected_norm_error"].map("{:.1f}".format),
        "applicable": rows["chance_applicable"].map("{:.0%}".format),
        "fit time": rows["expected_seconds"].map(
            lambda s: f"{s:.2g} s" if s < 10 else f"{s:.0f} s"
        ),
    }
    lines = [pd.DataFrame(shown).to_string(index=False), ""]
    if advice.similar:
        lines.append(f"Most similar known datasets: {', '.join(advice.similar)}")
    lines += [f"Warning: {warning}" for warning in advice.warnings]
    best = rows.iloc[0]
    if advice.verified:
        lines.append(
            f"Winner: {advice.chosen}, with a measured error of {best.error:.3f} "
            f"({best.error_low:.3f} to {best.error_high:.3f})."
        )
    else:
        hint = "" if "error" in rows else " Add --verify to measure the candidates on your data."
        lines.append(f"Recommended: {advice.chosen}.{hint}")
    return "\n".join(lines)
