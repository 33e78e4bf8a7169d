"""Write each row's class and scores, or its number and interval, as CSV."""

import argparse
import sys

from metaselect.cli.saved_model import add_model_arguments, open_model, read_with_progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_arguments(parser, "rows with the training columns, in any order")
    add = parser.add_argument
    add("--keep", metavar="COL", action="append", default=[], help="copy a column; repeat")
    add("--reasons", metavar="N", type=int, default=0, help="name N attributes behind each score")


def run(args: argparse.Namespace) -> None:
    import pandas as pd

    from metaselect.models.answers import answer, columns_shown
    from metaselect.tables import to_csv

    model = open_model(args)
    labels, shown = pd.Categorical(model.classes), columns_shown(model, args.keep, args.reasons)
    for number, rows in enumerate(read_with_progress(args, model, keep=shown)):
        sys.stdout.write(
            to_csv(answer(model, rows, labels, args.keep, args.reasons, args.coverage), not number)
        )
    sys.stdout.flush()
    for note in rows.notes:
        print(f"Note: {note}", file=sys.stderr)
