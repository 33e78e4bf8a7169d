"""Format advice for the terminal."""

import pandas as pd

from metaselect.advice.advice import Advice
from metaselect.advice.positive_class import lift_sentence, threshold_sentences
from metaselect.targets.classes.gains import gains
from metaselect.targets.losses import LOSSES, Loss, loss_shown
from metaselect.targets.tasks import TARGETS

ATTRIBUTES = 5
WORDS = 5


def as_text(advice: Advice) -> str:
    was_raced = advice.expected is not None
    lines = [*_gains(advice), _measured(advice) if was_raced else _forecast(advice.ranking), ""]
    if advice.similar:
        lines.append(f"Most similar known datasets: {', '.join(advice.similar)}")
    if advice.verified:
        lines.append(f"Winner: {advice.chosen}, the best single algorithm by {_label(advice)}.")
        if advice.ranking["loss"].min() < advice.ranking["loss"].iloc[0]:
            lines.append("Those that scored better are within noise of it, or ran fewer folds.")
    elif was_raced:
        lines.append(f"Recommended: {advice.chosen}. It is unverified against the others.")
    else:
        lines.append(f"Recommended: {advice.chosen}. Add --verify to measure it on your data.")
    if was_raced:
        members = ", ".join(f"{m['weight']:.0%} {m['algorithm']}" for m in advice.blend)
        lines += [f"Model: {members}", "", *_expected(advice)]
    if leaders := [each for each in advice.permutations if each.is_clear][:ATTRIBUTES]:
        named = ", ".join(f"{e.attribute} ({e.low:.3f} to {e.high:.3f})" for e in leaders)
        lines += ["", f"Most important attributes: {named}"]
    elif advice.permutations:
        lines += ["", "No attribute stands out: the importance of each is within chance."]
    for each in leaders:
        if words := each.words[:WORDS]:
            named = ", ".join(f"{word.word} ({word.points_to})" for word in words)
            lines.append(f"Words that matter most in {each.attribute}: {named}")
    return "\n".join(lines + [f"Warning: {warning}" for warning in advice.warnings])


def _gains(advice: Advice) -> list[str]:
    """Return the lines that open the advice on a rare class."""
    if advice.outcomes is None or not (sentence := lift_sentence(advice)):
        return []
    rows = gains(advice.outcomes)
    shown = {
        "top share of the rows": rows["top"].map("{:.0%}".format),
        "cases found": rows["recall"].map("{:.0%}".format),
        "precision": rows["precision"].map("{:.1%}".format),
        "lift": rows["lift"].map("{:.1f}".format),
    }
    return [sentence, pd.DataFrame(shown).to_string(index=False), ""]


def _forecast(rows: pd.DataFrame) -> str:
    seconds = rows["expected_seconds"]
    shown = {
        "": range(1, len(rows) + 1),
        "algorithm": rows["algorithm"],
        "expected Norm_error": rows["expected_norm_error"].map("{:.1f}".format),
        "applicable": rows["chance_applicable"].map("{:.0%}".format),
        "fit time": seconds.map(lambda s: f"{s:.2g} s" if s < 10 else f"{s:.0f} s"),
    }
    return pd.DataFrame(shown).to_string(index=False)


def _measured(advice: Advice) -> str:
    rows = advice.ranking.dropna(subset="error")
    loss, error = advice.loss, LOSSES[TARGETS[advice.task].metrics[0]]
    shown = {
        "": range(1, len(rows) + 1),
        "algorithm": rows["algorithm"],
        _label(advice): [loss.text(loss.as_loss(each), 4) for each in rows["loss"]],
        f"measured {error.label.removesuffix(' rate')}": rows["error"].map(error.text),
        "95% interval": [_span(error, r.error_low, r.error_high) for r in rows.itertuples()],
        "folds": rows["folds"],
        "seconds": rows["seconds"].map("{:.2f}".format),
    }
    return pd.DataFrame(shown).to_string(index=False)


def _expected(advice: Advice) -> list[str]:
    rows = {}
    for name, each in (advice.expected or {}).items():
        guess = (advice.baseline or {}).get(name)
        rows[_label(advice, name)] = _interval(name, each) | {
            "always guessing": loss_shown(name).text(guess["value"]) if guess else ""
        }
    lines = [pd.DataFrame.from_dict(rows, orient="index").to_string()]
    if advice.positive is not None:
        lines.append(f"F1, precision and recall are those of the class {advice.positive!r}.")
    lines += filter(None, [threshold_sentences(advice)])
    if other := advice.alternative:
        rows = {
            _label(advice, name): _interval(name, each) for name, each in other["expected"].items()
        }
        lines += ["", f"The model also serves another case. {other['when']} Then expect:"]
        lines.append(pd.DataFrame.from_dict(rows, orient="index").to_string())
    return lines


def _interval(name: str, estimate: dict[str, float]) -> dict[str, str]:
    loss = loss_shown(name)
    span = _span(loss, estimate["low"], estimate["high"])
    return {"expected": loss.text(estimate["value"]), "95% interval": span}


def _span(loss: Loss, low: float, high: float) -> str:
    return f"{loss.text(low)} to {loss.text(high)}"


def _label(advice: Advice, name: str | None = None) -> str:
    name = name or advice.metric
    has_costs = advice.model is not None and advice.model.target.costs is not None
    return "mean cost" if name == "error" and has_costs else loss_shown(name).label
