"""Choosing between a library's own walk through its trees and the compiled scorer."""

from metaselect.numerics.bulk import is_worth_compiling

SECONDS_PER_TREE = 3e-8  # That a library takes for one row.
FEWEST_ROWS = 500  # Reading the trees for the scorer takes about as long as walking so many rows.
MOST_LEAVES = 2048  # A larger tree is sooner walked than scored split by split.


def suits_the_scorer(rows: int, trees: int, leaves: int) -> bool:
    """Return whether the compiled scorer should take a batch, for trees of at most `leaves`."""
    is_suitable = rows >= FEWEST_ROWS and leaves <= MOST_LEAVES
    return is_suitable and is_worth_compiling(SECONDS_PER_TREE * trees * rows)
