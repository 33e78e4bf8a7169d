"""Turn the options into flags, and the flags that were given into keywords."""

import argparse
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from metaselect.api.options import DATASET, OPTIONS, READING, Option, among
from metaselect.errors import InputError

if TYPE_CHECKING:
    from metaselect.data.dataset import Dataset


def add_flags(
    parser: argparse.ArgumentParser, options: dict[str, Option], title: str | None = None
) -> None:
    """Add a flag for each option, under a heading of their own if there is a `title`."""
    group = parser.add_argument_group(title) if title else parser
    for name, option in options.items():
        flag = f"--{option.flag or name.replace('_', '-')}"
        group.add_argument(flag, dest=name, default=option.default, **option.settings)


def add_dataset_arguments(parser: argparse.ArgumentParser) -> None:
    formats = "CSV, ARFF, JSON, Parquet, Feather, xlsx, Stata, SAS or .ts"
    parser.add_argument("file", type=Path, metavar="FILE", help=formats)
    add_flags(parser, DATASET)
    add_reading_arguments(parser)


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    add_flags(parser, READING, "for a file that is ambiguous")


def reading_options(args: argparse.Namespace) -> dict[str, Any]:
    """Return the reading flags that were given, as keywords for `read_rows`."""
    return among(vars(args), READING)


def keywords_of(args: argparse.Namespace) -> dict[str, Any]:
    """Return the flags that were given, as the keywords of `metaselect.recommend`."""
    keywords = among(vars(args), OPTIONS)
    if args.types:
        keywords["types"] = dict(map(_column_and_kind, args.types))
    if args.costs:
        keywords["costs"] = {}
        for true, predicted, cost in args.costs:
            keywords["costs"].setdefault(true, {})[predicted] = cost
    return keywords


def load_dataset(args: argparse.Namespace) -> "Dataset":
    """Read the dataset, and tell the user what reading it decided."""
    from metaselect.data.load import load_file

    dataset = load_file(args.file, **among(keywords_of(args), DATASET | READING))
    print_notes(dataset.notes)
    return dataset


def print_notes(notes: Iterable[str]) -> None:
    """Print each note on standard error."""
    with suppress(BrokenPipeError):  # The work goes on though nobody reads about it.
        for note in notes:
            print(f"Note: {note}", file=sys.stderr)


def _column_and_kind(argument: str) -> tuple[str, str]:
    column, _, kind = argument.rpartition("=")
    if not column:
        raise InputError(f"--types {argument}: write the column, then its kind, as in zip=nominal.")
    return column, kind
