"""A reader per file format. Each gives a `Table`, whose columns are not yet typed."""
