"""Write a class and a score per class for each row of a file, as CSV."""

import argparse
import sys
from pathlib import Path

from metaselect.cli.options import add_reading_arguments, reading_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="a file from `recommend --save`")
    add("file", type=Path, metavar="FILE", help="rows with the training columns, in any order")
    add("--trust", metavar="TYPE", action="append", default=[], help="allow a type of your own")
    add_reading_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from metaselect.models.file import load_model
    from metaselect.tables import to_csv

    if args.trust:
        sys.path.append(str(Path.cwd()))
    model = load_model(args.model, args.trust)
    sys.stdout.write(to_csv(model.predict(args.file, **reading_options(args))))
