"""This package interprets the text of a cell as a number, a date, a name or a missing value."""
