"""This section shows whether meta-learning helps, and by which measures and rules."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
from scipy.special import stdtrit

from metaselect.metalearning.catalogue import DEFAULT
from metaselect.metalearning.settings import ORACLE, SINGLE_BEST
from metaselect.report.exhibits import Exhibits
from metaselect.report.formatting import Columns, FormattedTable, p_value, show, tabulate
from metaselect.report.plots.selection import plot_budget, plot_importance, plot_meta_learners
from metaselect.report.rank_tests import SIGNIFICANCE_LEVEL
from metaselect.report.results import Results

MEASURES_SHOWN = 15
CURVES_NAMED = 3
BUDGET = 0.25  # The share at which the text reads the curves.

Record = dict[str, Any]


@dataclass(frozen=True)
class SelectionSection:
    """These are the facts that selection.html puts in words."""

    default: str
    judged: list[Record]  # The learners other than the baselines, the best first.
    featured: Record | None
    reasons: dict[str, list[str]]  # Why learners were not judged, and which.
    no_gap: bool  # The single best is already the oracle.
    budget: Record | None
    important: list[str]  # The measures whose interval lies above zero.
    rules: list[Record]


def build(results: Results, exhibits: Exhibits) -> SelectionSection:
    """Write the section's figures and tables, and return its facts."""
    rows = results.folder.table(
        "selection", "meta_learner", "status", "reason", "regret", "gap_closed"
    )
    ok = rows[rows["status"] == "ok"].sort_values("regret", kind="stable")
    learners = ok[~ok["meta_learner"].isin([SINGLE_BEST, ORACLE])].dropna(subset="gap_closed")
    judged = learners.to_dict("records")
    # The best of several scores flatters, so the findings speak of the one chosen beforehand.
    leading = sorted(judged, key=lambda row: row["meta_learner"] != DEFAULT)
    named = [row["meta_learner"] for row in leading[:CURVES_NAMED]]
    curves = results.folder.table("selection_budget")
    exhibits.draw("meta_learners", bool(judged), plot_meta_learners, learners)
    exhibits.draw("loss_against_budget", bool(judged and len(curves)), plot_budget, curves, named)
    exhibits.add(_learner_table(ok))

    measures = results.folder.table(
        "selection_importance", "measure", "importance", "standard_error"
    )
    # Bonferroni's correction: among hundreds of measures, some would stand out by chance.
    quantile = 1 - SIGNIFICANCE_LEVEL / 2 / max(len(measures), 1)
    measures["margin"] = (
        stdtrit(len(results.wide("loss")) - 1, quantile) * measures["standard_error"]
    )
    helpful = measures[measures["importance"] > 0].head(MEASURES_SHOWN)
    exhibits.draw("metafeature_importance", len(helpful) > 0, plot_importance, helpful)

    rules = results.folder.table(
        "selection_rules", "accuracy", "majority_rate", "landmark_accuracy"
    )
    rules = rules.dropna(subset="accuracy")
    rules["gain"] = (rules["accuracy"] - rules["majority_rate"]).round(9)
    rules["landmark_gain"] = (rules["landmark_accuracy"] - rules["majority_rate"]).round(9)
    rules = rules.sort_values("gain", ascending=False, kind="stable")
    exhibits.add(_rule_table(rules))

    unjudged = rows[rows["status"] != "ok"].groupby("reason")["meta_learner"]
    return SelectionSection(
        default=DEFAULT,
        judged=judged,
        featured=leading[0] if leading else None,
        reasons={reason: list(names) for reason, names in unjudged},
        no_gap=bool((ok.loc[ok["meta_learner"] == SINGLE_BEST, "regret"] == 0).any()),
        budget=_at_budget(curves, named[0]) if named and len(curves) else None,
        important=list(helpful.loc[helpful["importance"] > helpful["margin"], "measure"]),
        rules=rules.to_dict("records"),
    )


def _at_budget(curves: pd.DataFrame, learner: str) -> Record:
    share = curves["budget_share"].iloc[(curves["budget_share"] - BUDGET).abs().argmin()]
    closed = curves[curves["budget_share"] == share].set_index("meta_learner")["gap_closed"]
    return {"share": share, "featured": closed[learner], "single_best": closed[SINGLE_BEST]}


def _learner_table(rows: pd.DataFrame) -> FormattedTable:
    caption = (
        "Meta-learners on held-out datasets. Best is how often the first choice was the winner. "
        "The p-value compares a learner with itself on shuffled meta-features."
    )
    columns: Columns = {
        "meta_learner": ("Meta-learner", ""),
        "regret": ("Regret", ".4f"),
        "gap_closed": ("Gap closed", ".0%"),
        "interval": ("95% interval", str),
        "rank_correlation": ("Rank correlation", ".2f"),
        "top_1": ("Best", ".0%"),
        "p_value": ("p", p_value),
    }
    bounds = rows.reindex(columns=["gap_closed_low", "gap_closed_high"]).dropna()
    bounds = bounds[~rows.loc[bounds.index, "meta_learner"].isin([SINGLE_BEST, ORACLE])]
    intervals = {
        i: f"{show(low, '.0%')} to {show(high, '.0%')}" for i, low, high in bounds.itertuples()
    }
    return tabulate("meta_learners", caption, rows.assign(interval=pd.Series(intervals)), columns)


def _rule_table(rules: pd.DataFrame) -> FormattedTable:
    caption = (
        "Held-out accuracy of the applicability rules, beside always giving the commoner verdict."
    )
    columns: Columns = {
        "algorithm": ("Algorithm", ""),
        "datasets": ("Datasets", ".0f"),
        "applicable_share": ("Applicable on", ".0%"),
        "accuracy": ("Accuracy", ".0%"),
        "landmark_accuracy": ("With landmarks", ".0%"),
        "majority_rate": ("Majority rate", ".0%"),
    }
    return tabulate("applicability_rules", caption, rules, columns)
