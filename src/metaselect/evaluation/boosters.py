"""What CatBoost, LightGBM and XGBoost must be told, to behave as other estimators do."""

import re
from typing import Any

import pandas as pd

_REJECTED_IN_NAMES = re.compile(r"""[\[\]{}<:,"\s]""")
_MISSING = "\0missing"  # No value that is read from a file holds this character.


def configure(estimator: Any, X: Any) -> None:
    """Ask for one thread, no files and nominal columns, unless the params have said otherwise."""
    if not (library := _library(estimator)):
        return
    nominal = list(X.select_dtypes("category")) if isinstance(X, pd.DataFrame) else []
    by_library: dict[str, dict[str, Any]] = {
        "catboost": {
            "thread_count": 1,
            "allow_writing_files": False,
            "cat_features": nominal or None,
        },
        "lightgbm": {"n_jobs": 1},
        "xgboost": {"enable_categorical": True} if nominal else {},
    }
    if wanted := by_library[library]:
        given = estimator.get_params()
        estimator.set_params(**{k: v for k, v in wanted.items() if not given.get(k)})


def sanitise_table(estimator: Any, X: Any) -> Any:
    """Return the table without what the estimator's library rejects."""
    library = _library(estimator)
    if not library or not isinstance(X, pd.DataFrame):
        return X
    if library == "catboost":
        nominal = X.select_dtypes("category")
        filled = {n: c.cat.add_categories(_MISSING).fillna(_MISSING) for n, c in nominal.items()}
        return pd.DataFrame({**X, **filled})
    names = [
        f"{_REJECTED_IN_NAMES.sub('_', name)}#{j}" if _REJECTED_IN_NAMES.search(name) else name
        for j, name in enumerate(X)
    ]
    return X.set_axis(names, axis="columns")


def _library(estimator: Any) -> str:
    """Return which of the three libraries the estimator's class or a base is from, if any."""
    packages = {kind.__module__.partition(".")[0] for kind in type(estimator).__mro__}
    return min(packages & {"catboost", "lightgbm", "xgboost"}, default="")
