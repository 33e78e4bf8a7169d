"""Summaries of a confusion matrix, which has a row per true class and a column per decision."""

import numpy as np
import pandas as pd

MOST_IN_MATRIX = 10  # With more classes, the summaries are shown in place of the matrix.
CONFUSIONS = 10


def by_class(confusion: pd.DataFrame) -> pd.DataFrame:
    """Return each class's `rows`, `precision` and `recall`, with the least recall first."""
    square = confusion.reindex(columns=confusion.index, fill_value=0)
    rows, said, right = square.sum(axis=1), square.sum(axis=0), np.diag(square)
    table = pd.DataFrame({"rows": rows, "precision": right / said, "recall": right / rows})
    table = table[(rows > 0) | (said > 0)].sort_values("recall", kind="stable")
    return table.rename_axis("class").reset_index()


def commonest_confusions(confusion: pd.DataFrame) -> pd.DataFrame:
    """Return the `true` and `predicted` classes, `rows` and `share` of the commonest mistakes."""
    counts = confusion.to_numpy()
    true, said = np.nonzero(counts * (1 - np.eye(len(counts), counts.shape[1])))
    pairs = pd.DataFrame({"true": confusion.index[true], "predicted": confusion.columns[said]})
    rows = counts[true, said]
    pairs = pairs.assign(rows=rows, share=rows / counts.sum(axis=1)[true])
    return pairs.nlargest(CONFUSIONS, "rows")
