"""Define the arguments that name a dataset, for every subcommand that reads one."""

import argparse
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from metaselect.errors import InputError

if TYPE_CHECKING:
    from metaselect.data.dataset import Dataset

# Each flag has the name of the config key that it sets, so one message serves both.
_READING: dict[str, dict[str, Any]] = {
    "missing": {"metavar": "TEXT", "action": "append", "help": "a spelling of no value; repeat"},
    "header": {"action": argparse.BooleanOptionalAction, "help": "whether row one has the names"},
    "skip_rows": {"metavar": "N", "type": int, "help": "lines above the table"},
    "delimiter": {"metavar": "CHAR", "help": "one character, or tab or space"},
    "decimal": {"metavar": "MARK", "help": "the decimal mark: a point or a comma"},
    "date_format": {"metavar": "FORMAT", "help": "such as %%d/%%m/%%Y"},
    "encoding": {"metavar": "NAME", "help": "such as cp1252 (default: detected)"},
    "worksheet": {"metavar": "NAME", "help": "the worksheet that holds the table"},
}


def add_dataset_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="CSV, TSV, ARFF, Parquet, xlsx or .ts")
    add("--target", metavar="COL", help="the column to predict (default: the last)")
    add(
        "--task",
        choices=["classification", "regression"],
        type=str.lower,
        help="default: regression if the target is continuous",
    )
    add("--ignore", metavar="COL", action="append", default=[], help="leave a column out; repeat")
    add(
        "--types",
        metavar="COL=KIND",
        action="append",
        default=[],
        help="read a column as numeric, nominal, date or text; repeat",
    )
    add(
        "--cost",
        nargs=3,
        metavar=("TRUE", "PREDICTED", "COST"),
        action="append",
        default=[],
        help="the cost of one kind of mistake, where the others cost 1; repeat",
    )
    add(
        "--positive",
        metavar="CLASS",
        help="the class of interest (default: 1, true or yes by convention, else the rarer of two)",
    )
    add("--order", metavar="COL", help="rows are tested on models fitted to earlier rows")
    add("--group", metavar="COL", help="rows that share a value here share a fold")
    add("--series", metavar="COL", help="rows that share a value here are one time series")
    add("--time", metavar="COL", help="the column that orders a series")
    add_reading_arguments(parser)


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("for a file that is ambiguous")
    for key, options in _READING.items():
        group.add_argument(f"--{key.replace('_', '-')}", **options)


def reading_options(args: argparse.Namespace) -> dict[str, Any]:
    """Return the reading flags that were given, as keywords for `load_file` and `read_rows`."""
    return {key: getattr(args, key) for key in _READING if getattr(args, key) is not None}


def load_dataset(args: argparse.Namespace, task: str | None = None) -> "Dataset":
    """Read the dataset, and tell the user what reading it decided."""
    from metaselect.data.load import load_file

    costs: dict[str, dict[str, str]] = {}
    for true, predicted, cost in args.cost:
        costs.setdefault(true, {})[predicted] = cost
    dataset = load_file(
        args.file,
        args.target,
        args.ignore,
        types=dict(map(_column_and_kind, args.types)),
        task=args.task or task,
        costs=costs or None,
        positive=args.positive,
        group=args.group,
        order=args.order,
        series=args.series,
        time=args.time,
        **reading_options(args),
    )
    with suppress(BrokenPipeError):  # The work goes on though nobody reads about it.
        for note in dataset.notes:
            print(f"Note: {note}", file=sys.stderr)
    return dataset


def _column_and_kind(argument: str) -> tuple[str, str]:
    column, _, kind = argument.rpartition("=")
    if not column:
        raise InputError(f"--types {argument}: write the column, then its kind, as in zip=nominal.")
    return column, kind
