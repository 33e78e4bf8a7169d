"""What the page says of a model that was tested."""

from typing import Any

from metaselect.advice.advice import Advice
from metaselect.advice.explanation.importance import LEAST_IMPORTANCE
from metaselect.advice.explanation.readable import readable_model
from metaselect.advice.verification.conclusion import Verification
from metaselect.models.answers import effect_text
from metaselect.report.advice import classes, numbers
from metaselect.report.advice.attributes import effects, rule_rows

FACTS_BY_TASK = {"classification": classes.facts, "regression": numbers.facts}


def facts(advice: Advice, verification: Verification, seed: int) -> dict[str, Any]:
    """Return the figures that every such page shows, and those of the target's own kind."""
    dataset, outcomes = verification.design.dataset, advice.outcomes or verification.outcomes
    positive, readable = outcomes.target.positive, readable_model(verification, seed)
    return FACTS_BY_TASK[advice.task](outcomes, dataset) | {
        "outcomes": outcomes,
        "design": verification.design,
        "raced": advice.ranking.dropna(subset="error").to_dict("records"),
        "least_importance": LEAST_IMPORTANCE,
        "effects": effects(advice.permutations, dataset, positive),
        "effect_text": effect_text,
        "readable": readable,
        "rules": rule_rows(readable.rules, dataset, positive) if readable else [],
    }
