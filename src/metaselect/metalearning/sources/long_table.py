"""Read any table of results that has a row per dataset and algorithm."""

import numpy as np
import pandas as pd

from metaselect.data.formats.reading import read_table
from metaselect.errors import InputError
from metaselect.evaluation.yardstick import cross_validated_loss
from metaselect.metalearning.settings import ImportedTable
from metaselect.metalearning.sources.frames import PLAIN, read_features, to_frame
from metaselect.metalearning.table import MetaTable


def read_long_table(source: ImportedTable) -> MetaTable:
    """Read a long table of results. It gives no standard errors, so it has no Norm_error."""
    assert source.long is not None
    table = read_table(source.long, PLAIN)
    keys = [name for name in (source.dataset, source.fold, source.algorithm) if name]
    numbers = [name for name in (source.loss, source.seconds) if name]
    runs = to_frame(table, [*keys, source.family] if source.family else keys, numbers)
    if (repeated := runs.duplicated(keys)).any():
        raise InputError(
            f"{table.source}, {table.place(int(repeated.argmax()))} repeats an earlier row's "
            f"{' and '.join(keys)}. Remove it or, if the rows are folds or seeds to be averaged, "
            "give the column that tells them apart as `fold`."
        )

    def wide(column: str) -> pd.DataFrame:
        # A mean over fewer folds than its rivals' could not be compared with theirs.
        by_fold = runs.set_index(keys)[column].unstack().dropna(how="all")
        means = by_fold.groupby(level=0).mean().mask(by_fold.isna().groupby(level=0).any())
        return means.rename_axis(index="dataset", columns="algorithm")

    losses = 1 - wide(source.loss) if source.maximize else wide(source.loss)
    if losses.empty:
        raise InputError(f"{table.source} has no value in its column {source.loss!r}.")
    names = losses.index
    families = runs.groupby(source.dataset)[source.family or source.dataset].first()
    return MetaTable(
        features=(
            read_features(source.features, source.dataset, names)
            if source.features
            else pd.DataFrame(index=names)
        ),
        losses=losses,
        norm_errors=losses * np.nan,
        families=families.reindex(names),
        seconds=wide(source.seconds).reindex_like(losses) if source.seconds else None,
        cross_validation=_yardsticks(runs, source, losses) if source.fold else None,
    )


def _yardsticks(runs: pd.DataFrame, source: ImportedTable, losses: pd.DataFrame) -> pd.Series:
    """Return each dataset's loss of choosing on its other folds, which should share no row."""
    found = {}
    for name, own in runs.groupby(source.dataset):
        by_fold = own.pivot(index=source.algorithm, columns=str(source.fold), values=source.loss)
        by_fold = by_fold.reindex(losses.columns).dropna(axis=1, how="all").to_numpy(float)
        by_fold, ones = 1 - by_fold if source.maximize else by_fold, np.ones(by_fold.shape[1])
        if by_fold.size:
            found[name] = cross_validated_loss(by_fold.mean(axis=1), by_fold, ones, ones)
    return pd.Series(found).reindex(losses.index)
