"""Write each row's class and scores, or its number and interval, as CSV."""

import argparse
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from metaselect.cli.saved_model import add_model_arguments, open_model, read_with_progress

if TYPE_CHECKING:
    from metaselect.data.new_rows.reading import NewRows


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_arguments(parser, "rows with the training columns, in any order")
    add = parser.add_argument
    add("--keep", metavar="COL", action="append", default=[], help="copy a column; repeat")
    add("--reasons", metavar="N", type=int, default=0, help="name N attributes behind each score")


def run(args: argparse.Namespace) -> None:
    import pandas as pd

    from metaselect.cli.chunks import map_chunks
    from metaselect.models.answers import answer, columns_shown
    from metaselect.tables import to_csv

    model = open_model(args)
    labels, shown = pd.Categorical(model.classes), columns_shown(model, args.keep, args.reasons)
    notes: list[str] = []

    def chunks() -> Iterator[tuple[int, "NewRows"]]:
        for number, rows in enumerate(read_with_progress(args, model, keep=shown)):
            notes[:] = rows.notes  # They cover the earlier chunks too.
            yield number, rows

    def as_text(chunk: tuple[int, "NewRows"]) -> str:
        number, rows = chunk
        answers = answer(model, rows, labels, args.keep, args.reasons, args.coverage)
        return to_csv(answers, header=not number)

    for text in map_chunks(as_text, chunks()):
        sys.stdout.write(text)
    sys.stdout.flush()
    for note in notes:
        print(f"Note: {note}", file=sys.stderr)
