"""Define `metaselect.recommend`."""

from inspect import Parameter, signature
from typing import Any

from metaselect.api.options import ALIASES, OPTIONS
from metaselect.api.request import Request
from metaselect.api.result import Recommendation
from metaselect.errors import did_you_mean


def recommend(X: Any, y: Any = None, **keywords: Any) -> Recommendation:
    """Rank the algorithms for a dataset, and with `verify` fit a blend of them.

    Every option of `metaselect recommend` is a keyword here.

    Parameters
    ----------
    X : path, DataFrame, array or sparse matrix
        Text and categorical columns are nominal; NaN and None are missing.
    y : array of shape (n_examples,), optional
        Without it, `X` is a file or a table that holds the target.
    target : str, optional
        The column to predict, if there is no `y`; by default, the last.
    verify : bool
        Cross-validate the promising candidates on the data, and blend them.
    budget : float, optional
        Seconds that the call may take. Implies `verify`.
    task : {"classification", "regression"}, optional
        By default regression if the target is continuous, or if the metric is one of regression.
    metric : str or callable, optional
        For classes "error", "accuracy", "balanced_error", "auroc", "average_precision", "f1", "mcc"
        or "log_loss", which is the default unless there are `costs`. For numbers "rmse", "mae" or
        "r2". A loss of your own is `f(y_true, y_pred)` or `f(y_true, y_score)`, or its import path.
    positive : label, optional
        The class of interest; by default 1, true or yes, or else the rarer of two.
    precision, recall, top, threshold : float, optional
        One of them sets the model's threshold on the positive class. Implies `verify`.
    costs : dict, optional
        True class to predicted class to cost. Other mistakes cost 1.
    weight, group, order : column name or array of shape (n_examples,), optional
        A row counts as much as its weight, shares a fold with its group, and is tested on models of
        the rows before it. `sample_weight` and `groups` are other names for the first two.
    split : {"auto", "random", "order"}
        "auto" looks for copies, entities and drift where `group` and `order` are not given.
        "order" says that the rows are in time order as they stand.
    ignore : list of str, optional
        Columns to leave out.
    types : dict, optional
        Column name to "numeric", "nominal", "date" or "text".
    series, time : str, optional
        The columns that identify and order time series, in a table with a row per frame.
    test : path, table or (X, y), optional
        Rows to judge the model on, which play no part in choosing it. Implies `verify`.
    save, report : path, optional
        Where to store the model, and where to write the page about it.
    study : path, optional
        The results folder of your own study, in place of the shipped one.
    single : bool
        Keep the best algorithm alone.
    algorithms : list of str, optional
        Consider only these.
    memory : int, optional
        Megabytes for this process and its workers; by default, half of the machine's.
    n_jobs : int, optional
        Processes for verification; by default, one per core, up to eight.
    seed : int
    missing, header, skip_rows, delimiter, decimal, date_format, encoding, worksheet : optional
        How to read a file that is ambiguous.

    Returns
    -------
    Recommendation
        It prints as the command does, and shows its page in a notebook.
    """
    for alias, name in ALIASES.items():
        if (value := keywords.pop(alias, None)) is not None:
            if keywords.get(name) is not None:
                raise TypeError(f"recommend() takes either {alias!r} or {name!r}, and not both.")
            keywords[name] = value
    for name in keywords.keys() - OPTIONS.keys():
        hint = " Use the result's to_json()." if name == "json" else did_you_mean(name, OPTIONS)
        raise TypeError(f"recommend() has no keyword {name!r}.{hint}")
    return Request(X, y, keywords).run()


# `help` and a notebook's completion show each keyword with its default.
_DEFAULTS = {name: option.default for name, option in OPTIONS.items()} | dict.fromkeys(ALIASES)
_PARAMETERS = [
    *list(signature(recommend).parameters.values())[:2],
    *(Parameter(name, Parameter.KEYWORD_ONLY, default=d) for name, d in _DEFAULTS.items()),
]
vars(recommend)["__signature__"] = signature(recommend).replace(parameters=_PARAMETERS)
