"""This section shows whether meta-learning helps, and by which measures and rules."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
from scipy.special import stdtrit

from metaselect.metalearning.catalogue import DEFAULT, META_LEARNERS
from metaselect.metalearning.selection.importance import SEPARATOR
from metaselect.metalearning.settings import CROSS_VALIDATION, ORACLE, SINGLE_BEST
from metaselect.report.exhibits import Exhibits
from metaselect.report.formatting import Columns, FormattedTable, intervals, p_value, tabulate
from metaselect.report.plots.selection import plot_budget, plot_importance, plot_meta_learners
from metaselect.report.rank_tests import SIGNIFICANCE_LEVEL
from metaselect.report.results import Results
from metaselect.report.sections.focus import in_focus

MEASURES_SHOWN = 15
CURVES_NAMED = 3
BUDGET = 0.25  # The share at which the text reads the curves.
BASELINES = SINGLE_BEST, CROSS_VALIDATION, ORACLE

Record = dict[str, Any]


@dataclass(frozen=True)
class SelectionSection:
    """These are the facts that selection.html puts in words."""

    default: str
    judged: list[Record]  # The learners other than the baselines, the best first.
    featured: Record | None
    is_focus: bool  # Whether the featured learner is in the config's `focus`.
    yardstick: Record | None  # The row of cross-validation, where the results have folds.
    by_gain: bool  # Whether its gain is sure enough that shares of it have intervals.
    own: list[Record]  # The other learners that the user defined, the best first.
    own_measures: list[Record]  # The most important first.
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
    yardstick = next(iter(ok[ok["meta_learner"] == CROSS_VALIDATION].to_dict("records")), None)
    learners = ok[~ok["meta_learner"].isin(BASELINES)].dropna(subset="gap_closed")
    given = {spec["name"]: spec.get("measures") for spec in results.config.get("meta_learners", [])}
    judged = [r | {"measures": given.get(r["meta_learner"])} for r in learners.to_dict("records")]
    # The best of several scores flatters, so the findings speak of one chosen beforehand.
    focus = in_focus(results)[1]
    places = {name: i for i, name in enumerate(dict.fromkeys([*focus, DEFAULT]))}
    leading = sorted(judged, key=lambda row: places.get(row["meta_learner"], len(places)))
    named = [row["meta_learner"] for row in leading[:CURVES_NAMED]]
    curves = results.folder.table("selection_budget")
    by_gain = yardstick is not None and pd.notna(yardstick["gain_share_low"])
    exhibits.draw("meta_learners", bool(judged), plot_meta_learners, learners, by_gain)
    exhibits.draw("loss_against_budget", bool(judged and len(curves)), plot_budget, curves, named)
    exhibits.add(_learner_table(ok, yardstick is not None, by_gain))

    measures = results.folder.table(
        "selection_importance", "measure", "importance", "standard_error", "same_as"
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

    unjudged = rows[(rows["status"] != "ok") & (rows["meta_learner"] != CROSS_VALIDATION)]
    return SelectionSection(
        default=DEFAULT,
        judged=judged,
        featured=leading[0] if leading else None,
        is_focus=bool(named) and named[0] in focus,
        yardstick=yardstick,
        by_gain=by_gain,
        own=[row for row in judged if row["meta_learner"] not in (*META_LEARNERS, named[0])],
        own_measures=_own_measures(results, measures),
        reasons={
            reason: list(names) for reason, names in unjudged.groupby("reason")["meta_learner"]
        },
        no_gap=bool((ok.loc[ok["meta_learner"] == SINGLE_BEST, "regret"] == 0).any()),
        budget=_at_budget(curves, named[0]) if named and len(curves) else None,
        important=list(helpful.loc[helpful["importance"] > helpful["margin"], "measure"]),
        rules=rules.to_dict("records"),
    )


def _at_budget(curves: pd.DataFrame, learner: str) -> Record:
    share = curves["budget_share"].iloc[(curves["budget_share"] - BUDGET).abs().argmin()]
    closed = curves[curves["budget_share"] == share].set_index("meta_learner")["gap_closed"]
    return {"share": share, "featured": closed[learner], "single_best": closed[SINGLE_BEST]}


def _own_measures(results: Results, measures: pd.DataFrame) -> list[Record]:
    """Return each of the user's measures, with its place in the importance table."""
    found = []
    for place, row in enumerate(measures.itertuples(), 1):
        further = str(row.same_as).split(SEPARATOR) if pd.notna(row.same_as) else []
        facts = {"place": place, "of": len(measures), "is_clear": row.importance > row.margin}
        for name in filter(results.is_own_measure, [row.measure, *further]):
            found.append(facts | {"name": name, "same_as": row.measure != name and row.measure})
    return found


def _learner_table(rows: pd.DataFrame, has_yardstick: bool, by_gain: bool) -> FormattedTable:
    caption = (
        "Meta-learners on held-out datasets. Best is how often the first choice was the winner. "
        "The p-value compares a learner with itself on shuffled meta-features."
    )
    columns: Columns = {"meta_learner": ("Meta-learner", ""), "regret": ("Regret", ".4f")}
    learners = rows[~rows["meta_learner"].isin(BASELINES)]
    if by_gain:
        caption += " Gain is a share of that of cross-validation over the single best in hindsight."
        columns |= {"gain_share": ("Gain", ".0%"), "gain_interval": ("95% interval", str)}
        rows = rows.assign(gain_interval=intervals(learners, "gain_share", ".0%"))
    if has_yardstick:
        caption += " Cost is a share of the time of running every algorithm."
        columns |= {"cost_share": ("Cost", ".1%")}
    columns |= {
        "gap_closed": ("Gap closed", ".0%"),
        "interval": ("95% interval", str),
        "rank_correlation": ("Rank correlation", ".2f"),
        "top_1": ("Best", ".0%"),
        "p_value": ("p", p_value),
    }
    rows = rows.assign(interval=intervals(learners, "gap_closed", ".0%"))
    return tabulate("meta_learners", caption, rows, columns)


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
