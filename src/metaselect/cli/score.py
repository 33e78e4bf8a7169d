"""Judge a saved model on labelled rows, beside what was expected of it in training."""

import argparse
import sys
from typing import TYPE_CHECKING, Any

from metaselect.cli.saved_model import add_model_arguments, open_model, read_with_progress

if TYPE_CHECKING:
    import pandas as pd

    from metaselect.models.assessment import Assessment, Estimates

SHOWN_SHIFTS = 5
SHOWN_CLASSES = 30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_arguments(parser, "rows with the training columns and the target")
    parser.add_argument("--target", metavar="COL", help="the target column (default: as trained)")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> None:
    from metaselect.models.assessment import assess

    model = open_model(args)
    chunks = read_with_progress(args, model, labelled=True, target=args.target)
    assessment = assess(model, chunks, args.coverage)
    for note in assessment.notes:
        print(f"Note: {note}", file=sys.stderr)
    has_costs = model.target.costs is not None
    print(assessment.to_json() if args.json else _as_text(assessment, has_costs))


def _as_text(assessment: "Assessment", has_costs: bool) -> str:
    import pandas as pd

    from metaselect.data.table import listed
    from metaselect.targets.losses import loss_shown, quantity

    measured, expected = assessment.measured, assessment.expected
    alternative = assessment.alternative
    shown = {f"on these {assessment.rows:,} rows": [_interval(measured, m) for m in measured]}
    if expected:
        shown["expected in training"] = [_interval(expected, name) for name in measured]
        if alternative:
            shown["alternative"] = [_interval(alternative["expected"], name) for name in measured]
        shown[""] = [assessment.verdicts[name] or "" for name in measured]
    labels = ["mean cost" if has_costs and m == "error" else loss_shown(m).label for m in measured]
    lines = [pd.DataFrame(shown, labels).to_string(), "Intervals are 95%."]
    if assessment.positive is not None:
        lines.append(
            f"The positive class, for F1 and average precision, is {assessment.positive!r}."
        )
    if assessment.threshold is not None:
        lines.append(f"A row is given that class from a score of {assessment.threshold:.3g}.")
    if alternative:
        lines.append(f"The alternative is for another case. {alternative['when']}")
        lines.append("A result is called worse or better only if it is so beside both.")
    if (confusion := assessment.confusion) is not None:
        lines += ["", *_mistakes(confusion)]
    if assessment.interval_width is not None:
        covered = (
            f"The {100 * (assessment.nominal_coverage or 0):g}% prediction intervals cover "
            f"{assessment.coverage:.1%} of these rows, and their mean width is "
            f"{quantity(assessment.interval_width)}."
        )
        lines += ["", covered]
    if assessment.unseen_classes:
        names = listed(assessment.unseen_classes)
        lines += ["", f"Classes that training lacked, whose rows count as mistakes: {names}."]
    if shifted := list(assessment.shifted.items())[:SHOWN_SHIFTS]:
        names = ", ".join(f"{name} ({index:.2f})" for name, index in shifted)
        lines += ["", f"Shifted most since training (population stability index): {names}."]
    return "\n".join(line.rstrip() for line in "\n".join(lines).splitlines())


def _mistakes(confusion: "pd.DataFrame") -> list[str]:
    """Return the confusion matrix, or with many classes the weakest and the commonest mistakes."""
    from metaselect.targets.classes.confusions import MOST_IN_MATRIX, by_class, commonest_confusions

    if len(confusion) <= MOST_IN_MATRIX:
        return [confusion.rename_axis(index="true", columns="predicted").to_string()]
    shown: dict[str, Any] = {"index": False, "na_rep": "-", "float_format": "{:.2f}".format}
    classes, pairs = by_class(confusion), commonest_confusions(confusion)
    lines = ["By class, with the lowest recall first:", classes[:SHOWN_CLASSES].to_string(**shown)]
    if len(classes) > SHOWN_CLASSES:
        lines.append(f"These are {SHOWN_CLASSES} of {len(classes):,}. --json has the whole matrix.")
    if len(pairs):
        lines += ["", "The commonest confusions, with their share of the true class:"]
        lines.append(pairs.to_string(**shown))
    return lines


def _interval(metrics: "Estimates", name: str) -> str:
    from metaselect.targets.losses import loss_shown

    if name not in metrics:
        return ""
    value, low, high = (
        loss_shown(name).text(metrics[name][end]) for end in ("value", "low", "high")
    )
    return f"{value} ({low} to {high})"
