"""One offline page about a dataset, the advice on it and, where that was measured, the model."""

from functools import partial
from typing import Any

import pandas as pd

from metaselect.advice.advice import Advice
from metaselect.advice.forecasting.evidence import Evidence
from metaselect.algorithms.descriptions import description
from metaselect.data.dataset import Dataset
from metaselect.metalearning.ranks import winners
from metaselect.report.formatting import Columns, FormattedTable, significant_digits, tabulate
from metaselect.report.pages import render
from metaselect.targets.losses import LOSSES, REPORTED, quantity, target_value

LEAK = "Gives the {} away"  # How the reader's note on a suspected leak begins.


def render_page(
    advice: Advice, dataset: Dataset, evidence: Evidence, source: str, seed: int
) -> str:
    """Return the page's HTML. `source` is the name of the data's file."""
    measured = {}
    if advice.verification:
        from metaselect.report.advice.measured import facts

        measured = facts(advice, advice.verification, len(dataset.y), seed)
    described = {name: description(each) for name, each in evidence.algorithms.items()}
    return render(
        "advice/page.html",
        advice=advice,
        dataset=dataset,
        source=source,
        quantity=quantity,
        target_value=partial(target_value, scale=dataset.target.scale),
        losses=LOSSES | REPORTED | {advice.metric: advice.loss},
        leaks=[note for note in advice.notes if note.startswith(LEAK.format(dataset.target.noun))],
        described=described,
        known=len(evidence.table.losses),
        forecast=_forecast_table(advice.ranking, described, evidence.table.threshold),
        similar=_similar(advice, evidence),
        measured=measured,
    )


def _forecast_table(
    ranking: pd.DataFrame, described: dict[str, str], threshold: float
) -> FormattedTable:
    caption = (
        "Norm_error is the expected distance from the best algorithm, in standard errors. "
        f"Applicable is the chance that it is under {threshold:g}."
    )
    columns: Columns = {
        "algorithm": ("Algorithm", ""),
        "described": ("What it is", ""),
        "expected_norm_error": ("Norm_error", ".1f"),
        "chance_applicable": ("Applicable", ".0%"),
        "expected_seconds": ("Seconds to fit", significant_digits),
    }
    rows = ranking.assign(described=ranking["algorithm"].map(described))
    return tabulate("forecast", caption, rows, columns)


def _similar(advice: Advice, evidence: Evidence) -> list[dict[str, Any]]:
    """The nearest known datasets, what won on each, and where the chosen algorithm came."""
    losses = evidence.table.losses.loc[list(advice.similar)]
    places = losses.rank(axis=1, method="min").reindex(columns=[advice.chosen])[advice.chosen]
    return [
        {
            "name": name,
            "distance": advice.similar[name],
            "rows": evidence.rows[name],
            "winners": list(won.index[won]),
            "place": places[name],
            "ran": losses.loc[name].count(),
        }
        for name, won in winners(losses).iterrows()
    ]
