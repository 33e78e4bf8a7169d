"""The forms in which an algorithm can be given a dataset, as named by its `input`.

Planning reads this table, so it names the steps of preparation.py and imports none of them.
"""

from typing import NamedTuple


class Representation(NamedTuple):
    """The preprocessing steps that make one form of a dataset, in the order in which they run."""

    steps: tuple[str, ...]


REPRESENTATIONS = {
    # An imputed, one-hot encoded and standardised matrix. Text is a score for each class.
    "encoded": Representation(("summarise_series", "score_text", "encode")),
    # A DataFrame of numeric and nominal columns, with its gaps. Dates are numbers of days.
    "native": Representation(("summarise_series", "score_text")),
    # A DataFrame that still has its dates and free text.
    "raw": Representation(("summarise_series", "parse")),
    # Time series themselves, as arrays of (channels, frames) without gaps.
    "series": Representation(("encode_series",)),
}
