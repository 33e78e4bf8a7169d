"""What the page says of a model that was tested."""

from typing import Any

from metaselect.advice.advice import Advice
from metaselect.advice.explanation.readable import readable_model
from metaselect.advice.positive_class import lift_sentence, threshold_sentences
from metaselect.advice.verification.conclusion import Verification
from metaselect.models.answers import effect_text
from metaselect.report.advice import classes, numbers
from metaselect.report.advice.attributes import effects, rule_rows

FACTS_BY_TASK = {"classification": classes.facts, "regression": numbers.facts}


def facts(advice: Advice, verification: Verification, rows: int, seed: int) -> dict[str, Any]:
    """Return the figures that every such page shows, and those of the target's own kind.

    `rows` is the number of rows in the data, of which the verification may have had a sample.
    """
    dataset, outcomes = verification.design.dataset, advice.outcomes or verification.outcomes
    positive, readable = outcomes.target.positive, readable_model(verification, seed)
    return FACTS_BY_TASK[advice.task](outcomes, dataset) | {
        "outcomes": outcomes,
        "design": verification.design,
        "raced": advice.ranking.dropna(subset="error").to_dict("records"),
        "blend_score": advice.loss.estimate(verification.outcomes),
        "untested": "" if advice.split["kind"] == "test" else _why_untested(verification, rows),
        "lift": lift_sentence(advice),
        "threshold": threshold_sentences(advice),
        "effects": effects(advice.permutations, dataset, positive),
        "effect_text": effect_text,
        "readable": readable,
        "rules": rule_rows(readable.rules, dataset, positive) if readable else [],
    }


def _why_untested(verification: Verification, rows: int) -> str:
    """Say why the counts are not of all the rows, or nothing if they are."""
    design, tested, reasons = verification.design, len(verification.rows), []
    if len(design.rows) < rows:
        reasons.append(f"the time allowed a sample of {len(design.rows):,}")
    if len(design.tested_rows) < len(design.rows):
        which = "some" if design.dataset.order is None else "the earliest"
        reasons.append(f"{which} rows were only learnt from")
    if tested < len(design.tested_rows):
        folds = int(verification.results["folds"].iloc[0])
        reasons.append(f"only {folds} of the {len(design.splits)} folds were tested, to save time")
    because = ", and ".join(reasons)
    return (
        f"The counts are of {tested:,} of the {rows:,} rows, because {because}." if because else ""
    )
