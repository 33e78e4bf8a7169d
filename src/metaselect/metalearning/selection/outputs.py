"""Write the files that judge the meta-learners."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from metaselect.metalearning.catalogue import DEFAULT
from metaselect.metalearning.selection import yardstick
from metaselect.metalearning.selection.applicability import rule_accuracy
from metaselect.metalearning.selection.aslib_export import write_scenario
from metaselect.metalearning.selection.comparison import Comparison, compare, skip_reason
from metaselect.metalearning.selection.holdout import assign_folds, held_out_scores
from metaselect.metalearning.selection.importance import measure_importance
from metaselect.metalearning.settings import (
    CROSS_VALIDATION,
    SINGLE_BEST,
    MetaEvaluation,
    MetaLearnerSpec,
)
from metaselect.metalearning.table import MetaTable
from metaselect.tables import write_csv

COLUMNS = {
    "selection.csv": [
        *("meta_learner", "regret", "gap_closed", "rank_correlation", "p_value"),
        *("regret_low", "regret_high", "gap_closed_low", "gap_closed_high"),
        *("rank_correlation_low", "rank_correlation_high", "gap_closed_hindsight"),
        *("gap_closed_hindsight_low", "gap_closed_hindsight_high"),
        *("norm_regret", "norm_gap_closed", "norm_gap_closed_low", "norm_gap_closed_high"),
        *("top_1", "top_k", "top_k_low", "top_k_high", "k", "failed_choices"),
        *("datasets", "families", "status", "reason"),
        *("gain_share", "gain_share_low", "gain_share_high", "cost_share"),
        *("regret_over_cv", "regret_over_cv_low", "regret_over_cv_high"),
    ],
    "selection_choices.csv": [
        *("meta_learner", "dataset", "family", "chosen", "best", "regret", "norm_regret"),
        *("rank_correlation", "top_1", "top_k", "first_choice_failed"),
    ],
    "selection_budget.csv": ["meta_learner", "budget_share", "seconds", "regret", "gap_closed"],
    "selection_importance.csv": ["measure", "importance", "standard_error", "same_as"],
    "selection_rules.csv": [
        *("algorithm", "datasets", "applicable_share", "accuracy", "majority_rate", "rules"),
        *("landmark_accuracy", "landmark_rules"),
    ],
}


def write_selection(
    table: MetaTable,
    learners: list[MetaLearnerSpec],
    settings: MetaEvaluation,
    threshold: float,
    seed: int,
    folder: Path,
) -> list[Path]:
    """Write every table, as a bare header where there is nothing to say, and the ASlib scenario."""
    table = replace(table.with_results(), threshold=threshold)
    scenario = write_scenario(table, seed, folder / "aslib")
    found = compare(table, learners, settings, seed)
    rows = [{"meta_learner": name} | row for name, row in found.rows.items()]
    tables = {
        "selection.csv": pd.DataFrame(rows),
        "selection_choices.csv": _stacked(found.choices | _yardstick_choices(table, found)),
        "selection_budget.csv": _stacked(found.curves),
    }
    if not skip_reason(table):
        default = partial(MetaLearnerSpec(name=DEFAULT).build, seed)
        tables["selection_importance.csv"] = measure_importance(default, table, seed)
        if table.norm_errors.notna().any(axis=None):
            tables["selection_rules.csv"] = _rules(table, learners, found, settings, seed)
    written = [
        write_csv(tables.get(name, pd.DataFrame()).reindex(columns=columns), folder / name)
        for name, columns in COLUMNS.items()
    ]
    return written + scenario


def _yardstick_choices(table: MetaTable, found: Comparison) -> dict[str, pd.DataFrame]:
    """Return the regrets of cross-validation, which has no one choice since each fold makes one."""
    if not found.choices or yardstick.skip_reason(table):
        return {}
    datasets = found.choices[SINGLE_BEST][["dataset", "family", "best"]]
    regrets = datasets.assign(regret=yardstick.yardstick_regret(table))
    return {CROSS_VALIDATION: regrets.dropna(subset="regret")}


def _stacked(by_learner: dict[str, pd.DataFrame]) -> pd.DataFrame:
    parts = [part.assign(meta_learner=name) for name, part in by_learner.items()]
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()


def _rules(
    table: MetaTable,
    learners: list[MetaLearnerSpec],
    found: Comparison,
    settings: MetaEvaluation,
    seed: int,
) -> pd.DataFrame:
    """Return the rules learnt from all datasets, beside their accuracy on held-out families.

    StatLog's rules are over the descriptive measures. Those over all measures mostly use landmarks.
    """
    # Imported here, so that a study too small for rules loads neither C4.5 nor the measures.
    from metaselect.metalearning.descriptive import descriptive_measures
    from metaselect.metalearning.learners.rules import ApplicabilityRules

    plain = MetaLearnerSpec(name="rules")
    judged = [s for s in learners if s.name in found.scores and not s.measures]
    listed = [s for s in judged if s.estimator == plain.estimator]
    build = partial(ApplicabilityRules, **(listed[0].params if listed else {}))
    folds = assign_folds(table, settings.max_folds, seed)

    def judge(part: MetaTable) -> pd.DataFrame:
        is_known = listed and part.features.shape == table.features.shape
        scores = found.scores[listed[0].name] if is_known else held_out_scores(build, part, folds)
        return rule_accuracy(scores < 1, part).assign(rules=build().fit(part).to_text())

    descriptive = table.features[descriptive_measures(table.features.columns)]
    rules = judge(replace(table, features=descriptive))
    if descriptive.shape != table.features.shape:
        rules = rules.join(judge(table)[["accuracy", "rules"]].add_prefix("landmark_"))
    return rules.rename_axis("algorithm").reset_index()
