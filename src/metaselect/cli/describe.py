"""Print the meta-features of one dataset."""

import argparse
import json
import sys
from typing import TYPE_CHECKING

from metaselect.cli.options import add_dataset_arguments, load_dataset
from metaselect.metafeatures.groups import GROUPS, choose_groups

if TYPE_CHECKING:
    from metaselect.metafeatures.extract import GroupResult


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_dataset_arguments(parser)
    parser.add_argument("--groups", metavar="G,...", help=f"{', '.join(GROUPS)} (default: all)")
    parser.add_argument("--seed", type=int, default=0, help="for samples and folds (default: 0)")
    parser.add_argument(
        "--json", action="store_true", help="one flat object; times and reasons go to stderr"
    )


def run(args: argparse.Namespace) -> None:
    groups = choose_groups(args.groups)
    from metaselect.metafeatures.api import describe_dataset

    description = describe_dataset(load_dataset(args), groups, args.seed)
    sections = []
    for group, result in description.groups.items():
        shown = list(result.reasons if args.json else result.values)
        sections.append(_section(group, result, shown))
    if args.json:
        print(json.dumps(description, indent=2))
        print("\n".join(sections), file=sys.stderr)
    else:
        print("\n\n".join(sections))


def _section(group: str, result: "GroupResult", names: list[str]) -> str:
    width = max(map(len, names), default=0)
    lines = [f"{group} ({result.seconds:.3f} s)"]
    lines += [f"  {name:<{width}}  {_cell(name, result)}" for name in names]
    lines += [f"  Note: {note}" for note in result.notes]
    return "\n".join(lines)


def _cell(name: str, result: "GroupResult") -> str:
    value = result.values[name]
    if value is None:
        return f"undefined: {result.reasons[name]}"
    return str(value) if isinstance(value, int) else f"{value:.6g}"
