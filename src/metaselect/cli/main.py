"""The entry point: picks the subcommand, and shows a user's mistake as one line."""

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Sequence

from metaselect.cli import describe, init, predict, recommend, score
from metaselect.errors import InputError

COMMANDS = {
    "init": (init, "make a study folder"),
    "describe": (describe, "print a dataset's meta-features"),
    "recommend": (recommend, "rank the algorithms for a dataset"),
    "predict": (predict, "classify new rows with a saved model"),
    "score": (score, "judge a saved model on labelled rows"),
}


def main(argv: Sequence[str] | None = None) -> int:
    # Searching the libraries' objects for cycles, as they load and at exit, takes about 0.8 s.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    parser = argparse.ArgumentParser(
        prog="metaselect", description="Which classifier should I use on this data?"
    )
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, (module, purpose) in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    args = parser.parse_args(argv)
    try:
        args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:  # As after `| head`. Python would complain again when it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        print(f"metaselect: {error}", file=sys.stderr)
        return 1
    except MemoryError:
        print("metaselect: out of memory. Free some, or use fewer rows or jobs.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
