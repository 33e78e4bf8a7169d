"""From a table of cells to a `Dataset`: each column's kind, and which are of use."""
