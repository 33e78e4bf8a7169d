"""Open a saved model and read new rows in chunks, for `predict` and `score`."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from metaselect.cli.options import add_reading_arguments, reading_options

if TYPE_CHECKING:
    from metaselect.data.new_rows.reading import NewRows
    from metaselect.models.model import Model


def add_model_arguments(parser: argparse.ArgumentParser, rows: str) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="a file from `recommend --save`")
    add("file", type=Path, metavar="FILE", help=rows)
    add("--trust", metavar="TYPE", action="append", default=[], help="allow a type of your own")
    parser.add_argument(
        "--coverage", type=float, metavar="SHARE", help="of a number's interval (default: 0.9)"
    )
    add("--threshold", type=float, metavar="T", help="flag a row whose positive class scores this")
    add_reading_arguments(parser)


def open_model(args: argparse.Namespace) -> "Model":
    from metaselect.models.file import load_model

    if args.trust:
        sys.path.append(str(Path.cwd()))
    model = load_model(args.model, args.trust)
    return model if args.threshold is None else model.with_threshold(args.threshold)


def read_with_progress(
    args: argparse.Namespace, model: "Model", **keys: Any
) -> Iterator["NewRows"]:
    """Yield the file's chunks, with a progress bar on a terminal after the first second."""
    from tqdm import tqdm

    from metaselect.data.new_rows.reading import read_chunks

    layout = "{percentage:3.0f}% {bar} {remaining} left"
    with tqdm(total=1, bar_format=layout, delay=1, leave=False, disable=None) as bar:
        for rows in read_chunks(args.file, model.schema, **keys, **reading_options(args)):
            yield rows
            bar.update(rows.progress - bar.n)
