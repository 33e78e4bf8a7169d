"""Test whether the applicability rules beat always giving the commoner verdict."""

import numpy as np
import pandas as pd

from metaselect.metalearning.table import MetaTable


def rule_accuracy(judged_applicable: np.ndarray, table: MetaTable) -> pd.DataFrame:
    """Return the accuracy of each algorithm's rules, over the datasets where it has a result."""
    ran = table.norm_errors.notna()
    applicable = (table.norm_errors < table.threshold).astype(float).where(ran)
    share = applicable.mean()
    return pd.DataFrame(
        {
            "datasets": ran.sum(),
            "applicable_share": share,
            "accuracy": (applicable == judged_applicable).astype(float).where(ran).mean(),
            "majority_rate": np.maximum(share, 1 - share),
        }
    )
