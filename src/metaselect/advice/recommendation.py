"""Advice on one dataset: a ranking from the evidence, verified on request."""

import json
import math
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

from metaselect.advice.evidence import Evidence, read_evidence
from metaselect.advice.forecast import Forecast, forecast, measure
from metaselect.data.dataset import Dataset
from metaselect.errors import InputError

DEFAULT_BUDGET = 60.0  # Seconds.
USABLE_SHARE = 0.97  # The rest is for stopping the workers.
THRIFTY_PRICE = 0.01  # See `Race`. Without a budget, a race ends once little is left to gain.
GENEROUS_PRICE = THRIFTY_PRICE / 100
FEW_FAMILIES = 10


@dataclass(frozen=True, eq=False)
class Advice:
    """The algorithms for one dataset, best first.

    Attributes
    ----------
    ranking : DataFrame
        A row per `algorithm`, with `expected_norm_error`, `chance_applicable` and
        `expected_seconds` for one fit. Verification adds the measured `error` with its 95%
        interval, the `estimate` that ranks, `folds`, `seconds` and the `reason` for a failure.
    similar : dict of str to float
        The nearest known datasets and their distances; 1 is that of two random datasets.
    warnings : list of str
    verified : bool
        Whether the chosen algorithm was measured on the data.
    """

    ranking: pd.DataFrame
    similar: dict[str, float]
    warnings: list[str]
    verified: bool

    @property
    def chosen(self) -> str:
        return self.ranking["algorithm"].iloc[0]

    def to_json(self) -> str:
        content = {
            "chosen": self.chosen,
            "verified": self.verified,
            "ranking": json.loads(self.ranking.to_json(orient="records")),
            "similar": [{"dataset": name, "distance": d} for name, d in self.similar.items()],
            "warnings": self.warnings,
        }
        return json.dumps(content, indent=1)


def recommend(
    X: Any,
    y: Any,
    *,
    study: str | Path | None = None,
    verify: bool = False,
    budget: float | None = None,
    costs: dict[Any, dict[Any, float]] | None = None,
    n_jobs: int | None = None,
    seed: int = 0,
) -> Advice:
    """Rank the algorithms for a dataset.

    Parameters
    ----------
    X : DataFrame or array of shape (n_examples, n_attributes)
        Text and categorical columns are nominal; NaN and None are missing.
    y : array of shape (n_examples,)
    study : path, optional
        The results folder of your own study, in place of the shipped one.
    verify : bool
        Cross-validate the promising candidates on the data.
    budget : float, optional
        Seconds that the call may take. Implies `verify`.
    costs : dict, optional
        True class to predicted class to cost. Other mistakes cost 1.
    n_jobs : int, optional
        Processes for verification; by default, one per core, up to eight.
    seed : int
    """
    from metaselect.data.load import from_memory

    started = time.monotonic()
    dataset, evidence = from_memory(X, y, costs=costs), read_evidence(study)
    return advise(
        dataset, evidence, verify=verify, budget=budget, n_jobs=n_jobs, seed=seed, started=started
    )


def advise(
    dataset: Dataset,
    evidence: Evidence,
    *,
    verify: bool,
    budget: float | None,
    n_jobs: int | None,
    seed: int,
    started: float,
) -> Advice:
    """The budget counts from `started`, on the clock of `time.monotonic`."""
    if budget is not None and not 0 < budget < math.inf:
        raise InputError(f"the budget must be a positive number of seconds, not {budget}.")
    if not 0 <= seed < 2**32:
        raise InputError(f"the seed must be from 0 to {2**32 - 1}, not {seed}.")
    # The matrices are small, so more threads would only wait on each other.
    with threadpool_limits(1):
        ahead = forecast(measure(dataset, evidence, seed), evidence)
        ranking = ahead.outlook.ranking[["expected_norm_error", "chance_applicable"]]
        ranking = ranking.assign(expected_seconds=ahead.fold_seconds(len(dataset.y)))
        warnings, verified = _doubts(dataset, ahead, evidence), False
        if verify or budget is not None:
            from metaselect.advice import verification

            measured = verification.verify(
                dataset,
                ahead,
                evidence,
                deadline=started + USABLE_SHARE * (budget or DEFAULT_BUDGET),
                price=THRIFTY_PRICE if budget is None else GENEROUS_PRICE,
                n_jobs=n_jobs,
                seed=seed,
            )
            ranking = ranking.join(measured.results, how="right")
            verified = bool(ranking["error"].notna().any())
            warnings += measured.warnings
        elif not dataset.is_temporal:
            ranking = ranking.loc[[not evidence.algorithms[a].series_only for a in ranking.index]]
    if not verified and evidence.max_rows and len(dataset.y) > 2 * evidence.max_rows:
        warnings.append(
            f"The ranking is for a sample of {evidence.max_rows:,} rows, as in the known datasets. "
            "Verification tries the candidates on more."
        )
    ranking = ranking.rename_axis("algorithm").reset_index()
    return Advice(ranking, ahead.outlook.nearest.to_dict(), warnings, verified)


def _doubts(dataset: Dataset, ahead: Forecast, evidence: Evidence) -> list[str]:
    doubts = []
    if ahead.outlook.unlike:
        outside = ", ".join(ahead.outlook.outside[:5])
        detail = f" (outside their range: {outside})" if outside else ""
        doubts.append(
            f"This data is unlike every known dataset{detail}, so trust only measured errors."
        )
    if (families := evidence.table.families.nunique()) < FEW_FAMILIES:
        doubts.append(f"The study has few families of datasets to learn from: {families}.")
    if dataset.is_temporal:
        doubts.append("Series are forecast from a table built with their classes, which flatters.")
    if dataset.costs is not None:
        doubts.append("The forecast knows nothing of your costs. Verification measures them.")
    return doubts
