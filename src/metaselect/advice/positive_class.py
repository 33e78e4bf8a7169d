"""What the terminal and the page both say of the positive class: its lift, and its threshold."""

from metaselect.advice.advice import Advice
from metaselect.targets.classes.gains import gains, is_rare, positive_share
from metaselect.targets.classes.target import Classes

HOW_TO_SET = "To flag more rows or fewer, give --top, --recall, --precision or --threshold."


def leads_with_lift(advice: Advice) -> bool:
    """Return whether the positive class is rare, and the scores rank it better than chance."""
    can_rank = (advice.expected or {}).get("auroc", {}).get("low", 0) > 0.5
    return can_rank and advice.outcomes is not None and is_rare(advice.outcomes)


def lift_sentence(advice: Advice) -> str:
    """Say what the top tenth of the scores holds, if the advice leads with that."""
    if advice.outcomes is None or not leads_with_lift(advice):
        return ""
    top = gains(advice.outcomes, [0.1]).iloc[0]
    return (
        f"The top tenth of the scores holds {top['recall']:.0%} of the cases of "
        f"{advice.positive!r}, which is {top['lift']:.1f} times its share. Of those rows, "
        f"{top['precision']:.1%} are cases, against {positive_share(advice.outcomes):.1%} of all."
    )


def threshold_sentences(advice: Advice) -> str:
    """Say from which score a row is flagged, what that delivers, and how it was or can be set."""
    target, expected = advice.model and advice.model.target, advice.expected or {}
    if advice.threshold is None or not isinstance(target, Classes) or "recall" not in expected:
        return ""
    said = [f"A row is flagged as {advice.positive!r} from a score of {advice.threshold:.3g}."]
    if expected["recall"]["value"] and "precision" in expected:
        recall, precision = (
            "{value:.0%} ({low:.0%} to {high:.0%})".format(**expected[name])
            for name in ("recall", "precision")
        )
        said.append(f"That finds {recall} of the cases, and {precision} of the flags are right.")
    else:
        said.append("No tested case scored so high.")
    return " ".join([*said, target.operating.sentence if target.operating else HOW_TO_SET])
