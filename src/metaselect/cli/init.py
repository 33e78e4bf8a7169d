"""Make a study folder that uses the installed workflow, so that an upgrade reaches it."""

import argparse
import shlex
from pathlib import Path

from metaselect.study.project import create_study


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the arguments of `metaselect init` to its parser."""
    parser.add_argument("folder", type=Path, metavar="DIR")


def run(args: argparse.Namespace) -> None:
    """Make the study folder, and print how to run it."""
    create_study(args.folder)
    print(f"Made a study in {args.folder}. Edit config/config.yaml there, or run it as it is:")
    print(f"  cd {shlex.quote(str(args.folder))} && snakemake --cores 2")
