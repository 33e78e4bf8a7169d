"""Run the chosen subcommand, and report a user's mistake in one line."""

import argparse
import atexit
import gc
import sys
from collections.abc import Sequence

from metaselect.base.files import NO_ROOM
from metaselect.cli import describe, init, predict, recommend, score
from metaselect.cli.output import discard_output, named_output, warnings_as_notes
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
        prog="metaselect", description="Which model should I use on this data?"
    )
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, (module, purpose) in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    args = parser.parse_args(argv)
    try:
        with named_output(), warnings_as_notes():
            args.run(args)
    except BrokenPipeError:  # As after `| head`.
        discard_output(sys.stdout)
    except (InputError, OSError) as error:
        print(f"metaselect: {_message(error)}", file=sys.stderr)
        return 1
    except MemoryError:
        print("metaselect: out of memory. Free some, or use fewer rows or jobs.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _message(error: Exception) -> str:
    if isinstance(error, OSError) and error.errno in NO_ROOM and error.filename:
        return f"{error.filename} cannot be written: {error.strerror}."
    return str(error)
