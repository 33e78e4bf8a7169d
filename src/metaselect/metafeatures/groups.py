"""The groups of measures. Planning reads this table, so it imports none of them."""

from collections.abc import Iterable

from metaselect.errors import InputError, did_you_mean

# Each module has `MEASURES`, a function of the table for each name, and `notes(table)`.
GROUPS: dict[str, str] = {
    "statlog": "metaselect.metafeatures.statlog",
}


def check_groups(groups: Iterable[str]) -> None:
    """Refuse a name that is not a group's."""
    for group in groups:
        if group not in GROUPS:
            raise InputError(
                f"There is no group of measures called {group!r}.{did_you_mean(group, GROUPS)}"
                f" The groups are {', '.join(GROUPS)}."
            )
