"""Define each option of `recommend` once, as a Python keyword and as a flag of the command.

`metaselect --help` loads this module, so it imports no numerical library.
"""

from argparse import BooleanOptionalAction
from pathlib import Path
from typing import Any

from metaselect.targets.losses import LOSSES


class Option:
    """An option has a default, and the `settings` that `argparse` takes for its flag.

    The flag is spelt like the keyword, unless `flag` gives another name.
    """

    def __init__(
        self,
        metavar: str | tuple[str, ...] | None,
        help: str,
        default: Any = None,
        flag: str | None = None,
        **settings: Any,
    ) -> None:
        self.default, self.flag = default, flag
        self.settings: dict[str, Any] = settings | {"help": help}
        if metavar:
            self.settings["metavar"] = metavar


# These are the fields of `advice.options.Options`.
ADVICE = {
    "verify": Option(
        None, "cross-validate and blend the promising candidates", False, action="store_true"
    ),
    "budget": Option("SECONDS", "verify, for at most this long", type=float),
    "metric": Option(
        "M", f"{', '.join(LOSSES)} or module.function (default: log_loss, or for numbers rmse)"
    ),
    "single": Option(
        None, "keep the best algorithm alone, not a blend", False, action="store_true"
    ),
    "algorithms": Option("A,B", "consider only these"),
    "split": Option(
        None,
        "random: plain folds; order: the rows are in time order as they stand",
        "auto",
        choices=["auto", "detect", "random", "order"],
    ),
    "study": Option("RESULTS", "learn from your own study's results folder", type=Path),
    "memory": Option("MB", "a cap (default: half of the machine's)", type=int),
    "n_jobs": Option("N", "default: one per core, up to 8", flag="jobs", type=int),
    "seed": Option("N", "for samples, folds and fits (default: 0)", 0, type=int),
}
OPERATING_POINT = {
    "precision": Option("P", "this share of the flagged rows should be right", type=float),
    "recall": Option("R", "this share of the positive rows should be flagged", type=float),
    "top": Option("SHARE", "flag this share of the rows", type=float),
    "threshold": Option("T", "flag a row whose positive class scores at least this", type=float),
}
FILES = {
    "test": Option("FILE", "judge the model on these rows, and no more", type=Path),
    "save": Option("MODEL", "store the model", type=Path),
    "report": Option("FILE.html", "write a page about the data and model", type=Path),
}
# The rest have the names of the dataset keys that they set, so one message serves all three.
DATASET = {
    "target": Option("COL", "the column to predict (default: the last)"),
    "task": Option(
        None,
        "default: regression if the target is continuous",
        choices=["classification", "regression"],
        type=str.lower,
    ),
    "ignore": Option("COL", "leave a column out; repeat", action="append"),
    "types": Option(
        "COL=KIND", "read a column as numeric, nominal, date or text; repeat", action="append"
    ),
    "costs": Option(
        ("TRUE", "PREDICTED", "COST"),
        "the cost of one kind of mistake, where the others cost 1; repeat",
        flag="cost",
        nargs=3,
        action="append",
    ),
    "positive": Option(
        "CLASS",
        "the class of interest (default: 1, true or yes by convention, else the rarer of two)",
    ),
    "weight": Option("COL", "how much each row counts, in fitting and in every score"),
    "order": Option("COL", "rows are tested on models fitted to earlier rows"),
    "group": Option("COL", "rows that share a value here share a fold"),
    "series": Option("COL", "rows that share a value here are one time series"),
    "time": Option("COL", "the column that orders a series"),
}
READING = {
    "missing": Option("TEXT", "a spelling of no value; repeat", action="append"),
    "header": Option(None, "whether row one has the names", action=BooleanOptionalAction),
    "skip_rows": Option("N", "lines above the table", type=int),
    "delimiter": Option("CHAR", "one character, or tab or space"),
    "decimal": Option("MARK", "the decimal mark: a point or a comma"),
    "date_format": Option("FORMAT", "such as %%d/%%m/%%Y"),
    "encoding": Option("NAME", "such as cp1252 (default: detected)"),
    "worksheet": Option("NAME", "the worksheet that holds the table"),
}

OPTIONS = ADVICE | OPERATING_POINT | FILES | DATASET | READING
# Python also takes scikit-learn's names, and those of the flags.
ALIASES = {"groups": "group", "sample_weight": "weight"} | {
    option.flag: name for name, option in OPTIONS.items() if option.flag
}


def among(keywords: dict[str, Any], options: dict[str, Option]) -> dict[str, Any]:
    """Return the keywords that belong to these options and have a value."""
    return {name: keywords[name] for name in options if keywords.get(name) is not None}
